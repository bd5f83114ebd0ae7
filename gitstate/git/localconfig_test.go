package git

import (
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestLocalConfigAgreesWithGitOrIsUnsure(t *testing.T) {
	repo := testenv.NewRepo(t)
	for text, wantSure := range map[string]bool{
		"[a]\n\tkey = one two\n":                             true,
		"[A]\r\nKEY=one\r\n[a \"sub\"]\r\nkey = other\r\n":   true,
		"[a]\nkey = one\n# key = no\n[b]\nkey\n[a]\nkey = 2": true,
		"[b]\nkey = \"one\"\n":                               true,
		"[a]\nkey = \" one\"\n":                              false,
		"[a]\nkey = one ; why\n":                             false,
		"[a] key = one\n":                                    false,
		"[b]\nx = y\\\n[a]\nkey = one\n":                     false,
		"\uFEFF[a]\nkey = one\n":                             false,
	} {
		repo.Write("config", text)
		want, _ := repo.Try("git", "config", "--file", "config", "a.key")
		if got, sure := localConfig(text).get("a.key"); sure != wantSure || sure && got != strings.TrimSuffix(want, "\n") {
			t.Errorf("%q: got %q, sure %t; git has %q", text, got, sure, want)
		}
	}
}
