package report

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Size returns "3 files +120 -4", or "" for no work.
func (e *Evidence) Size() string {
	if e == nil || len(e.Files) == 0 {
		return ""
	}
	return fmt.Sprintf("%s +%d -%d", notice.Counted(len(e.Files), "file"), e.Added, e.Removed)
}

// Cost returns "$0.75", or "" if it is unknown.
func (e *Evidence) Cost() string {
	if e == nil || e.CostUSD == nil {
		return ""
	}
	return runlog.Dollars(*e.CostUSD)
}

// IsChecked reports whether any check has seen the completion.
func (e *Evidence) IsChecked() bool { return e != nil && len(e.Checks) > 0 && !e.Unchecked }

// BlindChecks explains why work counts as unchecked although its checks passed.
const BlindChecks = "the checks pass without the project's source files too, so they do not read the workspace"

// HasBlindChecks reports whether the checks passed without reading the work.
func (e *Evidence) HasBlindChecks() bool { return e != nil && e.Unchecked }

// IsPartial reports whether a shallow clone may lack some of the work.
func (e *Evidence) IsPartial() bool { return e != nil && e.Partial }

// IsUnchecked reports whether it is known that no check has seen the task's completion.
func (t Task) IsUnchecked() bool { return t.State == Complete && !t.IsChecked() && !t.IsPartial() }

// summary returns "3 files +120 -4, $0.75", or as much of that as is known. If other tasks in
// the report were checked and this one was not, it says so.
func (t Task) summary(besideChecked bool) string {
	parts := []string{t.Size(), t.Cost()}
	if t.HasBlindChecks() {
		parts = append(parts, "unchecked")
	} else if besideChecked && t.IsUnchecked() {
		parts = append(parts, "no check has seen it")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func anyChecked(tasks []Task) bool { return slices.ContainsFunc(tasks, Task.IsChecked) }

// AndMore returns "and 3 more: T2, T3, T4", for tasks that follow another of the same list.
func AndMore(tasks []Plan) string {
	ids := seq.Map(tasks, func(task Plan) string { return path.Base(task.ID) })
	return fmt.Sprintf("and %d more: %s", len(tasks), strings.Join(ids, ", "))
}

// Checked returns a few sentences on the complete tasks: which checks they passed, how many
// were not checked, and for how many a shallow clone cannot tell. It is empty if no task is
// complete.
func Checked(tasks []Task) string {
	var sentences []string
	whole := slices.DeleteFunc(slices.Clone(tasks), Task.IsPartial)
	if lacking := len(tasks) - len(whole); lacking > 0 {
		sentences = append(sentences, fmt.Sprintf("This clone is shallow, so the flags and checks of %s may be missing; run `git fetch --unshallow`.", notice.Counted(lacking, "step")))
	}
	rest := slices.DeleteFunc(slices.Clone(whole), Task.HasBlindChecks)
	if blind := len(whole) - len(rest); blind > 0 {
		sentences = append(sentences, fmt.Sprintf("%s landed unchecked: %s.", notice.Counted(blind, "step"), BlindChecks))
	}
	name := "this work"
	if len(sentences) > 0 {
		name = "the rest"
	}
	return strings.TrimSpace(strings.Join(append(sentences, checksOf(rest, name)), " "))
}

// checksOf says which checks the complete tasks passed. If none was checked, it refers to them
// by name, such as "this work".
func checksOf(tasks []Task, name string) string {
	var commands []string
	complete, unseen, sinceChange := 0, 0, 0
	changed := false
	for _, task := range tasks {
		if task.State != Complete {
			continue
		}
		complete++
		if !task.IsChecked() {
			unseen++
			continue
		}
		for _, check := range task.Checks {
			if quoted := "`" + check + "`"; !slices.Contains(commands, quoted) {
				commands = append(commands, quoted)
			}
		}
		if task.count(evidence.CheckChanged) > 0 {
			changed = true
		} else if changed {
			sinceChange++
		}
	}
	passed := "Checks that passed: " + strings.Join(commands, ", ") + "."
	if sinceChange > 0 {
		passed += fmt.Sprintf(" %s landed after a check was changed.", notice.Counted(sinceChange, "step"))
	}
	switch {
	case complete == 0:
		return ""
	case unseen == 0:
		return passed
	case unseen < complete:
		return fmt.Sprintf("%s No check has seen %d of the %d.", passed, unseen, complete)
	}
	return "No check has seen " + name + "."
}

// DiffCommand returns the git command that shows the work, or "" if there is none.
func (e *Evidence) DiffCommand() string {
	if len(e.spans) == 0 {
		return ""
	}
	for i, span := range e.spans[1:] {
		if span.From != e.spans[i].To { // other work lies between
			return "git show --first-parent " + shortIDs(e.line)
		}
	}
	return "git diff " + e.spans[0].From.Short() + " " + e.spans[len(e.spans)-1].To.Short()
}

// RevertCommand returns the git command that takes the work back in one commit.
func (e *Evidence) RevertCommand() string {
	if len(e.line) == 0 {
		return ""
	}
	// Without --no-commit, git would stop at a commit that has only trailers and no changes.
	return "git revert --no-commit -m 1 " + shortIDs(reversed(e.line)) + " && git commit"
}

func shortIDs(ids []git.ID) string { return strings.Join(seq.Map(ids, git.ID.Short), " ") }
