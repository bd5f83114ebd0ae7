package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A prompt is all that an agent is told.
type prompt struct {
	step Step
	// read are the files to read first, and template shows the form of the one to write.
	read     []string
	template string
	// standing is where the project stands, and notes are what earlier agents have said.
	standing string
	notes    []string
	// here is the directory that the agent starts in.
	here string
	// isIgnored is set if git tracks the plans, but would not add the file that the step leaves.
	isIgnored bool

	checks []shellCommand
	// looksForCheck is set if a test command that the work brings will be run.
	looksForCheck bool
	// red is why the checks failed before any agent had worked.
	red       *objection
	protected []string
	isStrict  bool

	// last is the previous attempt at the step, in this run or an earlier one.
	last runlog.Event
	// continues is set if its branch has earlier work, and kept are other branches that do.
	continues bool
	kept      []string
	// carried are the steps that land with this one.
	carried []carried
}

// A page is text that is written line by line.
type page struct{ strings.Builder }

func (p *page) say(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) quote(lines string) { p.say("\n    %s\n", strings.ReplaceAll(lines, "\n", "\n    ")) }

func (p prompt) String() string {
	var text page
	text.say("Do the one step below, and stop. Nobody is watching, and only what you commit is read.")
	p.sayStep(&text)
	p.sayStanding(&text)
	p.sayLastTime(&text)
	p.sayRules(&text)
	p.sayHowToFinish(&text)
	return strings.TrimRight(strings.ReplaceAll(text.String(), "\n\n\n", "\n\n"), "\n") + "\n"
}

func (p prompt) sayStep(text *page) {
	text.say("\n## Your step\n")
	text.say("%s\n", strings.TrimRight(p.step.Task, "\n"))
	if len(p.read) > 0 {
		text.say("Read first: %s", strings.Join(seq.Map(p.read, textfile.Visible), ", "))
	}
	if p.template != "" {
		text.say("GSD's template for what you write is %s. Take only the form from it.", p.template)
	}
	if p.here != "." {
		text.say("Paths are from the top of the repository; you start in %s.", p.here)
	}
}

func (p prompt) sayStanding(text *page) {
	text.say("\n## Where things stand\n")
	text.WriteString(p.standing)
	for _, c := range p.carried {
		text.say("The branch has %s, which leaves the checks failing: %s. It lands with your step, once they pass.", c.Step.ID, c.Event.Message)
	}
	if len(p.notes) > 0 {
		text.say("Notes of earlier agents:\n- %s", strings.Join(p.notes, "\n- "))
	}
}

func (p prompt) sayLastTime(text *page) {
	failed := p.last.Kind.IsStrike()
	if !failed && !p.continues && len(p.kept) == 0 {
		return
	}
	text.say("\n## Last time\n")
	if failed {
		text.say("The last attempt failed: %s", p.last.Message)
	}
	if p.last.Output != "" {
		text.say("The output ended with:")
		text.quote(p.last.Output)
	}
	if p.continues {
		text.say("This branch has the commits of earlier attempts. They have not landed, even if the step looks complete. Go on from them; see `git log`.")
	}
	if len(p.kept) > 0 {
		text.say("Earlier work on this step is not merged. Take what is useful from: %s", strings.Join(p.kept, ", "))
	}
}

func (p prompt) sayRules(text *page) {
	text.say("\n## Rules\n")
	text.say("- This clone is yours. Stay in it and on its branch, and do not push.")
	text.say("- Use no command or skill of a planning tool: those do whole lists, ask questions and switch branches.")
	text.say("- Leave the other tasks alone, and STATE.md too, even if that names another task as next.")
	if slices.ContainsFunc(p.protected, func(pattern string) bool { return strings.HasPrefix(pattern, "!") }) {
		text.say("- Do not change a file that these lines of a .gitignore would match:")
		text.quote(strings.Join(p.protected, "\n"))
	} else {
		text.say("- Do not change %s.", strings.Join(p.protected, " or "))
	}
	if p.isStrict {
		text.say("- Make the code pass the tests. The existing tests and checks must still pass as they are written now; if the task makes one wrong, ask.")
	} else {
		text.say("- Make the code pass the tests. Change an existing test or check only where the task itself makes it wrong, and never just to make it pass.")
	}
	if len(p.checks) > 0 {
		text.say("- These checks are run in a clean copy of what you committed, so run them first. They must pass, unless the step is meant to leave them failing:")
		var lines []string
		for _, c := range p.checks {
			lines = append(lines, c.line)
		}
		text.quote(strings.Join(lines, "\n"))
	}
	if p.looksForCheck {
		text.say("- The project has no test command yet. If your work brings one, such as `make test` or `npm test`, that must pass.")
	}
	if p.red != nil {
		text.say("No commit has passed them yet: %s", p.red.reason)
	}
	if p.red != nil && p.red.output != "" {
		text.quote(p.red.output)
	}
}

func (p prompt) sayHowToFinish(text *page) {
	task := shell.Word(p.step.ID)
	add := "git add -A"
	if p.isIgnored {
		add += " && git add -f -- " + shell.Word(":/"+p.step.Leaves)
	}
	text.say("\n## How to finish\n")
	text.say("When the step is done, run this with a subject of your own. It commits what is left. The step is marked complete for you when your work lands:")
	text.quote(fmt.Sprintf("%s && gsd-state commit --outcome success --task %s --allow-empty -m '%s: what you did'", add, task, p.commitType()))
	text.say("Add to that command each of these that applies:\n")
	trailer := func(name, value, when string) { text.say("- `--trailer '%s: %s'` %s", name, value, when) }
	trailer(history.NoteTrailer, "TEXT", "for each thing that you assumed, decided or left, in a sentence. The next agents and the project's owner read these.")
	hasChecks := len(p.checks) > 0 && p.step.IsPlan
	if hasChecks && !p.isStrict {
		trailer(history.TestsChangedTrailer, "WHY", "if the task made an existing test or check wrong, so that you had to change what it expects.")
	}
	if p.step.IsPlan && !p.isStrict {
		trailer(history.NoChangeTrailer, "WHY", "if the step needed no change to the project, as when it was done already.")
	}
	if hasChecks {
		trailer(checkLaterTrailer, "WHY", "if the step is meant to leave the checks failing for the next one, as a test written first does.")
	}
	text.say("\nIf only a person can know or decide something, do not guess. Run this instead, and stop:")
	text.quote(fmt.Sprintf("gsd-state ask --task %s -m 'the question'", task))
	text.say("If you cannot finish, run this instead. The next agent gets this clone as you leave it:")
	text.quote(fmt.Sprintf("gsd-state record failure --task %s -m 'the reason'", task))
}

func (p prompt) commitType() string {
	if p.step.Leaves != "" || !p.step.IsPlan {
		return "docs"
	}
	return "feat"
}
