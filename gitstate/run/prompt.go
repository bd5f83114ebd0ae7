package run

import (
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A prompt holds the values for the template prompt.tmpl, which gives the text that an agent is started with.
type prompt struct {
	Step schedule.Step
	// Read are the files that the agent should read first. Template is the path of GSD's template for the file,
	// such as a summary, that the step must write.
	Read     []string
	Template string
	// Here is the directory that the agent starts in.
	Here string
	// Background says where the project stands, and Notes are what earlier agents have said.
	Background string
	Notes      []string
	Carried    []carriedStep

	// Last is the event that ended the previous attempt at the step, in this run or an earlier one.
	Last runlog.Event
	// HasEarlierCommits is set if the agent starts from an earlier attempt's commits. Unmerged names other
	// branches with earlier work on the step.
	HasEarlierCommits bool
	Unmerged          []string

	Checks []string
	// LooksForCheck is set if the project has no test command yet, and the run will use one that the agent adds.
	LooksForCheck bool
	// FirstFailure is why the checks failed before any agent had worked, if they have not passed since.
	FirstFailure *gate.Refusal
	Protected    []string
	Strict       bool
	// Ignored is the path of the file that the step must write, such as a summary, if git ignores that path.
	Ignored string
}

//go:embed prompt.tmpl
var promptText string

func (p prompt) render() (string, error) {
	words, err := template.New("prompt").Funcs(template.FuncMap{
		"join":   strings.Join,
		"word":   shell.Word,
		"indent": func(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") },
	}).Parse(promptText)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = words.Execute(&text, p)
	return strings.ReplaceAll(text.String(), "\n\n\n", "\n\n"), err
}

// Task is the step's whole text.
func (p prompt) Task() string { return strings.TrimRight(p.Step.Task, "\n") }

// ProtectHasExceptions reports whether a pattern of --protect starts with "!", so that the patterns
// cannot be listed in a sentence.
func (p prompt) ProtectHasExceptions() bool {
	return slices.ContainsFunc(p.Protected, func(pattern string) bool { return strings.HasPrefix(pattern, "!") })
}

// CommitType is the conventional type for the subject of the agent's last commit.
func (p prompt) CommitType() string {
	if p.Step.Leaves != "" || !p.Step.IsPlan {
		return "docs"
	}
	return "feat"
}
