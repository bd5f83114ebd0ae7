package gsd

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// These are the instructions for an unattended agent. They describe the files that GSD's
// workflows would write, since the workflows themselves ask questions, switch branches and
// go on to other plans.
const (
	executeWords = `Do the plan's tasks in their order, and run the checks that it names. Commit each task on its own, as "feat(%s): …".
Where the plan is wrong or lacks something, do what its objective needs, and say so in the summary. Ask if that would change the design.
Follow no workflow of GSD's that it names, and leave the phase's other plans and the roadmap alone.

Then write %s. Its frontmatter has phase, plan, key-files, key-decisions, requirements-completed (the plan's own requirements) and "status: complete".
Below that, say what was built, in which commits, and any deviations from the plan.`

	planWords = `Write the plans as %[1]s-%[2]s-PLAN.md and so on, and execute none. Each is two or three tasks that one agent can finish, and that leave the tests passing.
A plan's frontmatter has phase, plan, "type: execute", wave, depends_on (such as ["%[3]s-01"]), files_modified, requirements, must_haves and autonomous, which is false only if a person must take part.%[4]s
Below that it has an <objective> and <tasks>. Each <task type="auto"> has <name>, <files>, <action>, <verify><automated>a command</automated></verify> and <done>.
List the plans below the phase in the roadmap, as "- [ ] %[3]s-%[2]s-PLAN.md — Title".`

	verifyWords = `Find out from the code, and by running it, whether the phase's goal and its plans' must_haves hold. Do not trust the summaries, and change no code.

Write your findings to %s-VERIFICATION.md, in place of any earlier ones. Its frontmatter has phase, verified (the time), score and status:
"gaps_found" if something is missing or broken, with each under "gaps"; else "human_needed" if only a person can check something; else "passed".
If it passed, also tick the phase and its plans in the roadmap, and its requirements in REQUIREMENTS.md if there is one.`
)

var planWord = lazyregexp.New(`(?i)^(.*)PLAN`)

func (g *project) Finish(p plan.Progress, step plan.Step) plan.Finish {
	f := plan.Finish{Task: step.Description + ".\n"}
	phase, _ := p.Phases.Find(step.Phase)
	number := step.Phase.Padded()
	dir := cmp.Or(phase.Path, path.Join(phasesDir, number+"-"+cmp.Or(checkbox.Slug(phase.Name), "phase")))
	start := g.source.FromTop(path.Join(dir, number))
	switch {
	case step.Action == plan.Execute && g.isChecklist:
		f.Task += g.quoteLine(step.Plan)
		f.State = []string{g.source.Dir}
	case step.Action == plan.Execute:
		f.Leaves = g.source.FromTop(path.Join(step.Plan.Dir, planWord().ReplaceAllString(step.Plan.File, "${1}SUMMARY")))
		f.Task += fmt.Sprintf(executeWords, step.Plan.ID.Text, textfile.Visible(f.Leaves))
		f.State, f.Template = []string{g.source.Dir}, "summary.md"
	case step.Action == plan.Verify:
		f.Task += fmt.Sprintf(verifyWords, textfile.Visible(start))
		f.Leaves, f.Template = start+"-VERIFICATION.md", "verification-report.md"
	case g.isChecklist && !g.hasProject:
		f.Task += fmt.Sprintf("Write a line such as \"- [ ] %s-01: Title\" for each plan, below the phase in the roadmap, and execute none.", number)
	default:
		gaps := ""
		if phase.State == plan.Gaps {
			gaps = "\nPlan only what closes the gaps that the verification found, and give each plan \"gap_closure: true\" too."
		}
		f.Task += fmt.Sprintf(planWords, textfile.Visible(start), fmt.Sprintf("%02d", len(phase.All())+1), number, gaps)
		f.Leaves, f.Template = start+"-*-PLAN.md", "phase-prompt.md"
	}
	f.Read = g.filesToRead(dir, step.Action)
	return f
}

// quoteLine returns a plan's line in the roadmap, with its continuation lines, indented for an agent's
// instructions.
func (g *project) quoteLine(p plan.Plan) string {
	text := textOf(g.source.Planning, g.roadmapFile)
	return plan.Quote(checkbox.Text(text, checkbox.Box{Line: p.Line - 1, Title: p.Title}))
}

// filesToRead returns the files that GSD's own workflow gives to the agent of a step, besides the
// roadmap and the plan.
func (g *project) filesToRead(dir string, action plan.Action) (files []string) {
	wanted := []string{"PROJECT.md", "CONTEXT.md"}
	switch action {
	case plan.Write:
		wanted = append(wanted, "REQUIREMENTS.md", "RESEARCH.md", "VERIFICATION.md", "UAT.md")
	case plan.Verify:
		wanted = append(wanted, "REQUIREMENTS.md", "PLAN.md", "SUMMARY.md")
	}
	for _, dir := range []string{".", dir} {
		entries, _ := fs.ReadDir(g.source.Planning, dir) // a phase has no directory until it is planned
		for _, entry := range entries {
			if slices.ContainsFunc(wanted, func(end string) bool { return strings.HasSuffix(entry.Name(), end) }) {
				files = append(files, g.source.FromTop(path.Join(dir, entry.Name())))
			}
		}
	}
	return files
}

func (g *project) Checks(p plan.Plan) ([]string, error) {
	if p.File == "" {
		return nil, nil
	}
	content, err := fs.ReadFile(g.source.Planning, p.Path())
	if err != nil {
		return nil, err
	}
	return automatedCommands(string(textfile.UTF8(content))), nil
}

var automatedTag = lazyregexp.New(`(?i)<(/?)automated(?:\s[^<>]*)?>`)

// automatedCommands returns the commands in a plan's <automated> elements.
func automatedCommands(text string) []string {
	var commands []string
	start := -1
	for _, tag := range automatedTag().FindAllStringSubmatchIndex(text, -1) {
		if closes := tag[3] > tag[2]; !closes {
			start = tag[1] // restart here: an earlier <automated> that was never closed was only prose
		} else if start >= 0 {
			// GSD writes MISSING where a test is yet to be made.
			if command := unwrap(text[start:tag[0]]); command != "" && !strings.HasPrefix(command, "MISSING") {
				commands = append(commands, command)
			}
			start = -1
		}
	}
	return commands
}

// unwrap removes the CDATA section, code fence or backticks that planners put around a command.
func unwrap(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if data, ok := strings.CutPrefix(text, "<![CDATA["); ok {
		return strings.TrimSpace(strings.TrimSuffix(data, "]]>"))
	}
	if strings.HasPrefix(text, "```") {
		_, text, _ = strings.Cut(strings.TrimSuffix(text, "```"), "\n")
	} else if strings.Count(text, "`") == 2 && strings.HasPrefix(text, "`") && strings.HasSuffix(text, "`") {
		text = strings.Trim(text, "`")
	}
	return strings.TrimSpace(strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'").Replace(text))
}
