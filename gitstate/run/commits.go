package run

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
)

func (a *attempt) carries(id string) bool {
	return slices.ContainsFunc(a.Carried, func(c carried) bool { return c.Step.ID == id })
}

// readCommits finds what the messages of the step's commits declare.
func (p *passage) readCommits() error {
	a := p.a
	fresh, err := p.tree.Commits(a.Tip, a.Start, p.base)
	if err != nil {
		return err
	}
	p.worked = len(fresh) > 0
	all := fresh
	if a.Prior != "" {
		others := []git.ID{p.base}
		for _, c := range a.Carried {
			others = append(others, c.Tip)
		}
		if all, err = p.tree.Commits(a.Tip, others...); err != nil {
			return err
		}
	}
	for _, commit := range all {
		p.later = cmp.Or(p.later, gate.CheckLater(commit.Message))
	}
	for _, commit := range slices.Backward(fresh) {
		p.readOutcomes(commit)
		p.readNotes(commit)
	}
	// With nothing new, the last word of an earlier attempt stands, as of now.
	if i := slices.IndexFunc(all, func(c *git.Commit) bool { return len(c.Parents) == 1 }); !p.worked && i >= 0 {
		p.readOutcomes(all[i])
		p.own.Time = time.Time{}
	}
	return nil
}

func (p *passage) readOutcomes(commit *git.Commit) {
	for _, declared := range history.ParseTrailers(commit.Message) {
		if task, why := declared.Task(); declared.Outcome != "" && p.a.Step.isCalled(task) {
			p.own, p.ownCommit = Row{Outcome: declared.Outcome, Why: why, Time: commit.Time}, commit.ID
		}
	}
}

// isCalled reports whether a task is the step, with or without its list.
func (s Step) isCalled(task string) bool {
	word, _, _ := strings.Cut(task, " ")
	return (history.Note{Task: s.ID}).IsAbout(task) || strings.EqualFold(s.List+"/"+word, s.ID) || s.IsPlan && strings.EqualFold(task, s.Title)
}

func (p *passage) readNotes(commit *git.Commit) {
	for _, note := range history.NotesIn(commit.Message) {
		p.notes = append(p.notes, Row{Outcome: history.Skipped, Time: commit.Time, Note: &note})
		if note.Kind == history.Question && note.IsAbout(p.a.Step.ID) {
			p.question = note.Reason()
		}
	}
}

// readProgress finds out whether this attempt got any further.
func (p *passage) readProgress() (err error) {
	a, own := p.a, p.changes
	if a.Start != p.base || a.Tip != p.merged {
		if own, err = p.tree.Diff(a.Start, a.Tip); err != nil {
			return err
		}
	}
	own = slices.Concat(own, p.review.Untracked)
	p.worked = p.worked || len(own) > 0
	p.progressed = changesCode(own, a.Step.State...) || p.worked && (len(p.also) > 0 || p.review.Planned || p.review.Replaced)
	return nil
}

// gaveUp returns the agent's reason, if its own last outcome for the step is a
// failure. To complete the step after that is a later outcome.
func (p *passage) gaveUp() (string, error) {
	if !p.own.Outcome.Failed() {
		return "", nil
	}
	if p.complete && p.ownCommit != p.a.Tip && p.a.Plans == "" {
		if then, err := p.project.Review(p.a.Step, p.base, p.ownCommit); err != nil || !then.Complete {
			return "", err
		}
	}
	return cmp.Or(p.own.Why, "the agent gave no reason"), nil
}
