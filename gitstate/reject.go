package gitstate

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Reject reverts a completed task's work in one commit, which reopens it and tells
// its next agent why. It returns the tasks that are open again, and the commit.
func (r *Repo) Reject(task, why string) (reopened []string, final string, err error) {
	if os.Getenv(taskVariable) != "" {
		return nil, "", fmt.Errorf("%s says that this is an agent, and only a person rejects work; use `gsd-state ask`", taskVariable)
	}
	if strings.TrimSpace(why) == "" {
		return nil, "", errors.New("the reason is empty; say what the next agent should do otherwise")
	}
	branch, id, err := r.locateTask(task, nil)
	if err != nil {
		return nil, "", err
	}
	work, err := r.show(git.BranchRef(branch), id)
	if err != nil {
		return nil, "", err
	}
	if err := whyNotRejectable(work); err != nil {
		return nil, "", err
	}
	rejection := run.Rejection{Task: id, Why: r.masked(why), Spans: work.Spans(), Commits: work.Commits}
	commit, err := run.Reject(r.reader, branch, rejection, r.notify)
	if err != nil {
		return nil, "", err
	}
	reopened = slices.Concat([]string{id}, work.With)
	for _, step := range reopened {
		err = errors.Join(err, r.takeUp(step))
	}
	return reopened, string(commit), err
}

func whyNotRejectable(work Showing) error {
	switch {
	case work.State != report.Complete:
		return fmt.Errorf("%s is not complete, so there is nothing to reject; leave a note with `gsd-state answer`", work.ID)
	case work.Partial:
		return errors.New("this clone is shallow, and may lack some of the work; run `git fetch --unshallow`")
	case len(work.Spans()) == 0:
		return fmt.Errorf("no commit is known as the work on %s; reopen it by hand, and say why with `gsd-state answer`", work.ID)
	// What a run landed together belongs together, but a squash may hold a whole night.
	case len(work.With) > 0 && work.Agent == "":
		return fmt.Errorf("the commit that completed %s also completed %s, so nothing has changed; reopen it by hand, and say what to change with `gsd-state answer`",
			work.ID, notice.Abridge(work.With, notice.Few))
	}
	return nil
}

// Clean removes what runs have left. Without force it keeps what holds the only copy of something.
func (r *Repo) Clean(force bool) (run.Cleaning, error) { return run.Clean(r.reader, force) }
