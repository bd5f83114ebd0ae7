package run

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A prompt is all that an agent is told.
type prompt struct {
	brief  string
	step   Step
	checks []shellCommand
	// last is the previous attempt at the step, in this run or an earlier one.
	last runlog.Event
	// continues is set if its branch has earlier work, and kept are other branches that do.
	continues bool
	kept      []string
	// here is the directory that the agent starts in.
	here string
	// carried are the steps that land with this one.
	carried []carried
	// red is why the checks failed before any agent had worked.
	red       *objection
	protected []string
}

func (p prompt) String() string {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	quote := func(lines string) { say("    %s", strings.ReplaceAll(lines, "\n", "\n    ")) }

	say("%s\n## Your step\n", p.brief)
	say("%s", p.step.Task)
	say("Do this one step, commit it, and stop. Nobody is watching, and nobody reads what you say.")
	if p.here != "." {
		say("Paths are from the top of the repository; you start in %s.", p.here)
	}
	say("This clone is yours, and others may work beside you. Stay in it and on its branch, which will be merged for you.")
	for _, c := range p.carried {
		say("The branch has %s, which leaves the checks failing: %s. It lands with your step, once they pass.", c.Step.ID, c.Event.Message)
	}

	say("\n## How to finish\n")
	say("%s", p.step.Finish)
	say("Only commits count. Commit as you go, and leave alone changes that are not yours.")
	say("Your work is refused if it removes or reopens other work in the plans, or changes %s.", strings.Join(p.protected, " or "))
	if len(p.checks) > 0 {
		say("Then these commands are run on what you committed, and the work lands only if all succeed:\n")
		for _, c := range p.checks {
			quote(c.line)
		}
		say("")
		if p.step.IsPlan {
			say("If this step is meant to leave them failing, as a test written first does, commit with: --trailer 'GSD-Check-Later: why'")
		}
	}
	if p.red != nil {
		say("No commit has passed them yet: %s", p.red.reason)
		if p.red.output != "" {
			say("")
			quote(p.red.output)
			say("")
		}
	}
	say("Never delete, skip or weaken a test or a check to make it pass.")
	say("If only a person can know or decide something, do not guess; run this, and stop: gsd-state ask -m 'the question'")
	say("If you cannot finish, commit what is sound and run: gsd-state record failure --task %s -m 'the reason'", shell.Word(p.step.ID))

	failed := p.last.Kind.IsStrike()
	if failed || p.continues || len(p.kept) > 0 {
		say("\n## Last time\n")
	}
	if failed {
		say("The last attempt failed: %s", p.last.Message)
	}
	if p.last.Output != "" {
		say("The output ended with:\n")
		quote(p.last.Output)
		say("")
	}
	if p.continues {
		say("This branch has the commits of earlier attempts, which have not landed, even if the step looks complete. Go on from them; see `git log`.")
	} else if p.last.Kind == runlog.Progress {
		say("\nThe last attempt made commits, but did not complete the step. Go on from them; see `git log`.")
	}
	if len(p.kept) > 0 {
		say("Earlier work on this step is not merged. Take what is useful from: %s", strings.Join(p.kept, ", "))
	}
	return strings.TrimRight(text.String(), "\n") + "\n"
}

func (r *run) prompt(a *attempt, last runlog.Event) (string, error) {
	earlier, err := r.earlierBranches(a.record)
	if err != nil {
		return "", err
	}
	p := prompt{
		step: a.step, last: last, here: r.here, carried: a.carried, continues: len(a.Prior) > 0, kept: slices.Sorted(maps.Keys(earlier)),
		checks: r.checksWith(a.step.Checks), protected: append([]string{project.SettingsFile}, r.Protect...),
	}
	if !r.hasEverPassed() {
		p.red = r.red
	}
	if p.brief, err = r.brief(a); err != nil {
		return "", err
	}
	return p.String(), nil
}

// brief is what "resume" would tell the agent on the user's branch, if its step were next.
func (r *run) brief(a *attempt) (text string, err error) {
	err = r.readTip(func(c state.Repo, s *state.State) error {
		reader := status.Reader{Repo: c, Disk: c.Projects.Disk, Notify: r.warn}
		if a.workspace != nil {
			reader.Disk = project.Disk{Tree: confine.Tree(a.workspace.Git.Top)}
		}
		b := reader.Briefing(reader.Status(s), s, a.step.next, a.Agent)
		b.Claims = reader.Claims()
		for _, failure := range a.record.Failures {
			row := status.Row{Time: failure.Time, Outcome: string(failure.Outcome), Task: failure.Task + ": " + failure.Why}
			b.Next.Failures = slices.Insert(b.Next.Failures, 0, row)
		}
		if a.isReopened {
			b.Dirty, err = git.Read(a.workspace.Git, (*git.Repo).Dirty)
		}
		text = b.Text()
		return err
	})
	return text, err
}
