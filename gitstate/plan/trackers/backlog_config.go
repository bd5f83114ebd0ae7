package trackers

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A backlogConfig is what counts here of Backlog.md's settings.
type backlogConfig struct {
	// dir is set if the settings name the folder.
	dir                  string
	prefix, done         string
	statuses, priorities []string
	// states are by the statuses in lower case.
	states map[string]state
}

// readConfig returns the tool's defaults for what a file lacks, or if there is none.
func readConfig(root fs.FS, file plan.File) (backlogConfig, []plan.Doubt, error) {
	if file.Path == "" {
		return configOf(markdown.Frontmatter{}), nil, nil
	}
	text, why, err := readText(root, file)
	if err != nil {
		return backlogConfig{}, nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	// The tool reads it key by key, as we do frontmatter that is not YAML.
	keys := markdown.ParseFrontmatter([]byte("---\nfile: config\n" + strings.TrimPrefix(string(text), "---") + "\n---\n"))
	var doubts []plan.Doubt
	switch {
	case why != "":
		doubts = append(doubts, plan.UnreadDoubt(file.Path, why))
	case keys.Invalid != "":
		doubts = append(doubts, plan.Doubt{Place: plan.Place{Path: file.Path, Line: max(keys.InvalidLine-2, 1)}, Message: "it is not valid YAML (" + keys.Invalid + "); correct it"})
	}
	return configOf(keys), doubts, nil
}

// readText returns a file's text, or else why the file itself cannot be read.
func readText(root fs.FS, file plan.File) (text []byte, why string, err error) {
	content, why, err := file.Read(root)
	if why != "" || err != nil {
		return nil, why, err
	}
	text, err = textfile.Decode(content)
	if err != nil {
		return nil, err.Error(), nil
	}
	return text, "", nil
}

func configOf(keys markdown.Frontmatter) backlogConfig {
	c := backlogConfig{prefix: cmp.Or(keys.Value("task_prefix"), "task"), statuses: keys.List("statuses"), priorities: keys.List("priorities"), states: map[string]state{}}
	if dir := path.Clean(cmp.Or(keys.Value("backlog_directory"), keys.Value("backlogdirectory"))); fs.ValidPath(dir) && dir != "." {
		c.dir = dir
	}
	if len(c.statuses) == 0 {
		c.statuses = []string{"To Do", "In Progress", "Done"}
	}
	if len(c.priorities) == 0 {
		c.priorities = []string{"high", "medium", "low"}
	}
	// The last status is the one that completes. But people put columns such as
	// "Won't Do" and "Blocked" behind that, and a success must never write those.
	c.done = c.statuses[len(c.statuses)-1]
	for _, status := range c.statuses {
		meaning, isKnown := meaningOf(status)
		c.states[lower(status)] = meaning
		if !isKnown || isFinished(status) {
			c.done = status
		}
	}
	c.states[lower(c.done)] = done
	return c
}

func lower(status string) string { return strings.ToLower(strings.TrimSpace(status)) }

func (c backlogConfig) stateOf(status string) state { return c.states[lower(status)] }

// meaningOf says what a status means that is not the one that completes.
func meaningOf(status string) (meaning state, isKnown bool) {
	switch {
	case plan.Mentions(status, "won't", "won’t", "wont", "will not", "cancel", "drop", "reject", "obsolete", "duplicate", "abandon", "supersede", "archive", "not planned", "discard", "declined"):
		return dropped, true
	case isFinished(status),
		plan.Mentions(status, "block", "hold", "wait", "pause", "park", "defer", "postpone", "later", "someday", "icebox", "idea", "draft", "triage", "review", "test", "qa", "human", "needs"):
		return held, true
	}
	return ready, isUnderWay(status) || slices.Contains([]string{"to do", "todo", "backlog", "ready", "open", "new"}, lower(status))
}

func isFinished(status string) bool {
	words := plan.Words(status)
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"done", "complete", "completed", "finished", "closed"}, word)
	}) &&
		!slices.Contains(words, "not")
}

func isUnderWay(status string) bool { return plan.Mentions(status, "progress", "doing") }

// canonical gives an id its prefix, one letter case, and no leading zeros.
func (c backlogConfig) canonical(id string) string {
	if id == "" {
		return ""
	}
	prefix, number, hasPrefix := strings.Cut(id, "-")
	if !hasPrefix {
		prefix, number = c.prefix, id
	}
	if strings.HasPrefix(number, "0") || strings.Contains(number, ".0") {
		parts := strings.Split(number, ".")
		for i, part := range parts {
			parts[i] = cmp.Or(strings.TrimLeft(part, "0"), "0")
		}
		number = strings.Join(parts, ".")
	}
	return strings.ToUpper(prefix + "-" + number)
}
