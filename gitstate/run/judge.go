package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
)

// judgeChange gathers all that the merged commit changes, for the rules.
func (p *passage) judgeChange() (err error) {
	a := p.a
	if p.merged == a.Base && a.Plans == "" {
		return nil // nothing has happened
	}
	if err := atOnce(p.diffFiles, p.reviewPlans); err != nil {
		return err
	}
	p.complete, p.replaced, p.person = p.review.Complete, p.review.Replaced, p.review.Person
	for _, id := range p.review.Others {
		if a.carries(id) {
			p.with = append(p.with, id)
		} else {
			p.also = append(p.also, id)
		}
	}
	if err := p.readProgress(); err != nil || !p.worked && !p.complete {
		return err
	}
	change := gate.Change{Step: a.Step.ID, Plans: p.review.Plans, Files: p.files()}
	if change.GaveUp, err = p.gaveUp(); err != nil {
		return err
	}
	if change.Flags, err = p.flags(); err != nil {
		return err
	}
	if reason := gate.Refusal(change); change.GaveUp != "" {
		p.objection = &objection{kind: givenUp, reason: reason}
	} else if reason != "" {
		p.objection = &objection{reason: reason}
	}
	return nil
}

func (p *passage) diffFiles() (err error) {
	p.changes, err = p.tree.Diff(p.base, p.merged)
	return err
}

// reviewPlans charges it to the work if they cannot be read.
func (p *passage) reviewPlans() error {
	review, err := p.project.Review(p.a.Step, cmp.Or(p.a.Plans, p.base), p.merged)
	if err != nil {
		review.Unreadable = err.Error()
	}
	p.review = review
	return nil
}

// flags returns what --strict refuses in work that is about to land.
func (p *passage) flags() ([]string, error) {
	if !p.Strict || !p.wantsToLand() || p.review.Unreadable != "" {
		return nil, nil
	}
	completed := ""
	if p.complete {
		completed = p.a.Step.ID
	}
	flags, err := p.project.Flags(completed, p.base, p.merged, p.Checks)
	if len(p.also) > 0 {
		flags = append(flags, "it completes "+strings.Join(p.also, ", ")+", unasked")
	}
	return flags, err
}

func (p *passage) files() (files []gate.File) {
	for _, c := range slices.Concat(p.changes, p.review.Untracked) {
		if p.a.inOwnCheckout() && slices.Contains(p.a.Loan.Edited, c) {
			continue // it is the user's own edit, which the agent has committed for them
		}
		dangling := c.New.IsLink() && !p.tree.CanFollow(c, p.merged, p.treeOf(p.a))
		files = append(files, gate.File{
			Path: c.Path, IsNew: c.Old == worktree.File{}, IsSettings: c.Path == project.SettingsFile, IsProtected: p.site.IsProtected(c.Path), IsDangling: dangling,
		})
	}
	return files
}
