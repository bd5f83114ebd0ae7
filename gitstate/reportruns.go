package gitstate

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// heedRuns corrects a report by its runs' logs. It no longer lists a step as left if that
// has been answered since. And a task's time starts with its first attempt, where git
// alone would count from the commit before.
func heedRuns(compiled *report.Report, notes history.Notes) {
	attempts := map[string][]runlog.Event{}
	for i := range compiled.Runs {
		run := &compiled.Runs[i]
		run.Left = slices.DeleteFunc(run.Left, func(e runlog.Event) bool { return isAnswered(e, notes) })
		run.Kept = slices.DeleteFunc(run.Kept, isKeptNoMore)
		for _, e := range run.Attempts {
			attempts[e.Task] = append(attempts[e.Task], e)
		}
	}
	for i := range compiled.Tasks {
		task := &compiled.Tasks[i]
		if start := firstStart(attempts[task.ID], task.Last); task.Seconds > 0 && start.After(task.Started) {
			task.Started, task.Seconds = start, task.Last.Unix()-start.Unix()
		}
	}
}

// isKeptNoMore reports whether the user has removed the folder that an event names.
func isKeptNoMore(e runlog.Event) bool {
	_, err := os.Lstat(e.Kept)
	return errors.Is(err, fs.ErrNotExist)
}

// firstStart returns when the last series of attempts at a task began, up to a time, or
// else the zero time. A success ends a series, since any attempt after it redoes work that
// was taken back.
func firstStart(attempts []runlog.Event, until time.Time) (start time.Time) {
	for i, e := range attempts {
		began := e.Time.Add(-e.Duration()).UTC().Truncate(time.Second)
		if (i == 0 || attempts[i-1].Kind == runlog.Success) && !began.After(until) {
			start = began
		}
	}
	return start
}

// isAnswered reports whether an answer has removed the reason to pass a step over.
func isAnswered(left runlog.Event, notes history.Notes) bool {
	if notes.Answered(left.Task).Before(left.Time.Truncate(time.Second)) {
		return false
	}
	return left.Kind == runlog.Parked || slices.ContainsFunc(notes.About(left.Task), func(n history.Note) bool {
		return n.Kind == history.Question && left.Kind == runlog.NeedsPerson
	})
}

// LastReport is the Report on the last run of this working tree, and on its branch.
func (r *Repo) LastReport() (*report.Report, error) {
	runs := run.HomeOf(r.git).Runs(time.Time{})
	if len(runs) == 0 {
		return nil, errors.New("no run has left its logs in this working tree; see `gsd-state report --since 12h`")
	}
	last := runs[len(runs)-1]
	revision := ""
	if tip, _ := (git.Client{Top: r.git.Top}).BranchTip(last.Branch); last.Branch != r.git.Branch() {
		revision = string(tip) // a branch that is gone has been merged, or given up
	}
	compiled, err := r.report(revision, report.Options{Since: last.Started.Truncate(time.Second)}, nil)
	if err != nil {
		return nil, err
	}
	compiled.Runs = compiled.Runs[len(compiled.Runs)-1:]
	compiled.KeepTasks(func(t report.Task) bool {
		return slices.ContainsFunc(last.Attempts, func(e runlog.Event) bool { return e.Task == t.ID || slices.Contains(e.Also, t.ID) })
	})
	return compiled, nil
}

// Elsewhere returns the branch on which runs have work that the checkout lacks, or "".
func (r *Repo) Elsewhere() string { return run.Elsewhere(r.reader) }
