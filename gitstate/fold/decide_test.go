package fold

import (
	"errors"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// describe names all that a decision does.
func describe(d Decision, err error) string {
	var does []string
	for _, part := range []struct {
		name string
		set  bool
	}{
		{"edit", len(d.Tracked) > 0}, {"replace", d.Replace != nil}, {"edit-in-place", len(d.Untracked) > 0},
		{"board", len(d.CloseOnBoard) > 0}, {"warn", len(d.Notices) > 0}, {"hold-back", d.HeldBack}, {"fail", err != nil},
	} {
		if part.set {
			does = append(does, part.name)
		}
	}
	return strings.Join(does, " ")
}

func TestDecide(t *testing.T) {
	const path = ".planning/STATE.md"
	work := func(tracked bool, patches ...Patch) Work {
		return Work{&state.State{Project: project.Usual, Tracked: tracked, Completed: []plan.Plan{{}}}, patches}
	}
	change := Patch{Update: Update{Path: path, Old: []byte("old"), New: []byte("new")}}
	behind, untracked := []Work{work(true, change)}, []Work{work(false, change)}
	for name, c := range map[string]struct {
		work  []Work
		facts Facts
		want  string
	}{
		"files that are true":           {[]Work{work(true)}, Facts{HeldBy: "origin/main"}, "board"},
		"files that are behind":         {behind, Facts{}, "edit replace board"},
		"the mode stage":                {behind, Facts{Mode: "Stage"}, "edit board hold-back"},
		"an unknown mode":               {behind, Facts{Mode: "later"}, "fail"},
		"a published commit":            {behind, Facts{HeldBy: "origin/main", Mode: "stage"}, "board hold-back"},
		"a HEAD that has moved":         {behind, Facts{Moved: true}, "board hold-back"},
		"a cherry-pick":                 {behind, Facts{Picked: true}, "board hold-back"},
		"an autostash to come":          {behind, Facts{GitIsBusy: true}, "board hold-back"},
		"an executor's worktree":        {behind, Facts{Branch: "worktree-agent-1", Linked: true}, "board hold-back"},
		"that name in the main one":     {behind, Facts{Branch: "worktree-agent-1"}, "edit replace board"},
		"a branch of the clone's":       {behind, Facts{Branch: "release/1", Branches: []string{"release/*"}}, "edit replace board"},
		"another branch":                {behind, Facts{Branch: "topic", Branches: []string{"main"}}, "board hold-back"},
		"state that belongs elsewhere":  {behind, Facts{StateIsElsewhere: true}, "board hold-back"},
		"a filtered file":               {[]Work{work(true, Patch{Err: errFiltered(path, "filter=crypt")})}, Facts{}, "board warn hold-back"},
		"a link":                        {[]Work{work(true, Patch{Err: errSymlink(path)})}, Facts{}, "board warn hold-back"},
		"one of two projects too large": {[]Work{work(true, Patch{Err: git.ErrTooLarge}), behind[0]}, Facts{}, "edit replace board warn hold-back"},
		"a failing disk":                {[]Work{work(true, Patch{Err: errors.New("I/O")})}, Facts{}, "fail"},
		"untracked files":               {untracked, Facts{HeldBy: "origin/main"}, "edit-in-place board"},
		"untracked, on another branch":  {untracked, Facts{StateIsElsewhere: true}, "hold-back"},
	} {
		c.facts.Commit = &git.Commit{}
		if got := describe(Decide(c.work, nil, c.facts)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
