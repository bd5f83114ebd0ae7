package markdown

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func outlined(src string) (lines []string) {
	for _, s := range Outline([]byte(src)) {
		lines = append(lines, fmt.Sprintf("%d-%d h%d %s", s.First, s.Last, s.Level, s.Title))
	}
	return lines
}

func TestOutline(t *testing.T) {
	for src, want := range map[string]string{
		"# A\ntext\n## B ##\n### C#\n## D":              "1-5 h1 A; 3-4 h2 B; 4-4 h3 C#; 5-5 h2 D",
		"\uFEFF# A\r\n\r\n# B\r\n":                      "1-2 h1 A; 3-3 h1 B",
		"# A\n```sh\n# no\n```\n~~~\n```\n# no\n~~~~":   "1-8 h1 A",
		"````\n```\n# no\n```\n````\n# A\n":             "6-6 h1 A",
		"```md\n```sh\n```\n# no\n```\n# A\n```\n```\n": "6-8 h1 A",
		"```md\n```sh\n```\n# A\n":                      "4-4 h1 A",
		"# A\n```\n# B\n":                               "1-2 h1 A; 3-3 h1 B",
		"- item\n  ```\n  # no\n  ```\n# A\n":           "5-5 h1 A",
		"> # no\n\n    # no\n#no\n####### no\n":         "",
		"---\nkey: 1\n# no\n---\nA\n===\n\nB\n---\n":    "5-9 h1 A; 8-9 h2 B",
		"# A\rtext\r\rB\r-\r":                           "1-5 h1 A; 4-5 h2 B",
		"Status: done\n---\n- item\n---\n":              "",
	} {
		if got := strings.Join(outlined(src), "; "); got != want {
			t.Errorf("%q has the outline %q, want %q", src, got, want)
		}
	}
}

func TestFindSections(t *testing.T) {
	sections := Outline([]byte("# IV. Law\n## IV.A. Tax\n### Rule\n## IV.AB Other\n### Rule\n### Rules\n## **Bold**\n## rule\n## a > b\n"))
	for name, want := range map[string]string{
		"IV": "[1]", "iv.a": "[2]", "IV.A.": "[2]", "Rule": "[3 5]", "rule": "[8]", "RULE": "[3 5 8]", "## Rule": "[8]", "IV.A > Rule": "[3]",
		"IV > IV.AB > Rule": "[5]", "bold": "[7]", "a > b": "[9]", "Tax": "[]", "": "[]", "Rule > Rule": "[]",
	} {
		var lines []int
		for _, s := range FindSections(sections, name) {
			lines = append(lines, s.First)
		}
		if got := fmt.Sprint(lines); got != want {
			t.Errorf("%q fits the lines %s, want %s", name, got, want)
		}
	}
}

func TestSectionPut(t *testing.T) {
	for _, test := range []struct{ src, text, want string }{
		{"## A\nold\n## B\n", "## New\nnew\n", "## New\nnew\n## B\n"},
		{"## A\nold\n## B\n", "new", "## A\nnew\n## B\n"},
		{"## A\nold\n## B\n", "### Sub\n", "## A\n### Sub\n## B\n"},
		{"\uFEFF## A\r\nold\r\n## B", "\uFEFF## A\nnew\n", "\uFEFF## A\r\nnew\r\n## B"},
		{"## A\nold\n", "new\r\n", "## A\nnew\n"},
		{"## A", "new", "## A\nnew"},
		{"## A\n## B\n", "new", "## A\nnew\n## B\n"},
		{"A\n--\nold\n\nB\n--\n", "new\n", "A\n--\nnew\n\nB\n--\n"},
		{"## A\n## B\n", "```\nopen\n", ""},
	} {
		got, err := Outline([]byte(test.src))[0].Put([]byte(test.src), []byte(test.text))
		if string(got) != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%q put in %q gives %q, %v; want %q", test.text, test.src, got, err, test.want)
		}
	}
}

func FuzzOutline(f *testing.F) {
	f.Add([]byte("---\na: 1\n---\n# A\n- b\n  ```\n> c\n```\nD\n---\n## E"), []byte("## F\n"))
	f.Fuzz(func(t *testing.T, src, text []byte) {
		ProseLines(src)
		for _, s := range Outline(src) {
			if span, err := LineSpan(src, s.First, s.Last); err != nil || span != s.Span {
				t.Fatalf("section %+v has the lines %+v, %v", s, span, err)
			}
			if same, err := s.Put(src, src[s.Start:s.End]); err != nil || !bytes.Equal(same, src) {
				t.Fatalf("putting %+v back gives %q, %v", s, same, err)
			}
			out, err := s.Put(src, text)
			if err == nil && (!bytes.HasPrefix(out, src[:s.Start]) || !bytes.HasSuffix(out, src[s.End:])) {
				t.Fatalf("putting %+v changed other bytes: %q", s, out)
			}
		}
	})
}
