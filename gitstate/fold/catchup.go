package fold

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// CatchUp returns the decision to commit, on top of head, all that its files
// lack. That commit is made, and no ref has it yet. Footer ends its message.
func CatchUp(r state.Repo, head *git.Commit, footer string) (Decision, error) {
	var d Decision
	settings, err := project.SettingsAt(r.Git, head)
	if err != nil {
		return d, err
	}
	_, tracked, err := projectsAt(r, head)
	if err != nil {
		return d, err
	}
	for _, p := range tracked {
		if err := checkDepth(r, p, head); err != nil {
			return d, err
		}
		s, err := r.State(state.Request{Project: p, Commit: head, Settings: settings, Tags: true})
		if err != nil {
			return d, err
		}
		changes := tryOnCommit(r.Git, head, editsFor(s))
		filters, err := filtersOf(r.Git, changes)
		if err := errors.Join(err, whyNot(changes, Facts{Filters: filters})); err != nil {
			return d, err
		}
		d.Remarks = append(d.Remarks, s.Remarks...)
		if len(changes) > 0 {
			d.Tracked, d.Summary = append(d.Tracked, changes...), append(d.Summary, summary(s))
		}
	}
	if len(tracked) == 0 {
		return d, fmt.Errorf("%s is not committed; run `gsd-state init`, and commit it", r.Projects.Default().State())
	}
	if len(d.Tracked) == 0 {
		return d, nil
	}
	draft := r.Git.Draft()
	tree, err := draftTree(draft, head, d.Tracked)
	if err == nil {
		err = draft.Store()
	}
	if err == nil {
		d.Replace = head
		d.Child, err = r.Git.CommitTree(tree, head.ID, catchUpMessage(r.Git, head.ID, d.Summary, footer).String())
	}
	return d, err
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

// checkDepth refuses a shallow clone that may lack commits with outcomes. Once
// a catch-up had passed over them, no later one would look for them.
func checkDepth(r state.Repo, p project.Project, head *git.Commit) error {
	edges, err := r.Git.ShallowEdgesSince(head.ID, history.CatchUpSubject)
	files := r.Files(p)
	for _, edge := range edges {
		if r.Ledger.Settled(edge) == "" && files.IsAdopted(files.At(edge)) {
			return fmt.Errorf("this clone is shallow, and lacks the commits before %s, which may have outcomes; run `git fetch --unshallow`, or check out with `fetch-depth: 0`", edge.Short())
		}
	}
	return errors.Join(err, files.Err())
}
