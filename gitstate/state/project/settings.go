package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// SettingsFile is at the top of the repository.
const SettingsFile = ".gsd-state.yml"

const maxSettings = 1 << 20

// Settings shape the files, so they are committed for every clone to share.
type Settings struct {
	Window history.Window
	// Tags are patterns for the tags that end a phase.
	Tags     []string
	Bar      statefile.Bar
	Spelling plan.Spelling
	Planning string
	// Tasks are patterns for task lists.
	Tasks []string
	// Branches are patterns for those that the state belongs to. None means all.
	Branches []string
	// Roadmap asks to keep the roadmap's plan boxes and progress table true.
	Roadmap bool
	// Text is the file that they were read from.
	Text []byte
}

// SettingsAt returns the settings that a commit holds. With an error they are
// the defaults.
func SettingsAt(repo Objects, commit *git.Commit) (Settings, error) {
	settings, err := readSettings(repo, commit)
	if err != nil {
		settings, _ = parseSettings(nil)
	}
	return settings, err
}

func readSettings(repo Objects, commit *git.Commit) (Settings, error) {
	entry, err := repo.Lookup(commit.Tree, SettingsFile)
	if err != nil {
		return Settings{}, err
	}
	text, err := Blob(repo, SettingsFile, entry, maxSettings)
	if err != nil {
		return Settings{}, err
	}
	return parseSettings(text)
}

// At the end of a phase, all but the newest defaultWindow rows move to the archive. They
// also move whenever the table has more than defaultCap rows.
const (
	defaultWindow = 15
	defaultCap    = 50
)

func parseSettings(text []byte) (Settings, error) {
	s := Settings{Window: history.Window{Keep: defaultWindow}, Tags: []string{"phase-*", "phase/*", "gsd/phase-*"}, Text: text}
	var problems problem.List
	decoded, err := textfile.Decode(text)
	if unreadable, ok := errors.AsType[*textfile.Error](err); ok {
		problems = problem.List{{Path: SettingsFile, Line: 1, What: unreadable.What, Fix: unreadable.Fix}}
	} else if len(decoded) > 0 {
		var root yaml.Node
		if err := yaml.Unmarshal(decoded, &root); err != nil {
			line, why := markdown.SplitYAMLError(err)
			problems = append(problems, problem.Problem{Path: SettingsFile, Line: line, What: "it is not valid YAML (" + why + ")", Fix: "correct it"})
		} else if len(root.Content) > 0 {
			problems = s.readMapping("", root.Content[0])
		}
	}
	s.Window.Cap = cmp.Or(s.Window.Cap, max(defaultCap, s.Window.Keep))
	if s.Window.Cap < s.Window.Keep {
		problems = append(problems, problem.Problem{Path: SettingsFile, Line: 1, What: "cap is less than window", Fix: "raise cap"})
	}
	return s, problems.Err()
}

func (s *Settings) readMapping(prefix string, node *yaml.Node) (problems problem.List) {
	if node.Kind != yaml.MappingNode && node.Tag != "!!null" {
		return problem.List{{Path: SettingsFile, Line: node.Line, What: "settings are `name: value` lines", Fix: "see docs/files.md"}}
	}
	for pair := node.Content; len(pair) >= 2; pair = pair[2:] {
		name := prefix + strings.ToLower(pair[0].Value)
		if pair[1].Tag == "!!null" && !strings.HasPrefix(name, "bar.") {
			continue // left empty, it keeps its default
		}
		if name == "bar" {
			problems = append(problems, s.readMapping("bar.", pair[1])...)
		} else if wanted := s.set(name, pair[1]); wanted != "" {
			problems = append(problems, problem.Problem{Path: SettingsFile, Line: pair[0].Line, What: fmt.Sprintf("cannot use %.40q", name), Fix: "give " + wanted})
		}
	}
	return problems
}

// set stores one setting. If its value is invalid, it returns a description of a valid
// one.
func (s *Settings) set(name string, node *yaml.Node) (wanted string) {
	number := func(into *int, most int) string {
		n, err := strconv.Atoi(node.Value)
		if err != nil || n < 1 || n > most {
			return fmt.Sprintf("a number from 1 to %d", most)
		}
		*into = n
		return ""
	}
	glyph := func(into *string) string {
		*into = node.Value
		if utf8.RuneCountInString(*into) != 1 || strings.ContainsAny(*into, "[]*") || *into != " " && markdown.Escape(*into) != *into {
			return "one character, in quotes"
		}
		return ""
	}
	switch name {
	case "window":
		return number(&s.Window.Keep, 10_000)
	case "cap":
		return number(&s.Window.Cap, 10_000)
	case "bar.width":
		return number(&s.Bar.Width, statefile.MaxBarWidth)
	case "bar.filled":
		return glyph(&s.Bar.Filled)
	case "bar.empty":
		return glyph(&s.Bar.Empty)
	case "tags":
		return setPatterns(&s.Tags, node, `["phase-*"]`)
	case "branches":
		return setPatterns(&s.Branches, node, `[main]`)
	case "tasks":
		return s.setTasks(node)
	case "roadmap":
		if node.Decode(&s.Roadmap) != nil {
			return "true or false"
		}
		return ""
	case "commands":
		return s.setSpelling(node.Value)
	case "planning":
		s.Planning = path.Clean(node.Value)
		if node.Value == "" || !fs.ValidPath(s.Planning) {
			return "a directory inside the repository, such as docs/.planning"
		}
		return ""
	}
	return "only window, cap, tags, bar (width, filled, empty), commands, planning, tasks, branches or roadmap"
}

func setPatterns(into *[]string, node *yaml.Node, example string) (wanted string) {
	patterns := node.Content
	if node.Kind != yaml.SequenceNode {
		patterns = []*yaml.Node{node}
	}
	*into = nil
	for _, pattern := range patterns {
		if !isPattern(pattern.Value) {
			return "a list of patterns, such as " + example
		}
		*into = append(*into, pattern.Value)
	}
	return ""
}

func isPattern(text string) bool {
	if _, err := path.Match(text, ""); err != nil {
		return false
	}
	return text != ""
}

func (s *Settings) setTasks(node *yaml.Node) (wanted string) {
	const example = `[TODO.md, "docs/plans/*.md"]`
	wanted = setPatterns(&s.Tasks, node, example)
	for i, pattern := range s.Tasks {
		s.Tasks[i] = path.Clean(pattern)
		if !fs.ValidPath(s.Tasks[i]) {
			return "paths inside the repository, such as " + example
		}
	}
	return wanted
}

func (s *Settings) setSpelling(value string) (wanted string) {
	switch strings.ToLower(value) {
	case "colon":
		s.Spelling = plan.Colon
	case "hyphen":
		s.Spelling = plan.Hyphen
	default:
		return "colon or hyphen"
	}
	return ""
}

// KeepsStateOn reports whether the state belongs to a branch. The empty name is
// a detached HEAD.
func (s Settings) KeepsStateOn(branch string) bool {
	return len(s.Branches) == 0 || branch != "" && MatchesAny(s.Branches, branch)
}

// Elsewhere returns the words that tell a user which branches keep the state.
func (s Settings) Elsewhere() string {
	return fmt.Sprintf("the state belongs to %s, by `branches` in %s", strings.Join(s.Branches, ", "), SettingsFile)
}

// MatchesAny reports whether a tag or a branch matches one of some patterns.
func MatchesAny(patterns []string, name string) bool {
	for _, pattern := range patterns {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}
