package runner

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/internal/runlog"
)

// A prompt is all that an agent is told.
type prompt struct {
	brief  string
	step   Step
	checks []check
	// last is the previous attempt at the step, in this run or an earlier one.
	last runlog.Event
	// kept are branches with earlier work on it.
	kept []string
	// here is the directory that the agent starts in.
	here       string
	inWorktree bool
}

func (p prompt) String() string {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	quote := func(lines string) { say("    %s", strings.ReplaceAll(lines, "\n", "\n    ")) }

	say("%s\n## Your step\n", p.brief)
	say("%s", p.step.Task)
	say("Do this one step, commit it, and stop. Nobody is watching, so ask no questions.")
	if p.here != "." {
		say("Paths are from the top of the repository; you start in %s.", p.here)
	}
	if p.inWorktree {
		say("Other agents work beside you. Stay in this worktree and on its branch, which will be merged for you.")
	}

	say("\n## How to finish\n")
	say("%s", p.step.Finish)
	say("Only commits count, not what you say. Commit as you go, and leave alone changes that are not yours.")
	if len(p.checks) > 0 {
		say("Then these commands are run, and the step is complete only if all succeed:\n")
		for _, c := range p.checks {
			quote(c.command)
		}
		say("")
	}
	say("If you cannot finish, commit what is sound and run: gsd-state record failure --task %s -m 'the reason'", shellWord(p.step.ID))

	if p.last.Kind != "" || len(p.kept) > 0 {
		say("\n## Last time\n")
	}
	if p.last.Kind == runlog.Progress {
		say("The last attempt made commits, but did not complete the step. Go on from them; see `git log`.")
	} else if p.last.Kind != "" {
		say("The last attempt failed: %s", p.last.Message)
	}
	if p.last.Output != "" {
		say("The output ended with:\n")
		quote(p.last.Output)
		say("")
	}
	if len(p.kept) > 0 {
		say("Earlier work on this step is not merged. Take what is useful from: %s", strings.Join(p.kept, ", "))
	}
	return strings.TrimRight(text.String(), "\n") + "\n"
}

// shellWord quotes text for sh if it needs that.
func shellWord(text string) string {
	if strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789-_./") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func (r *run) prompt(a *attempt, last runlog.Event) (string, error) {
	brief, err := r.projectOf(a).Brief(a.Step, a.Agent)
	if err != nil {
		return "", err
	}
	p := prompt{brief: brief, step: a.Step, last: last, here: r.site.Here, inWorktree: r.usesWorktree(a.Step), kept: r.keptBranches(a)}
	if a.Step.IsPlan {
		p.checks, err = r.checksFor([]Step{a.Step}, a.Base)
	}
	return p.String(), err
}
