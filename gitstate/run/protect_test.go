package run

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

func TestProtectTakesThePatternsOfGitignore(t *testing.T) {
	t.Parallel()
	var changes []git.EntryDiff
	for path := range strings.FieldsSeq("Makefile app/Makefile app/lib/makefile app/ci ci/test.sh ci/notes.md [id]/page :odd #draft Ärger") {
		changes = append(changes, git.EntryDiff{Path: path})
	}
	for _, test := range []struct{ here, patterns, want string }{
		{".", "Makefile", "Makefile app/Makefile app/lib/makefile"},
		{".", "/Makefile", "Makefile"},
		{".", "./Makefile", "Makefile"},
		{".", "Makefile !app/Makefile", "Makefile app/lib/makefile"},
		{".", "CI", "app/ci ci/test.sh ci/notes.md"},
		{".", "ci/", "ci/test.sh ci/notes.md"},
		{".", "ci/* !*.md", "ci/test.sh"},
		{".", "app/**/make*", "app/Makefile app/lib/makefile"},
		{".", ":odd #draft ärger", ":odd #draft Ärger"},
		{".", ". !app !ci ![[]id]", "Makefile :odd #draft Ärger"},
		{".", "nothing", ""},
		{"app", "Makefile", "app/Makefile app/lib/makefile"},
		{"app", "/Makefile", "app/Makefile"},
		{"app", "../Makefile", "Makefile"},
		{"app/lib", ".", "app/lib/makefile"},
		{"[id]", "page", "[id]/page"},
	} {
		patterns, err := protectPatterns(&git.Repo{Top: t.TempDir(), Prefix: test.here}, strings.Fields(test.patterns))
		if err != nil {
			t.Fatal(err)
		}
		protected, err := matchProtected(git.Client{}, patterns, changes)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for i, change := range changes {
			if protected[i] {
				got = append(got, change.Path)
			}
		}
		if !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("in %s, %s protects %q, want %s", test.here, test.patterns, got, test.want)
		}
	}
}

func TestProtectRefusesWhatCanMatchNothing(t *testing.T) {
	t.Parallel()
	repo := &git.Repo{Top: t.TempDir(), Prefix: "."}
	for _, pattern := range []string{"", "!", "/", "[", "../outside", "a\nb", filepath.Join(repo.Top, "Makefile")} {
		if _, err := protectPatterns(repo, []string{pattern}); !errors.Is(err, ErrOption) {
			t.Errorf("%q: got %v", pattern, err)
		}
	}
}
