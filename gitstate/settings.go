package gitstate

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const settingsFile = ".gsd-state.yml"

// settings shape the files, so they are committed for every clone to share.
type settings struct {
	window   history.Window
	tags     []string
	bar      statefile.Bar
	spelling plan.Spelling
	planning string

	text []byte
}

func readSettings(file string) (settings, error) {
	text, err := lockedfile.Read(file, 1<<20)
	if err != nil {
		return settings{}, err
	}
	return parseSettings(text)
}

func parseSettings(text []byte) (settings, error) {
	s := settings{window: history.Window{Keep: 15}, tags: []string{"phase-*", "phase/*", "gsd/phase-*"}, text: text}
	var problems Problems
	if len(text) > 0 {
		var root yaml.Node
		if err := yaml.Unmarshal(text, &root); err != nil {
			line, why := markdown.SplitYAMLError(err)
			problems = append(problems, Problem{Path: settingsFile, Line: line, What: "it is not valid YAML (" + why + ")", Fix: "correct it"})
		} else if len(root.Content) > 0 {
			problems = s.readMapping("", root.Content[0])
		}
	}
	if s.window.Cap = cmp.Or(s.window.Cap, max(50, s.window.Keep)); s.window.Cap < s.window.Keep {
		problems = append(problems, Problem{Path: settingsFile, Line: 1, What: "cap is less than window", Fix: "raise cap"})
	}
	return s, problems.Err()
}

func (s *settings) readMapping(prefix string, node *yaml.Node) (problems Problems) {
	if node.Kind != yaml.MappingNode && node.Tag != "!!null" {
		return Problems{{Path: settingsFile, Line: node.Line, What: "settings are `name: value` lines", Fix: "see docs/formats.md"}}
	}
	for pair := node.Content; len(pair) >= 2; pair = pair[2:] {
		name := prefix + strings.ToLower(pair[0].Value)
		if pair[1].Tag == "!!null" && !strings.HasPrefix(name, "bar.") {
			continue // left empty, it keeps its default
		}
		if name == "bar" {
			problems = append(problems, s.readMapping("bar.", pair[1])...)
		} else if wanted := s.set(name, pair[1]); wanted != "" {
			problems = append(problems, Problem{Path: settingsFile, Line: pair[0].Line, What: fmt.Sprintf("cannot use %.40q", name), Fix: "give " + wanted})
		}
	}
	return problems
}

// set takes a setting, or says what it wants instead.
func (s *settings) set(name string, node *yaml.Node) (wanted string) {
	number := func(into *int, most int) string {
		if *into, _ = strconv.Atoi(node.Value); *into < 1 || *into > most {
			*into = 0
			return fmt.Sprintf("a number from 1 to %d", most)
		}
		return ""
	}
	glyph := func(into *string) string {
		if *into = node.Value; utf8.RuneCountInString(*into) != 1 || strings.ContainsAny(*into, "[]*") || *into != " " && markdown.Escape(*into) != *into {
			return "one character, in quotes"
		}
		return ""
	}
	switch name {
	case "window":
		return number(&s.window.Keep, 10_000)
	case "cap":
		return number(&s.window.Cap, 10_000)
	case "bar.width":
		return number(&s.bar.Width, statefile.MaxBarWidth)
	case "bar.filled":
		return glyph(&s.bar.Filled)
	case "bar.empty":
		return glyph(&s.bar.Empty)
	case "tags":
		return s.setTags(node)
	case "commands":
		return s.setSpelling(node.Value)
	case "planning":
		if s.planning = path.Clean(node.Value); node.Value == "" || !fs.ValidPath(s.planning) {
			return "a directory inside the repository, such as docs/.planning"
		}
		return ""
	}
	return "only window, cap, tags, bar (width, filled, empty), commands or planning"
}

func (s *settings) setTags(node *yaml.Node) (wanted string) {
	patterns := node.Content
	if node.Kind != yaml.SequenceNode {
		patterns = []*yaml.Node{node}
	}
	s.tags = nil
	for _, pattern := range patterns {
		if _, err := path.Match(pattern.Value, ""); err != nil || pattern.Value == "" {
			return `a list of patterns, such as ["phase-*"]`
		}
		s.tags = append(s.tags, pattern.Value)
	}
	return ""
}

func (s *settings) setSpelling(value string) (wanted string) {
	switch strings.ToLower(value) {
	case "colon":
		s.spelling = plan.Colon
	case "hyphen":
		s.spelling = plan.Hyphen
	default:
		return "colon or hyphen"
	}
	return ""
}

// matchesAny reports whether a tag or a branch matches one of some patterns.
func matchesAny(patterns []string, name string) bool {
	for _, pattern := range patterns {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}
