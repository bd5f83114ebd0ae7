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

// Settings are the content of SettingsFile. They decide what is written to STATE.md, so they are
// committed for every clone to share.
type Settings struct {
	Window history.Window
	// Tags are patterns for the tags that end a phase.
	Tags     []string
	Bar      statefile.Bar
	Spelling plan.Spelling
	Planning string
	// Tasks are patterns for task lists.
	Tasks []string
	// Branches are patterns for the branches on which STATE.md is updated. No pattern means all
	// branches.
	Branches []string
	// Roadmap asks gsd-state to correct the roadmap's plan boxes and progress table too.
	Roadmap bool
	// Text is the content of the file, as it was read.
	Text []byte
}

// SettingsAt returns the settings that a commit holds.
func SettingsAt(repo *git.Repo, commit *git.Commit) (Settings, error) {
	text, err := CommittedFile(repo, commit, SettingsFile, maxSettings)
	if err != nil {
		return Settings{}, err
	}
	return parseSettings(text)
}

// DefaultSettings returns the settings of a repository that has no SettingsFile.
func DefaultSettings() Settings {
	return Settings{Window: history.Window{Keep: defaultWindow, Cap: defaultCap}, Tags: []string{"phase-*", "phase/*", "gsd/phase-*"}}
}

// At the end of a phase, all but the newest defaultWindow rows move to the archive. They
// also move whenever the table has more than defaultCap rows.
const (
	defaultWindow = 15
	defaultCap    = 50
)

func parseSettings(text []byte) (Settings, error) {
	s := DefaultSettings()
	s.Text = text
	s.Window.Cap = 0 // 0 stands for "not in the file"; the default is filled in below
	problems := s.read(text)
	s.Window.Cap = cmp.Or(s.Window.Cap, max(defaultCap, s.Window.Keep))
	if s.Window.Cap < s.Window.Keep {
		problems = append(problems, problem.Problem{Line: 1, What: "cap is less than window", Fix: "raise cap"})
	}
	return s, problem.In(SettingsFile, problems).Err()
}

func (s *Settings) read(text []byte) problem.List {
	decoded, err := textfile.Decode(text)
	if unreadable, ok := errors.AsType[*textfile.Error](err); ok {
		return problem.List{{Line: 1, What: unreadable.What, Fix: unreadable.Fix}}
	}
	if len(decoded) == 0 {
		return nil
	}
	var root yaml.Node
	if err := yaml.Unmarshal(decoded, &root); err != nil {
		line, why := markdown.SplitYAMLError(err)
		return problem.List{{Line: line, What: "it is not valid YAML (" + why + ")", Fix: "correct it"}}
	}
	if len(root.Content) == 0 {
		return nil
	}
	return s.readMapping("", root.Content[0])
}

func (s *Settings) readMapping(prefix string, node *yaml.Node) (problems problem.List) {
	if node.Kind != yaml.MappingNode && node.Tag != "!!null" {
		return problem.List{{Line: node.Line, What: "settings are `name: value` lines", Fix: "see docs/files.md"}}
	}
	for pair := node.Content; len(pair) >= 2; pair = pair[2:] {
		name := prefix + strings.ToLower(pair[0].Value)
		if pair[1].Tag == "!!null" && !strings.HasPrefix(name, "bar.") {
			continue // a setting that is left empty keeps its default
		}
		if name == "bar" {
			problems = append(problems, s.readMapping("bar.", pair[1])...)
		} else if wanted := s.set(name, pair[1]); wanted != "" {
			problems = append(problems, problem.Problem{Line: pair[0].Line, What: fmt.Sprintf("cannot use %.40q", name), Fix: "give " + wanted})
		}
	}
	return problems
}

var spellings = map[string]plan.Spelling{"colon": plan.Colon, "hyphen": plan.Hyphen}

// set stores one setting. If the value is invalid, set returns a description of a valid value.
func (s *Settings) set(name string, node *yaml.Node) (wanted string) {
	number := func(into *int, most int) string {
		n, _ := strconv.Atoi(node.Value) // text that is no number gives 0
		if n < 1 || n > most {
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
	case "commands":
		s.Spelling = spellings[strings.ToLower(node.Value)]
		if s.Spelling == "" {
			return "colon or hyphen"
		}
	case "planning":
		s.Planning = path.Clean(node.Value)
		if node.Value == "" || !fs.ValidPath(s.Planning) {
			return "a directory inside the repository, such as docs/.planning"
		}
	default:
		return "only window, cap, tags, bar (width, filled, empty), commands, planning, tasks, branches or roadmap"
	}
	return ""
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

// KeepsStateOn reports whether the `branches` setting lets STATE.md be updated on a branch. The empty name is a
// detached HEAD.
func (s Settings) KeepsStateOn(branch string) bool {
	return len(s.Branches) == 0 || branch != "" && MatchesAny(s.Branches, branch)
}

// Elsewhere returns a phrase that tells the user on which branches STATE.md is updated.
func (s Settings) Elsewhere() string {
	return fmt.Sprintf("the state belongs to %s, by `branches` in %s", strings.Join(s.Branches, ", "), SettingsFile)
}

// MatchesAny reports whether a tag or a branch matches one of some patterns.
func MatchesAny(patterns []string, name string) bool {
	for _, pattern := range patterns {
		if ok, _ := path.Match(pattern, name); ok { // a malformed pattern matches nothing
			return true
		}
	}
	return false
}
