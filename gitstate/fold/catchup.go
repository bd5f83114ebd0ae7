package fold

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// CatchUp makes a commit on top of head that brings STATE.md, the archive and the plans' boxes up to date. It
// returns a Decision that moves HEAD to that commit. The commit's message ends with footer.
func CatchUp(r state.Repo, head *git.Commit, footer string) (Decision, error) {
	settings, err := project.SettingsAt(r.Git, head)
	if err != nil {
		return Decision{}, err
	}
	tracked, _, err := r.Projects.ByTracking(head)
	if err != nil {
		return Decision{}, err
	}
	if len(tracked) == 0 {
		return Decision{}, fmt.Errorf("%s is not committed; run `gsd-state init`, and commit it", r.Projects.Default().State())
	}
	var d Decision
	err = r.View(func(v state.View) error {
		for _, p := range tracked {
			if err := checkDepth(v, p, head); err != nil {
				return err
			}
			s, err := v.State(state.Request{Project: p, Commit: head, Settings: settings, Tags: true})
			if err != nil {
				return err
			}
			if err := d.addTracked(committedWork(v.Git, s)); err != nil {
				return err
			}
			d.Notices = append(d.Notices, s.Notices...)
		}
		return nil
	})
	if err != nil {
		return Decision{}, err
	}
	if len(d.Tracked) == 0 {
		return d, nil
	}
	tree, err := storeTree(r.Git, head, d.Tracked)
	if err != nil {
		return Decision{}, err
	}
	d.Replace = head
	d.Child, err = r.Git.CommitTreeAsUser(tree, head.ID, catchUpMessage(r.Git, head.ID, d.Summary, footer).String())
	return d, err
}

func catchUpMessage(repo *git.Repo, parent git.ID, summaries []string, footer string) history.Message {
	body := "As of " + string(parent) + ":\n" + strings.Join(seq.Map(summaries, history.Subject), "\n")
	message := history.Message{Subject: history.CatchUpSubject, Body: strings.TrimSpace(body + "\n\n" + footer)}
	if signOff, wanted := repo.SignOff(parent); wanted {
		message.Trailers = []history.Trailer{history.Trailer(signOff)}
	}
	return message
}

// checkDepth refuses to make a catch-up commit in a shallow clone that may lack commits with outcomes. No walk
// goes back past a catch-up commit, so those outcomes would never get their rows.
func checkDepth(v state.View, p project.Project, head *git.Commit) error {
	edges, err := v.Git.ShallowEdgesSince(head.ID, history.CatchUpSubject)
	if err != nil {
		return err
	}
	files := v.Files(p)
	for _, edge := range edges {
		if v.Ledger.Settled(edge) == "" && files.IsAdopted(files.At(edge)) {
			return fmt.Errorf("this clone is shallow, and lacks the commits before %s, which may have outcomes; run `git fetch --unshallow`, or check out with `fetch-depth: 0`", edge.Short())
		}
	}
	return nil
}
