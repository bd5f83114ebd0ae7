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
		trail := trailOf(reflog("R commit: by the user; S " + ownAction + "; " + c.reflog))
		if got := fmt.Sprintf("{%s %s %s}", trail.Made, trail.Left, trail.Reset); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestMovesByOthers(t *testing.T) {
	for _, c := range []struct{ name, head, branch, want string }{
		{"an answer", "", "N gsd-state run: record a note", "[N]"},
		{"an answer that the agent merged", "N merge main: Fast-forward", "N gsd-state run: record a note", "[N]"},
		{"a pull in another worktree", "A commit: one", "P pull: Fast-forward", "[P]"},
		{"the agent's pull", "P pull: Fast-forward", "P pull: Fast-forward", "[]"},
		{"its reset after a commit of theirs", "F reset: moving to x", "N commit: theirs; F reset: moving to x", "[N]"},
		{"its commit, pushed there", "A commit: one", "A push", "[]"},
		{"git branch --force", "", "F branch: Reset to x", "[]"},
		{"git fetch", "", "F fetch origin main:main: fast-forward", "[]"},
		{"git branch -M", "", "F commit: on x; F Branch: renamed refs/heads/x to refs/heads/main", "[]"},
	} {
		trail := trailOf(reflog("S " + ownAction + "; " + c.head))
		if got := fmt.Sprint(trail.others(reflog("R commit: earlier; S commit: base; "+c.branch), "S")); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestFormer(t *testing.T) {
	moves := reflog("R commit: one; S commit: two; A commit: the agent's; B commit: its next; S " + ownAction + ": " + PutBack + "; T commit: three")
	if got, want := fmt.Sprint(formerOf(moves)), "[T S S R]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// reflog reads entries such as "A commit: one; B reset: moving", oldest first.
func reflog(entries string) (moves []move) {
	for entry := range strings.SplitSeq(entries, "; ") {
		if id, action, ok := strings.Cut(entry, " "); ok {
			moves = append(moves, move{git.ID(id), action})
		}
	}
	slices.Reverse(moves)
	return moves
}
