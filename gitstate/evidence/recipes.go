package evidence

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

var (
	assignment = lazyregexp.New(`^\s*(?:(?:export|override)\s+)*([\w.-]+)\s*(?::{0,3}|[?+!])=\s*(.*)`)
	include    = lazyregexp.New(`^\s*(?:[-s]?include|import\??)\s+(.*)`)
	condition  = lazyregexp.New(`^\s*(?:ifn?eq|ifn?def|else|endif)\b`)
	variable   = lazyregexp.New(`\$[({]([\w.-]+)[)}]|\{\{\s*([\w-]+)\s*\}\}`)
)

// A buildFile is a Makefile or a justfile, with the files that it includes.
type buildFile struct {
	isJust    bool
	rules     []*rule
	variables map[string]string
	// includes are the included files, as paths or patterns from the repository's root. They need not exist.
	includes []string
}

// A rule is a rule of a Makefile, or a recipe of a justfile.
type rule struct {
	// targets and prerequisites are the text before and after the colon. In a justfile, targets also has the
	// recipe's parameters.
	targets, prerequisites string
	commands               []string
}

// A recipeLine is a line of a Makefile or justfile that is neither blank nor a comment, with its rule, if any.
type recipeLine struct {
	text string
	rule *rule
}

// readBuildFile reads a Makefile or justfile, for a make or just that runs in dir.
func readBuildFile(tree fs.FS, file, dir string) (*buildFile, error) {
	build := &buildFile{
		isJust:    strings.Contains(strings.ToLower(path.Base(file)), "just"),
		variables: map[string]string{"MAKE": "make", "CURDIR": ".", "PWD": ".", "SHELL": "sh"},
	}
	for files, i := []string{file}, 0; i < len(files); i++ {
		content, err := readFile(tree, files[i])
		if err != nil {
			return nil, err
		}
		for _, name := range build.add(content) {
			pattern := path.Join(dir, name)
			build.includes = append(build.includes, pattern)
			files = appendNew(files, glob(tree, pattern)...)
		}
	}
	return build, nil
}

// add reads a file's rules and variables, and returns the names of the files that it includes.
func (b *buildFile) add(content string) (included []string) {
	for _, line := range recipeLines(content) {
		if line.rule != nil {
			b.rules = appendNew(b.rules, line.rule)
		} else if set := assignment().FindStringSubmatch(line.text); set != nil {
			b.variables[set[1]] = strings.Trim(set[2], `"'`)
		} else if names := include().FindStringSubmatch(line.text); names != nil {
			included = append(included, slices.Concat(commandsOf(b.expand(names[1]))...)...)
		}
	}
	return included
}

func recipeLines(content string) (lines []recipeLine) {
	var current *rule
	inDefine := false
	for text := range strings.SplitSeq(strings.ReplaceAll(content, "\\\n", " "), "\n") {
		bare := strings.TrimSpace(text)
		targets, rest, hasColon := strings.Cut(text, ":")
		switch {
		case bare == "" || bare[0] == '#':
			continue
		case inDefine || strings.HasPrefix(text, "define "):
			inDefine, current = bare != "endef", nil
		case condition().MatchString(text):
			lines = append(lines, recipeLine{text: text})
			continue
		case current != nil && isSpace(text[0]):
			current.commands = append(current.commands, bare)
		case hasColon && !strings.HasPrefix(rest, "=") && !assignment().MatchString(text):
			rest, _, _ = strings.Cut(strings.TrimPrefix(rest, ":"), "#")
			prerequisites, command, _ := strings.Cut(rest, ";")
			current = &rule{targets: targets, prerequisites: prerequisites, commands: []string{command}}
		default:
			current = nil
		}
		lines = append(lines, recipeLine{text, current})
	}
	return lines
}

// expand replaces each $(NAME) or {{name}} in a text by its value, or by nothing if it has none.
func (b *buildFile) expand(text string) string {
	const deepest, longest = 4, 1 << 16
	for depth := 0; depth < deepest && len(text) < longest && strings.ContainsAny(text, "${"); depth++ {
		text = variable().ReplaceAllStringFunc(text, func(use string) string {
			return b.variables[strings.Trim(use, "$(){} ")]
		})
	}
	return text
}

func (b *buildFile) targetsOf(r *rule) []string {
	targets := strings.Fields(b.expand(strings.TrimPrefix(r.targets, "@")))
	if b.isJust {
		return targets[:min(len(targets), 1)]
	}
	return targets
}

// rulesFor returns the rules that make a goal.
func (b *buildFile) rulesFor(goal string) []*rule {
	return slices.DeleteFunc(slices.Clone(b.rules), func(r *rule) bool { return !b.makes(r, goal) })
}

func (b *buildFile) makes(r *rule, goal string) bool {
	return slices.ContainsFunc(b.targetsOf(r), func(target string) bool {
		prefix, suffix, isPattern := strings.Cut(target, "%")
		return target == goal || isPattern && strings.HasPrefix(goal, prefix) && strings.HasSuffix(goal, suffix)
	})
}

func (b *buildFile) prerequisitesOf(r *rule) []string {
	return slices.Concat(commandsOf(b.expand(r.prerequisites))...)
}

func (b *buildFile) isPhony(goal string) bool {
	return b.isJust || slices.ContainsFunc(b.rulesFor(".PHONY"), func(r *rule) bool { return slices.Contains(b.prerequisitesOf(r), goal) })
}

// defaultGoal returns the goal that is made when none is named.
func (b *buildFile) defaultGoal() string {
	for _, r := range b.rules {
		if targets := b.targetsOf(r); len(targets) > 0 && !strings.HasPrefix(targets[0], ".") && !strings.Contains(targets[0], "%") {
			return cmp.Or(b.variables[".DEFAULT_GOAL"], targets[0])
		}
	}
	return ""
}

// commandsFor returns a rule's commands as the shell gets them, with variables expanded.
func (b *buildFile) commandsFor(r *rule) []string {
	prerequisites := b.prerequisitesOf(r)
	automatic := strings.NewReplacer("$<", cmp.Or(prerequisites...), "$^", strings.Join(prerequisites, " "), "$$", "$")
	return seq.Map(r.commands, func(command string) string {
		return strings.TrimLeft(automatic.Replace(b.expand(command)), "@+- ")
	})
}

// linesFor returns the lines of a Makefile or justfile that could affect the given goals, such as "test". It
// leaves out only the plain rules for other goals. The goal "" is the default one.
func linesFor(goals []string, content string) (lines []string) {
	isGoal := func(name string) bool { return slices.Contains(goals, strings.TrimPrefix(name, "@")) }
	for _, line := range recipeLines(content) {
		switch r := line.rule; {
		case r != nil && strings.TrimSpace(r.targets) == ".PHONY":
			lines = append(lines, seq.Filter(strings.Fields(r.prerequisites), isGoal)...)
		case r == nil, isGoal(""), r.targets == "", r.targets[0] == '.', strings.ContainsAny(r.targets, "$%"), slices.ContainsFunc(strings.Fields(r.targets), isGoal):
			lines = append(lines, strings.Join(strings.Fields(line.text), " "))
		}
	}
	return lines
}
