package run

import (
	"errors"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// build makes the commit that would land. Work that was never refused and is a fast-forward keeps
// the agent's commits, since GSD's summaries cite their ids. Any other work is squashed into one.
func (c *candidate) build(checks []shellCommand) (built branch.Built, err error) {
	records, err := c.records()
	if err != nil {
		return built, err
	}
	commits := c.allCommits()
	err = c.branch.Read(func(v state.View) error {
		if c.mayKeep(commits, records) {
			if built, err = c.amendLast(v, commits, c.landingTrailers(records, checks, len(commits))); !errors.Is(err, errMisleading) {
				return err
			}
		}
		message := squashMessage(c.attempt.step.ID, c.work.commits, commits)
		message.Trailers = slices.Concat(message.Trailers, c.successTrailers(), c.landingTrailers(records, checks, 1))
		built, err = c.branch.Build(v, git.NewCommit{Tree: c.tree, Parent: c.tip, Authored: c.authored}, message)
		return err
	})
	return built, err
}

// allCommits returns the commits of the carried steps, and then the step's own.
func (c *candidate) allCommits() (commits []*git.Commit) {
	for _, step := range c.attempt.carried {
		commits = append(commits, step.work.commits...)
	}
	return append(commits, c.work.commits...)
}

// records loads the stepRecord of each step that would land: the carried steps, then the attempt's own.
func (c *candidate) records() (records []*stepRecord, err error) {
	for _, step := range c.attempt.carried {
		rec, err := c.recordOf(step.Step)
		if err != nil {
			return nil, err
		}
		records = append(records, rec)
	}
	return append(records, c.attempt.record), nil
}

// mayKeep reports whether the agent's commits can land unsquashed.
func (c *candidate) mayKeep(commits []*git.Commit, records []*stepRecord) bool {
	if c.work.isEmpty() || slices.ContainsFunc(records, func(rec *stepRecord) bool { return rec.Squash }) {
		return false
	}
	steps := append(seq.Map(c.attempt.carried, func(step carriedStep) schedule.Step { return step.Step }), c.attempt.step)
	parent := c.tip
	for _, commit := range commits {
		lacksSignature := c.branch.Signs && !commit.IsSigned()
		hasSecret := c.branch.Secrets.Mask(commit.Message) != commit.Message
		if lacksSignature || hasSecret || !hasPlainTrailers(commit, steps) || !slices.Equal(commit.Parents, []git.ID{parent}) {
			return false
		}
		parent = commit.ID
	}
	return true
}

// hasPlainTrailers reports whether a commit declares no outcome but the success of one of the
// steps, and has none of the trailers that only a run may write, such as GSD-Checked.
func hasPlainTrailers(commit *git.Commit, steps []schedule.Step) bool {
	for _, declared := range history.ParseTrailers(commit.Message) {
		task, _ := declared.Task()
		isAsked := slices.ContainsFunc(steps, func(step schedule.Step) bool { return namesStep(task, step) })
		if declared.Outcome != "" && (declared.Outcome != history.Success || !isAsked) {
			return false
		}
	}
	return !slices.ContainsFunc(history.SplitMessage(commit.Message).Trailers, func(t history.Trailer) bool { return history.IsLandingTrailer(t.Name) })
}

// errMisleading tells build to squash the agent's commits, which would otherwise give a wrong STATE.md.
var errMisleading = errors.New("the commits would give a wrong history")

// amendLast adds the run's trailers and the new state to the last of the agent's commits.
func (c *candidate) amendLast(v state.View, commits []*git.Commit, trailers []history.Trailer) (branch.Built, error) {
	step, last := c.attempt.step, commits[len(commits)-1]
	message := history.SplitMessage(last.Message)
	// A tracked plan gets its SUCCESS row from its ticked box or summary file. Other steps need a trailer.
	isTrackedPlan := step.IsPlan && c.branch.Untracked == nil
	if !isTrackedPlan && !slices.Contains(c.declared.successes, step.ID) {
		message.Trailers = append(message.Trailers, c.successTrailers()...)
	}
	message.Trailers = append(message.Trailers, trailers...)
	draft := v.Git.Draft()
	id := draft.Commit(last.Onto(last.Parents[0]).Reworded(c.branch.Masked(message)), c.tree)
	if err := draft.Store(); err != nil {
		return branch.Built{}, err
	}
	commit, err := v.Git.Commit(id)
	if err != nil {
		return branch.Built{}, err
	}
	prepared, err := fold.Prepare(v, commit, c.branch.Name)
	if err != nil {
		return branch.Built{}, err
	}
	if slices.ContainsFunc(prepared.States, func(s *state.State) bool { return misleads(s, step.ID, commits[0].Time) }) {
		return branch.Built{}, errMisleading
	}
	return c.branch.Store(v.Git, commit, prepared, c.branch.Signs || last.IsSigned())
}

// misleads reports whether s, the state after the agent's unsquashed commits, is wrong. It is if it ticks a box
// that the gate has not seen, if a SUCCESS row dated began or later names a plan that is open again, or if the
// task's newest row is one of its earlier failures.
func misleads(s *state.State, task string, began time.Time) bool {
	isOpen := func(id string) bool {
		p, found := s.Plans.Find(id)
		return found && !p.Complete
	}
	isFalseSuccess := func(row history.Row) bool {
		ids, _ := row.Tasks()
		return row.Outcome == history.Success && !row.Time.Before(began) && slices.ContainsFunc(ids, isOpen)
	}
	rows := s.Log.Table()
	return len(s.Plans.Unwritten) > 0 || slices.ContainsFunc(rows, isFalseSuccess) || len(history.Failures(rows, task)) > 0
}

// successTrailers returns the trailers that declare the step complete. A plan that the agent has reworded gets
// none: its old id is gone, and its ticked box gives it a SUCCESS row anyway.
func (c *candidate) successTrailers() []history.Trailer {
	if !c.facts.Complete || !c.review.keepsID {
		return nil
	}
	return c.branch.SuccessTrailers([]string{c.attempt.step.ID})
}

// landingTrailers record the earlier failures of the steps that land, and how the work was checked.
func (c *candidate) landingTrailers(records []*stepRecord, checks []shellCommand, commits int) []history.Trailer {
	a := c.attempt
	var failures []history.Attempt
	for _, rec := range records {
		failures = append(failures, rec.Failures...)
	}
	// The agent may have recorded a failure in this attempt, and then completed the step after all.
	if own := c.declared.failure; !own.Time.IsZero() {
		own.Task = a.step.ID
		failures = append(failures, own)
	}
	landing := history.Landing{
		Step: a.step.ID, Carried: c.facts.With, Commits: commits, Dir: c.branch.Here, Agent: a.Agent, CostUSD: c.landingCost(a),
		Checks:    seq.Map(checks, func(check shellCommand) string { return check.masked }),
		Unchecked: c.checks.ignoreWorkspace && len(checks) > 0, PutBack: c.putBack, Flaky: c.isFlaky,
	}
	return slices.Concat(
		c.branch.WithWorkstream(seq.Map(failures, history.Attempt.Trailer)),
		landing.Trailers(),
		[]history.Trailer{{Name: history.RunTrailer, Value: a.ID}},
	)
}
