package run

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A built commit is one that the user's branch can move to, with the state folded in.
type built struct {
	commit git.ID
	fold.Prepared
}

// build makes the commit that would land. Work that was never refused and is a
// fast-forward keeps its commits, since summaries cite them. Any other becomes one.
func (c *candidate) build(checks []shellCommand) (b built, err error) {
	records, err := c.records()
	if err != nil {
		return built{}, err
	}
	commits := c.allCommits()
	err = c.read(func(reader state.View) error {
		if c.keepsCommits(commits, records) {
			b, err = c.buildOnCommits(reader, commits, c.landingTrailers(records, checks, len(commits)))
			if err != nil {
				return err
			}
			if b.commit != "" {
				return nil
			}
		}
		message := squashMessage(c.a.step, c.work.commits, commits)
		message.Trailers = append(message.Trailers, c.successTrailers(c.declaredSuccesses())...)
		message.Trailers = append(c.signedOff(reader.Git, c.tip, message.Trailers), c.landingTrailers(records, checks, 1)...)
		b, err = c.buildNew(reader, git.NewCommit{Tree: c.tree, Parent: c.tip, Authored: c.authored}, message)
		return err
	})
	return b, err
}

// allCommits returns those of the carried steps, and the step's own.
func (c *candidate) allCommits() (commits []*git.Commit) {
	for _, step := range c.a.carried {
		commits = append(commits, step.work.commits...)
	}
	return append(commits, c.work.commits...)
}

// records returns those of the carried steps, and the step's own.
func (c *candidate) records() (records []*stepRecord, err error) {
	for _, step := range c.a.carried {
		rec, err := c.recordOf(step.Step)
		if err != nil {
			return nil, err
		}
		records = append(records, rec)
	}
	return append(records, c.a.record), nil
}

func (c *candidate) keepsCommits(commits []*git.Commit, records []*stepRecord) bool {
	if c.work.isEmpty() || slices.ContainsFunc(records, func(rec *stepRecord) bool { return rec.Squash }) {
		return false
	}
	steps := append(seq.Map(c.a.carried, func(step carried) Step { return step.Step }), c.a.step)
	parent := c.tip
	for _, commit := range commits {
		isFit := (commit.IsSigned() || !c.signs) && c.secrets.Mask(commit.Message) == commit.Message && onlySucceeds(commit, steps)
		if !isFit || !slices.Equal(commit.Parents, []git.ID{parent}) {
			return false
		}
		parent = commit.ID
	}
	return true
}

// buildOnCommits gives the last of the agent's commits the trailers and the state.
// It builds none if the commits on the way tell another story than their result.
func (c *candidate) buildOnCommits(reader state.View, commits []*git.Commit, trailers []history.Trailer) (built, error) {
	last := commits[len(commits)-1]
	message := history.SplitMessage(last.Message)
	// Only a plan that git tracks gets its row without a trailer.
	if !slices.Contains(c.said.successes, c.a.step.ID) && (!c.a.step.IsPlan || c.untracked != nil) {
		message.Trailers = append(message.Trailers, c.successTrailers(c.declaredSuccesses())...)
	}
	message.Trailers = append(message.Trailers, trailers...)
	draft := reader.Git.Draft()
	id := draft.Commit(last.Onto(last.Parents[0]).Reworded(c.masked(message)), c.tree)
	if err := draft.Store(); err != nil {
		return built{}, err
	}
	commit, prepared, err := c.prepareFold(reader, id)
	if err != nil {
		return built{}, err
	}
	if slices.ContainsFunc(prepared.States, func(s *state.State) bool { return misleads(s, commits[0]) || endsInFailure(s, c.a.step) }) {
		return built{}, nil
	}
	return c.seal(reader.Git, commit, prepared, c.signs || last.IsSigned())
}

// misleads reports whether the commits from a first one on would tick a box that
// the gate has not seen, or give a success to a plan that ends up open.
func misleads(s *state.State, first *git.Commit) bool {
	isOpen := func(id string) bool {
		p, found := s.Plans.Find(id)
		return found && !p.Complete
	}
	return len(s.Plans.Unwritten) > 0 || slices.ContainsFunc(s.Log.Table(), func(row history.Row) bool {
		ids, _ := row.Tasks()
		return row.Outcome == history.Success && !row.Time.Before(first.Time) && slices.ContainsFunc(ids, isOpen)
	})
}

// endsInFailure reports whether a step's newest row is a failure, as it is if that
// travels in a later commit than the one that completes the step.
func endsInFailure(s *state.State, step Step) bool {
	return len(history.Failures(s.Log.Table(), step.ID)) > 0
}

// buildNew makes a commit of our own.
func (u *userBranch) buildNew(reader state.View, request git.NewCommit, message history.Message) (built, error) {
	request.Message = u.masked(message)
	id, err := u.git.CommitTree(request)
	if err != nil {
		return built{}, err
	}
	commit, prepared, err := u.prepareFold(reader, id)
	if err != nil {
		return built{}, err
	}
	return u.seal(reader.Git, commit, prepared, u.signs)
}

func (u *userBranch) prepareFold(reader state.View, id git.ID) (*git.Commit, fold.Prepared, error) {
	commit, err := reader.Git.Commit(id)
	if err != nil {
		return nil, fold.Prepared{}, err
	}
	prepared, err := fold.Prepare(reader, commit, u.branch)
	return commit, prepared, err
}

// seal makes the commit with the state folded in.
func (u *userBranch) seal(repo *git.Repo, commit *git.Commit, prepared fold.Prepared, sign bool) (built, error) {
	for _, warning := range prepared.Warnings {
		u.warn(warning)
	}
	prepared.States = nil // they would keep the clone's objects in memory
	if sign {
		id, err := u.git.Sign(commit, prepared.Tree)
		return built{id, prepared}, err
	}
	draft := repo.Draft()
	return built{draft.Commit(commit, prepared.Tree), prepared}, draft.Store()
}

// declaredSuccesses are those that a commit of our own must name. A plan that was
// reworded has lost its id, and gets its row from its tick.
func (c *candidate) declaredSuccesses() []string {
	if c.complete && c.review.keepsID {
		return []string{c.a.step.ID}
	}
	return nil
}

// landingTrailers are the steps' earlier failures, and the evidence.
func (c *candidate) landingTrailers(records []*stepRecord, checks []shellCommand, commits int) (trailers []history.Trailer) {
	a := c.a
	for _, rec := range records {
		trailers = append(trailers, seq.Map(rec.Failures, history.Attempt.Trailer)...)
	}
	if mended := c.said.failure; !mended.Time.IsZero() {
		mended.Task = a.step.ID
		trailers = append(trailers, mended.Trailer())
	}
	if len(trailers) > 0 {
		trailers = append(trailers, c.workstreamTrailer()...)
	}
	evidence := history.Landing{
		Step: a.step.ID, Carried: c.with, Commits: commits, Dir: c.here, Agent: a.Agent, CostUSD: c.landingCost(a),
		Checks: seq.Map(checks, func(check shellCommand) string { return check.masked }), Unchecked: c.isUnchecked && len(checks) > 0,
		PutBack: c.putBack, Flaky: c.isFlaky,
	}
	return slices.Concat(trailers, evidence.Trailers(), []history.Trailer{{Name: history.RunTrailer, Value: a.ID}})
}
