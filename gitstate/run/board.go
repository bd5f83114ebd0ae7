package run

import (
	"errors"
	"os"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/board/claim"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// errTaken is the error for a plan that cannot be claimed.
var errTaken = errors.New("the board has it as taken, or as completed on a branch that is not merged; see `gsd-state work list`")

// boardItems reads the work boards, on which agents claim plans. A damaged board gives a note, not an error.
func (r *run) boardItems(repo *git.Repo) []board.Item {
	items, err := board.Seen(repo)
	if err != nil {
		r.note(err.Error())
	}
	return items
}

// holderOf returns who has claimed a plan, or "".
func (r *run) holderOf(items []board.Item, task string) string {
	for _, item := range items {
		if item.Status == board.InProgress && item.IsPlan(string(r.branch.Project), task) {
			return item.ClaimedBy
		}
	}
	return ""
}

// claim reserves the attempt's plan on the work board, so that no other agent takes it, if a.Claims is set.
func (r *run) claim(a *attempt) error {
	if !a.Claims {
		return nil
	}
	remote := os.Getenv(board.RemoteVariable)
	err := r.branch.ReadTip(func(v state.View, s *state.State) error {
		usual := claim.Offer(v.Repo, s, remote != "")
		undone := func(open board.Plan, item board.Item) bool {
			return slices.Contains(usual.Ready, open) && usual.Undone(open, item)
		}
		wanted := board.Plan{ID: a.step.ID, Title: a.step.Title}
		_, err := board.Open(v.Git, remote).ClaimFirst(board.Offer{Project: usual.Project, Ready: []board.Plan{wanted}, Undone: undone}, a.Agent)
		return err
	})
	if refused, ok := errors.AsType[*board.Refusal](err); ok && refused.Reason == board.NotAvailable {
		return errTaken
	}
	return err
}

// completeOnBoard marks the given plans as completed on the work board.
func (r *run) completeOnBoard(plans []string) {
	err := r.branch.Read(func(v state.View) error { return board.CompletePlans(v.Git, string(r.branch.Project), plans) })
	if err != nil {
		r.note("the board was not updated: " + err.Error())
	}
}

// release frees an agent's claim on a task. The work board marks the task completed only if its work has landed.
func (r *run) release(task, agent string) error {
	return r.branch.ReadTip(func(v state.View, s *state.State) error {
		b := board.Open(v.Git, os.Getenv(board.RemoteVariable))
		if p, _ := s.Plans.Find(task); p.Complete {
			r.completeOnBoard([]string{task})
		}
		// If the work board is kept on a git remote, this also pushes what completeOnBoard has just changed.
		if err := b.ReleasePlan(string(r.branch.Project), task, agent); err != nil {
			return err
		}
		return r.reopenUnlanded(b, r.boardItems(v.Git), s, agent)
	})
}

// reopenUnlanded makes available again the plans that an agent has marked as completed on the
// board itself, but whose work has not landed.
func (r *run) reopenUnlanded(b *board.Board, items []board.Item, s *state.State, agent string) error {
	open := seq.Filter(s.Plans.Plans(), func(p plan.Plan) bool { return !p.Complete })
	for _, item := range items {
		isItem := func(p plan.Plan) bool { return item.IsPlan(string(r.branch.Project), p.ID.String()) }
		if item.Status != board.Completed || item.CompletedBy != agent || !slices.ContainsFunc(open, isItem) {
			continue
		}
		if _, err := b.Apply(board.Request{Action: board.Add, Text: item.Description, Force: true}); err != nil {
			return err
		}
	}
	return nil
}
