package project

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	ignoreComment = "# prettier-ignore"
	maxLine       = 80
)

// plainPattern matches a file pattern that needs no quotes in YAML, such as docs/*.md.
var plainPattern = lazyregexp.New(`^\.?[A-Za-z][\w./*-]*\.[A-Za-z]+$`)

// WithTasks returns the text of the settings with more patterns for task lists.
// It changes no line but those of "tasks".
func (s Settings) WithTasks(patterns []string) ([]byte, error) {
	tasks := slices.Clone(s.Tasks)
	for _, pattern := range patterns {
		if !isPattern(pattern) || !fs.ValidPath(pattern) || pattern == "." {
			return nil, fmt.Errorf("%q is no pattern for files in the repository; give one such as TODO.md or 'docs/plans/*.md'", pattern)
		}
		if !slices.Contains(tasks, pattern) {
			tasks = append(tasks, pattern)
		}
	}
	if len(tasks) == len(s.Tasks) {
		return s.Text, nil
	}
	line := tasksLine(tasks)
	edited, err := textfile.Rewrite(s.Text, func(text []byte) ([]byte, error) {
		doc := markdown.Parse(text)
		from, to := linesOfTasks(text, len(doc.Lines))
		edit := doc.Edit()
		// Prettier would choose its own quotes and break a long line, so tell it to skip the
		// line.
		if (strings.Contains(line, `"`) || len(line) > maxLine) && (from == 0 || doc.Lines[from-1].Text != ignoreComment) {
			edit.Insert(from, ignoreComment)
		}
		edit.Replace(from, to, line)
		return edit.Bytes(), nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot edit %s (%w); add `%s` to it by hand", SettingsFile, err, line)
	}
	// Check the result, since replacing whole lines fails if "tasks" shares one, as in "{window: 5, tasks: a.md}".
	if !hasTasks(edited, tasks) {
		return nil, fmt.Errorf("cannot edit %s; add `%s` to it by hand", SettingsFile, line)
	}
	return edited, nil
}

// hasTasks reports whether a text is valid settings with just these patterns for task lists.
func hasTasks(text []byte, tasks []string) bool {
	settings, err := parseSettings(text)
	if err != nil {
		return false
	}
	return slices.Equal(settings.Tasks, tasks)
}

func tasksLine(patterns []string) string {
	items := slices.Clone(patterns)
	for i, pattern := range items {
		if !plainPattern().MatchString(pattern) {
			items[i] = strconv.Quote(pattern)
		}
	}
	return "tasks: [" + strings.Join(items, ", ") + "]"
}

// linesOfTasks returns the range of lines that the key "tasks" and its value take up. If there is
// no such key, it returns the empty range at end.
func linesOfTasks(text []byte, end int) (from, to int) {
	var root yaml.Node
	_ = yaml.Unmarshal(text, &root) // invalid YAML leaves root empty
	if len(root.Content) == 0 {
		return end, end
	}
	for pair := root.Content[0].Content; len(pair) >= 2; pair = pair[2:] {
		if strings.EqualFold(pair[0].Value, "tasks") {
			items := append([]*yaml.Node{pair[1]}, pair[1].Content...)
			return pair[0].Line - 1, items[len(items)-1].Line
		}
	}
	return end, end
}
