package textfile

import (
	"bytes"
	"strings"
	"testing"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, c := range map[string]struct{ file, text, edited string }{
		"clean":          {"a\nb\n", "a\nb\n", "a\né\n"},
		"CRLF":           {"a\r\nb\r\n", "a\r\nb\r\n", "a\r\né\r\n"},
		"CR":             {"a\rb\r", "a\nb\n", "a\ré\r"},
		"stray CR":       {"a\rb\nc\n", "a\rb\nc\n", "a\ré\nc\n"},
		"UTF-8 mark":     {"\uFEFFa\xff\nb", "a\xff\nb", "\uFEFFa\xff\né"},
		"UTF-16LE":       {"\xff\xfea\x00\r\x00b\x00", "a\nb", "\xff\xfea\x00\r\x00\xe9\x00"},
		"UTF-16BE":       {"\xfe\xff\x00a\x00\n\x00b", "a\nb", "\xfe\xff\x00a\x00\n\x00\xe9"},
		"Latin-1":        {"\xe9b", "\xe9b", "\xe9é"},
		"one byte":       {"b", "b", "é"},
		"no-break space": {"a\u00a0b\u202f", "a b ", "a\u00a0é\u202f"},
		"CR and LF":      {"a\rb\rc\n", "a\nb\nc\n", ""},
		"UTF-16 cut off": {"\xff\xfeb\x00c", "b\uFFFD", ""},
	} {
		if text, err := Decode([]byte(c.file)); string(text) != c.text || err != nil {
			t.Errorf("%s reads as %q, %v; want %q", name, text, err, c.text)
		}
		edited, err := Rewrite([]byte(c.file), func(text []byte) ([]byte, error) {
			return bytes.ReplaceAll(text, []byte("b"), []byte("é")), nil
		})
		if string(edited) != c.edited || (err != nil) != (c.edited == "") {
			t.Errorf("%s is edited to %q, %v; want %q", name, edited, err, c.edited)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for cause, file := range map[string]string{
		"UTF-16 with no byte order mark": "a\x00b\x00",
		"NUL bytes":                      "\xff\xfe\x00\x00a\x00\x00\x00",
		"limit of 16 MB":                 strings.Repeat("x", MaxSize+1),
		"250001 lines":                   strings.Repeat("\r", MaxLines+1),
	} {
		if _, err := Decode([]byte(file)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestVisible(t *testing.T) {
	if got, want := Visible("é \\ a\nb\x1b[2J\u2028\u0085\u202e"), `é \ a\nb\x1b[2J\u2028\u0085\u202e`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
