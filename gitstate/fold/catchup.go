package fold

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// CatchUp makes a commit on top of head with all that its files lack, and returns
// the decision to move HEAD to it. Footer ends the commit's message.
func CatchUp(r state.Repo, head *git.Commit, footer string) (Decision, error) {
	settings, err := project.SettingsAt(r.Git, head)
	if err != nil {
		return Decision{}, err
	}
	_, tracked, err := projectsAt(r, head)
	if err != nil {
		return Decision{}, err
	}
	if len(tracked) == 0 {
		return Decision{}, fmt.Errorf("%s is not committed; run `gsd-state init`, and commit it", r.Projects.Default().State())
	}
	var d Decision
	for _, p := range tracked {
		if err := checkDepth(r, p, head); err != nil {
			return Decision{}, err
		}
		request := state.Request{Project: p, Commit: head, Settings: settings, Tags: true}
		if err := r.View(func(v state.View) error { return d.addCatchUp(v, request) }); err != nil {
			return Decision{}, err
		}
	}
	if len(d.Tracked) == 0 {
		return d, nil
	}
	draft := r.Git.Draft()
	tree, err := draftTree(draft, head, d.Tracked)
	if err != nil {
		return Decision{}, err
	}
	if err := draft.Store(); err != nil {
		return Decision{}, err
	}
	d.Replace = head
	d.Child, err = r.Git.CommitTree(tree, head.ID, catchUpMessage(r.Git, head.ID, d.Summary, footer).String())
	return d, err
}

// addCatchUp adds what one project's committed files lack.
func (d *Decision) addCatchUp(v state.View, request state.Request) error {
	s, err := v.State(request)
	if err != nil {
		return err
	}
	patches := tryOnCommit(v.Git, request.Commit, editsFor(s))
	filters, err := filtersOf(v.Git, patches)
	if err != nil {
		return err
	}
	if err := whyNot(patches, Facts{Filters: filters}); err != nil {
		return err
	}
	d.Remarks = append(d.Remarks, s.Remarks...)
	if len(patches) > 0 {
		d.Tracked = append(d.Tracked, patches...)
		d.Summary = append(d.Summary, summary(s))
	}
	return nil
}

func catchUpMessage(repo *git.Repo, parent git.ID, summaries []string, footer string) history.Message {
	lines := []string{"As of " + string(parent) + ":"}
	for _, summary := range summaries {
		lines = append(lines, history.Subject(summary))
	}
	message := history.Message{Subject: history.CatchUpSubject, Body: strings.TrimSpace(strings.Join(append(lines, "", footer), "\n"))}
	if signOff, wanted := repo.SignOff(parent); wanted {
		message.Trailers = []history.Trailer{history.Trailer(signOff)}
	}
	return message
}

// checkDepth refuses a shallow clone that may lack commits with outcomes. A catch-up
// commit declares all earlier commits recorded, so their rows would be lost for good.
func checkDepth(r state.Repo, p project.Project, head *git.Commit) error {
	edges, err := r.Git.ShallowEdgesSince(head.ID, history.CatchUpSubject)
	if err != nil {
		return err
	}
	return r.View(func(v state.View) error {
		files := v.Files(p)
		for _, edge := range edges {
			if r.Ledger.Settled(edge) == "" && files.IsAdopted(files.At(edge)) {
				return fmt.Errorf("this clone is shallow, and lacks the commits before %s, which may have outcomes; run `git fetch --unshallow`, or check out with `fetch-depth: 0`", edge.Short())
			}
		}
		return nil
	})
}
