package worktree

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

func TestTrail(t *testing.T) {
	for _, c := range []struct {
		name string
		// reflog is oldest first, after the run has moved HEAD to S. Want is what was made, left and reset.
		reflog, want string
	}{
		{"nothing", "", "{[] [] []}"},
		{"commits", "A commit: one; B commit (amend): one", "{[B A] [] []}"},
		{"a detour", "S checkout: moving to x; A commit: one; S checkout: moving back", "{[A] [A] []}"},
		{"a reset", "A commit: one; S reset: moving to HEAD~1", "{[A] [] [A]}"},
		{"others' commits", "M merge main: Fast-forward; N pull: Fast-forward", "{[] [] []}"},
		{"a rebase", "A commit: one; M rebase (start): checkout main; B rebase (pick): one; B rebase (finish): returning", "{[B A] [] []}"},
		{"an earlier attempt", "A commit: one; B gsd-state run; C commit: two", "{[C] [] []}"},
	} {
		moves := []move{{"R", "commit: by the user"}, {"S", ownAction}}
		for entry := range strings.SplitSeq(c.reflog, "; ") {
			if id, action, ok := strings.Cut(entry, " "); ok {
				moves = append(moves, move{git.ID(id), action})
			}
		}
		slices.Reverse(moves)
		if got := fmt.Sprint(trailOf(moves)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
