package run

import (
	"context"
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// checkAsTheyWere runs the checks again with the tests and checks that the work has
// changed put back. Work that fails those lands only with the agent's reason.
func (c *candidate) checkAsTheyWere(ctx context.Context, request checkRun) (*objection, error) {
	c.putBack, c.a.OldCheckLog = nil, ""
	// A step may not ease the tests that a carried one has written for it.
	if c.base != c.tip {
		failure, err := c.checkAsOf(ctx, request, c.base, c.said.remarks.TestsChanged)
		if err != nil {
			return nil, err
		}
		if failure != nil {
			return failure, nil
		}
	}
	messages := seq.Map(c.allCommits(), func(commit *git.Commit) string { return commit.Message })
	return c.checkAsOf(ctx, request, c.tip, history.RemarksIn(messages...).TestsChanged)
}

func (c *candidate) checkAsOf(ctx context.Context, request checkRun, before git.ID, reason string) (*objection, error) {
	restored, files, err := c.restore(request, before)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, nil
	}
	names := notice.Abridge(files, notice.Few)
	c.note(fmt.Sprintf("%s: it changes %s, so the checks also run as they were", c.a.step.ID, names))
	passedLog := c.a.CheckLog
	request.commit, request.hasFailed, request.isMeantToFail = restored, false, reason != ""
	result, err := c.checkSteadily(ctx, c.a, request)
	c.a.CheckLog = passedLog
	if err != nil {
		return nil, err
	}
	failure := result.failure
	switch {
	case failure == nil, failure.kind == unchecked:
		return failure, nil
	case c.Strict:
		failure.reason = fmt.Sprintf("with %s put back, %s, which --strict refuses; mend the code so that the old tests pass", names, failure.reason)
	case reason == "":
		failure.reason = fmt.Sprintf("with %s put back, %s; mend the code so that the old tests pass, or if the task itself calls for that change, "+
			"finish with --trailer '%s: WHY'", names, failure.reason, history.TestsChangedTrailer)
	default:
		c.putBack, c.a.OldCheckLog = seq.Distinct(append(c.putBack, files...)), failure.log
		return nil, nil
	}
	failure.kind = oldChecksFailed
	return failure, nil
}

// restore makes a commit like the one to be checked, but with an earlier one's tests and checks.
func (c *candidate) restore(request checkRun, before git.ID) (restored git.ID, files []string, err error) {
	lines := seq.Map(request.checks, func(check shellCommand) string { return "cd " + shell.Word(check.dir) + "; " + check.line })
	restored, err = git.Read(c.git, func(repo *git.Repo) (git.ID, error) {
		old, err := repo.Commit(before)
		if err != nil {
			return "", err
		}
		checked, err := repo.Commit(request.commit)
		if err != nil {
			return "", err
		}
		var tree git.ID
		if tree, files, err = gather.AsTheyWere(repo, old.Tree, checked.Tree, lines, "."); err != nil {
			return "", fmt.Errorf("cannot put back the tests: %w", err)
		}
		draft := repo.Draft()
		return draft.Scratch(tree, "Put back the tests\n", checked.ID), draft.Store()
	})
	return restored, files, err
}
