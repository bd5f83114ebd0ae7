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

// readConfig reads Backlog.md's settings. For any that the file lacks, or if there is no
// file, it returns the tool's defaults.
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
	if err != nil {
		return nil, "", err
	}
	if why != "" {
		return nil, why, nil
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
	c.done = doneAmong(c.statuses)
	isBuilt := false
	for _, status := range c.statuses {
		switch {
		case status == c.done:
			c.states[lower(status)] = done
		case isDropped(status), isPutAway(status):
			c.states[lower(status)] = dropped
		case isPutOff(status), isChecked(status), isFinished(status), isBuilt && !isUnderWay(status) && !isNotBegun(status):
			c.states[lower(status)] = held
		default:
			c.states[lower(status)] = ready
		}
		isBuilt = isBuilt || isUnderWay(status) || status == c.done
	}
	return c
}

// doneAmong returns the status that completes a task. The tool takes the last column, but
// people add columns such as "Won't Do" and "Ideas" after "Done", and a success must not
// write those.
func doneAmong(statuses []string) string {
	hasFinished := slices.ContainsFunc(statuses, isFinished)
	for _, status := range slices.Backward(statuses) {
		switch {
		case isDropped(status), isPutOff(status):
		case isFinished(status), isDelivered(status), !hasFinished:
			return status
		}
	}
	return statuses[len(statuses)-1]
}

func (c backlogConfig) stateOf(status string) state { return c.states[lower(status)] }

func lower(status string) string { return strings.ToLower(strings.TrimSpace(status)) }

// hasWord reports whether a status has one of some words, which are in lower case.
func hasWord(status string, words ...string) bool {
	return slices.ContainsFunc(plan.Words(status), func(word string) bool { return slices.Contains(words, word) })
}

func isFinished(status string) bool {
	return hasWord(status, "done", "complete", "completed", "finished", "closed") && !hasWord(status, "not") && !isDropped(status)
}

// isDelivered reports whether a status is a stage that may follow "Done".
func isDelivered(status string) bool {
	return hasWord(status, "shipped", "released", "deployed", "delivered", "published", "live", "merged", "verified", "accepted", "approved", "reviewed", "tested") &&
		!hasWord(status, "not")
}

func isDropped(status string) bool {
	return plan.Mentions(status, "won't", "won’t", "wont", "will not", "not planned", "cancel", "drop", "reject", "declin", "obsolete", "duplicate", "abandon", "supersede")
}

func isPutOff(status string) bool {
	return plan.Mentions(status, "block", "hold", "wait", "pause", "park", "defer", "postpone", "later", "someday", "icebox", "idea", "draft", "triage", "needs")
}

func isPutAway(status string) bool  { return plan.Mentions(status, "archive") }
func isChecked(status string) bool  { return hasWord(status, "review", "test", "testing", "qa") }
func isUnderWay(status string) bool { return plan.Mentions(status, "progress", "doing") }

func isNotBegun(status string) bool {
	return slices.Contains([]string{"to do", "todo", "backlog", "ready", "open", "new", "next"}, lower(status))
}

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
