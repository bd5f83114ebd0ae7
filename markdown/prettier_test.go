package markdown

import (
	"slices"
	"strings"
	"testing"
)

func TestIgnored(t *testing.T) {
	expand := strings.NewReplacer("(", IgnoreStart, ")", IgnoreEnd, "/", "\n", "F", "```").Replace
	// The region runs from the line "a" to the line "z".
	for text, want := range map[string]string{
		"x//a/z//y/":     "x//(/a/z//)//y/",
		"x/a/z/y":        "x//(/a/z//)//y",
		"(/x/a/z/y/)/":   "(/x/a/z/y/)/",
		"(/a/z/":         "(/a/z//)/",
		"a/z/)/":         "(/a/z/)/",
		"a/(/b/)/z/":     "(/a//)/(/b/)/(/z//)/",
		"F/(/F//a/z/":    "F/(/F//(/a/z//)/",
		"a//F/z/F/":      "(/a//)//F/z/F/",
		"(/x/)//a/z//y/": "(/x/)//(/a/z//)//y/",
	} {
		got := []byte(expand(text))
		for range 2 {
			doc := Parse(got)
			lines := doc.Text(0, len(doc.Lines))
			if got = doc.Ignored(Region{slices.Index(lines, "a"), slices.Index(lines, "z")}); string(got) != expand(want) {
				t.Errorf("%s gives\n%s", text, got)
			}
		}
	}
}

func TestRealigned(t *testing.T) {
	for _, c := range [][2]string{
		{"| a   | b   |/| --- | --- |/| 漢  | OLD |", "| a   | b      |/| --- | ------ |/| 漢  | longer |"},
		{"|  a  |/| :-: |/| OLD |", "|   a    |/| :----: |/| longer |"},
		{"|        a |/| -------: |/| 12345678 |/|      OLD |", "|        a |/| -------: |/| 12345678 |/|   longer |"},
		{"| a | b |/|---|---|/| 1 | OLD |", "| a | b |/|---|---|/| 1 | longer |"},
		{"| a    |/| ---- |/| OLD  |", "| a    |/| ---- |/| longer  |"},
	} {
		edited := strings.Split(strings.ReplaceAll(c[0], "OLD", "longer"), "/")
		if got := strings.Join(Realigned(strings.Split(c[0], "/"), edited), "/"); got != c[1] {
			t.Errorf("%s gives %s", c[0], got)
		}
	}
}
