package section

import (
	"strings"
	"testing"
)

func TestEdits(t *testing.T) {
	const memo = "# M\n\n## Rule of law\n\nold\n\n### Sub\nsub\n \n## B\n\nlast"
	replace, appending, create := Edit{}, Edit{Append: true}, Edit{Create: true}
	for _, test := range []struct {
		name, src, heading string
		edit               Edit
		text, want, says   string
	}{
		{"the blank line stays", memo, "Rule", replace, "new", "# M\n\n## Rule of law\nnew\n \n## B\n\nlast", "Sub"},
		{"the text has its own", memo, "Sub", replace, "new\n\n", "# M\n\n## Rule of law\n\nold\n\n### Sub\nnew\n\n## B\n\nlast", ""},
		{"a subsection that stays", "## A\n### S\n### T\n## B\n", "A", replace, "### T\n", "## A\n### T\n## B\n", "S"},
		{"an underlined heading follows", "## A\nold\n\nB\n-\n", "A", replace, "new\n", "## A\nnew\n\nB\n-\n", ""},
		{"append", memo, "Rule", appending, "more", "# M\n\n## Rule of law\n\nold\n\n### Sub\nsub\nmore\n \n## B\n\nlast", ""},
		{"append with no final newline", "## A\nlast", "A", appending, "more\n", "## A\nlast\nmore\n", ""},
		{"append to an empty section", "## A\n\n## B\n", "A", appending, "- one\n", "## A\n- one\n\n## B\n", ""},
		{"append a heading", "## A\none\n", "A", appending, "## B\n", "## A\none\n## B\n", ""},
		{"create beside a longer title", memo, "Rule", create, "new", memo + "\n\n## Rule\n\nnew\n", "## Rule"},
		{"create in a parent", "## A\n## B\n", "A > S", create, "new\n", "## A\n\n### S\n\nnew\n\n## B\n", "### S"},
		{"create with hashes", "## A\n\n## B\n", "A > #### S", create, "new\n", "## A\n\n#### S\n\nnew\n\n## B\n", "#### S"},
		{"create with the text's heading", "", "IV.A", create, "# IV.A. Tax\nnew\n", "# IV.A. Tax\nnew\n", "# IV.A. Tax"},
		{"create what is there", "# IV.A. Tax\nold\n", "IV.A", create, "# IV.A. Tax\nnew\n", "# IV.A. Tax\nnew\n", ""},
		{"create or append", "## log\none\n", "Log", Edit{Create: true, Append: true}, "two\n", "## log\none\ntwo\n", ""},
	} {
		for _, eol := range []string{"\n", "\r\n", "\r"} {
			if test.src == "" && eol != "\n" {
				continue
			}
			test.edit.Text = []byte(test.text)
			got, outcome, err := Part{Heading: test.heading}.apply(test.edit, []byte(strings.ReplaceAll(test.src, "\n", eol)))
			says := outcome.Created + strings.Join(outcome.Removed, ", ")
			if want := strings.ReplaceAll(test.want, "\n", eol); string(got) != want || says != test.says || err != nil {
				t.Errorf("%s: got %q, %q and %v, want %q", test.name, got, says, err, want)
			}
		}
	}
}

func TestWhatCannotBeCreated(t *testing.T) {
	for heading, want := range map[string]string{"Z > S": `no heading "Z"`, "A > ## S": "more than its parent", "##": "a title", "S": "never closed"} {
		_, _, err := Part{Heading: heading}.apply(Edit{Text: []byte("```\nnew\n```\n"), Create: true}, []byte("## A\n```\ncode\n"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", heading, err, want)
		}
	}
}
