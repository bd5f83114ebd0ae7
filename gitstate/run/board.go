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
)

// boardItems returns what can be read of the boards. A damaged one costs a note.
func (r *run) boardItems(repo *git.Repo) []board.Item {
	items, err := board.Seen(repo)
	if err != nil {
		r.note(err.Error())
	}
	return items
}

// holders returns a function that says who has claimed a plan, if anyone has.
func (r *run) holders(repo *git.Repo) func(task string) string {
	claimed := slices.DeleteFunc(r.boardItems(repo), func(item board.Item) bool { return item.Status != board.InProgress })
	return func(task string) string {
		for _, item := range claimed {
			if item.IsPlan(string(r.project), task) {
				return item.ClaimedBy
			}
		}
		return ""
	}
}

// claim claims an attempt's plan on the board, or says why it cannot.
func (r *run) claim(a *attempt) (refusal string, err error) {
	if !a.Claims {
		return "", nil
	}
	remote := os.Getenv(board.RemoteVariable)
	err = r.readTip(func(c state.View, s *state.State) error {
		usual := claim.Offer(c.Repo, s, remote != "")
		undone := func(open board.Plan, item board.Item) bool {
			return slices.Contains(usual.Ready, open) && usual.Undone(open, item)
		}
		wanted := board.Plan{ID: a.step.ID, Title: a.step.Title}
		_, err := board.Open(c.Git, remote).ClaimFirst(board.Offer{Project: usual.Project, Ready: []board.Plan{wanted}, Undone: undone}, a.Agent)
		return err
	})
	if refused, ok := errors.AsType[*board.Refusal](err); ok && refused.Reason == board.NotAvailable {
		return "the board has it as taken, or as completed on a branch that is not merged; see `gsd-state work list`", nil
	}
	return "", err
}

// closeItems completes the board's items of some plans.
func (r *run) closeItems(plans []string) {
	err := r.read(func(c state.View) error { return board.CompletePlans(c.Git, string(r.project), plans) })
	if err != nil {
		r.note("the board was not updated: " + err.Error())
	}
}

// release ends an agent's claim. The board then says what the user's branch does.
func (r *run) release(task, agent string) error {
	return r.readTip(func(c state.View, s *state.State) error {
		b := board.Open(c.Git, os.Getenv(board.RemoteVariable))
		if done, _ := s.Plans.Find(task); done.Complete {
			r.closeItems([]string{task})
		}
		// On a remote board, this also sends the completion.
		if err := b.ReleasePlan(string(r.project), task, agent); err != nil {
			return err
		}
		return r.reopenUnearned(b, r.boardItems(c.Git), s, agent)
	})
}

// reopenUnearned offers again the open plans whose items an agent has completed
// before the gate had spoken.
func (r *run) reopenUnearned(b *board.Board, items []board.Item, s *state.State, agent string) error {
	open := slices.DeleteFunc(s.Plans.Plans(), func(p plan.Plan) bool { return p.Complete })
	for _, item := range items {
		isItem := func(p plan.Plan) bool { return item.IsPlan(string(r.project), p.ID.String()) }
		if item.Status != board.Completed || item.CompletedBy != agent || !slices.ContainsFunc(open, isItem) {
			continue
		}
		if _, err := b.Apply(board.Request{Action: board.Add, Text: item.Description, Force: true}); err != nil {
			return err
		}
	}
	return nil
}
