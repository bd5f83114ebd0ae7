package trackers

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// A backlogConfig is what gsd-state needs of Backlog.md's settings.
type backlogConfig struct {
	// dir is the backlog's folder, if the settings name one.
	dir                  string
	prefix, done         string
	statuses, priorities []string
	// states has the meaning of each status, by the status in lower case.
	states map[string]state
}

// readConfig reads Backlog.md's settings, and uses that tool's default for each setting that is missing.
func readConfig(root fs.FS, file plan.File) (backlogConfig, []plan.Doubt, error) {
	if file.Path == "" {
		return configOf(markdown.Frontmatter{}), nil, nil
	}
	text, why, err := file.Text(root)
	if err != nil {
		return backlogConfig{}, nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	// Parse the file as frontmatter, since that parser, like Backlog.md, reads key by key even if the YAML is
	// invalid.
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

// configOf reads the settings. Each status is a column of Backlog.md's board, and its meaning is guessed from its
// name and position: an unfamiliar status after "In Progress", such as "Staging", needs a person.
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
	isPastWork := false
	for _, status := range c.statuses {
		switch {
		case status == c.done:
			c.states[lower(status)] = done
		case isDropped(status), isArchived(status):
			c.states[lower(status)] = dropped
		case isPutOff(status), isInReview(status), isFinished(status), isPastWork && !isUnderWay(status) && !isNotBegun(status):
			c.states[lower(status)] = needsPerson
		default:
			c.states[lower(status)] = ready
		}
		isPastWork = isPastWork || isUnderWay(status) || status == c.done
	}
	return c
}

// doneAmong returns the status that completes a task. Backlog.md takes the last in the list, but people add "Won't
// Do" or "Ideas" after "Done", and a completed task must not get those.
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

// isDelivered reports whether a status is a stage that may follow "Done", such as "Released".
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

func isArchived(status string) bool { return plan.Mentions(status, "archive") }

func isInReview(status string) bool { return hasWord(status, "review", "test", "testing", "qa") }

func isUnderWay(status string) bool { return plan.Mentions(status, "progress", "doing") }

func isNotBegun(status string) bool {
	return slices.Contains([]string{"to do", "todo", "backlog", "ready", "open", "new", "next"}, lower(status))
}

// canonical normalises a task's id for comparing: "3" and "task-03" are both "TASK-3".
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
