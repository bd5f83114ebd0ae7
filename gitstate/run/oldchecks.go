package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// checkAsTheyWere guards against weakened tests: it runs the checks again with the old version of each test or
// check file that the work changed. If they fail, the work lands only if the agent has said why.
func (c *candidate) checkAsTheyWere(ctx context.Context, request checkRequest) (*gate.Refusal, error) {
	c.putBack, c.attempt.OldCheckLog = nil, ""
	// The tests that a carried step has written are not on the user's branch yet, but must not be weakened either.
	if c.base != c.tip {
		failure, err := c.checkAsOf(ctx, request, c.base, c.declared.remarks.TestsChanged)
		if err != nil {
			return nil, err
		}
		if failure != nil {
			return failure, nil
		}
	}
	return c.checkAsOf(ctx, request, c.tip, history.RemarksIn(messagesOf(c.allCommits())...).TestsChanged)
}

// checkAsOf runs the checks on the work, but with the test files of an earlier commit. reason is the agent's
// explanation for changing the tests, or "".
func (c *candidate) checkAsOf(ctx context.Context, request checkRequest, before git.ID, reason string) (*gate.Refusal, error) {
	a := c.attempt
	restored, files, err := c.withOldTests(request, before)
	if err != nil {
		return nil, fmt.Errorf("cannot put back the tests: %w", err)
	}
	if len(files) == 0 {
		return nil, nil
	}
	names := notice.Abridge(files, notice.Few)
	c.note(fmt.Sprintf("%s: it changes %s, so the checks also run as they were", a.step.ID, names))
	request.commit, request.hasFailedBefore, request.isMeantToFail = restored, false, reason != ""
	passedLog := a.CheckLog
	result, err := c.checkWithRetry(ctx, a, request)
	a.CheckLog = passedLog
	if err != nil {
		return nil, err
	}
	failure := result.failure
	switch {
	case failure == nil, failure.Is(gate.Interrupted):
		return failure, nil
	case c.Strict:
		failure.Reason = fmt.Sprintf("with %s put back, %s, which --strict refuses; mend the code so that the old tests pass", names, failure.Reason)
	case reason == "":
		failure.Reason = fmt.Sprintf("with %s put back, %s; mend the code so that the old tests pass, or if the task itself calls for that change, "+
			"finish with --trailer '%s: WHY'", names, failure.Reason, history.TestsChangedTrailer)
	default:
		c.putBack = seq.Distinct(append(c.putBack, files...))
		a.OldCheckLog = failure.Log
		return nil, nil
	}
	failure.Kind = gate.OldCheckFailed
	return failure, nil
}

// withOldTests stores a throwaway commit that has the work, but the test and check files of an earlier commit. It
// also returns the names of the files that it has put back.
func (c *candidate) withOldTests(request checkRequest, before git.ID) (restored git.ID, files []string, err error) {
	lines := seq.Map(request.checks, func(check shellCommand) string { return "cd " + shell.Word(check.dir) + "; " + check.line })
	restored, err = git.Read(c.git, func(repo *git.Repo) (git.ID, error) {
		old, oldErr := repo.Commit(before)
		checked, checkedErr := repo.Commit(request.commit)
		if err := errors.Join(oldErr, checkedErr); err != nil {
			return "", err
		}
		var tree git.ID
		if tree, files, err = gather.AsTheyWere(repo, old.Tree, checked.Tree, lines, "."); err != nil {
			return "", err
		}
		draft := repo.Draft()
		return draft.Scratch(tree, "Put back the tests\n", checked.ID), draft.Store()
	})
	return restored, files, err
}
