package evidence

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	// wrappers run the command that follows their own options.
	wrappers = "env exec command time timeout nice nohup xvfb-run if then else do ! { . source uv poetry pipenv bundle npx run"
	// shells and interpreters run the script that they are given.
	shells          = "sh bash dash zsh ksh"
	interpreters    = "pwsh python python[23]* node tsx ts-node deno ruby perl php lua"
	packageManagers = "npm pnpm yarn bun"
	makefiles       = "GNUmakefile makefile Makefile"
	justfiles       = "justfile Justfile .justfile"
	packageFile     = "package.json"
)

// recipeFiles are those in which a program looks for what to run, in its order.
var recipeFiles = [...]struct{ programs, files string }{
	{"make gmake", makefiles},
	{"just", justfiles},
	{"task", "Taskfile.yml Taskfile.yaml"},
	{"rake", "Rakefile"},
	{"tox", "tox.ini"},
	{"nox", "noxfile.py"},
}

// A target is a file that says what a check runs.
type target struct {
	path string
	// script is set for a package.json, of which only that part counts.
	script string
	// shadows is set if a new file of that name would be run in place of the usual one.
	shadows bool
}

// checkFlags lets a change bring a check's file, since the first task may have to.
func (j *Judge) checkFlags(edits []Edit, checks []string, dir string) (flags []Flag, err error) {
	for _, check := range checks {
		for _, t := range targetsOf(check, dir) {
			i := slices.IndexFunc(edits, func(e Edit) bool { return e.Path == t.path && (e.Old != "" || t.shadows) })
			if i < 0 || slices.ContainsFunc(flags, func(f Flag) bool { return f.Path == t.path }) {
				continue
			}
			changed := true
			if t.script != "" && !edits[i].Opaque {
				if changed, err = j.changesScript(edits[i], t.script); err != nil {
					return nil, err
				}
			}
			if changed {
				flags = append(flags, Flag{CheckChanged, "it changed what the check `" + markdown.Shorten(check, 60) + "` runs", t.path})
			}
		}
	}
	return flags, nil
}

// targetsOf reads a check as a shell would, as far as plain commands go.
func targetsOf(check, dir string) (targets []target) {
	for _, words := range commandsOf(check) {
		for len(words) > 0 && isPreamble(words[0]) {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		program, args := path.Base(words[0]), words[1:]
		targets = append(targets, target{path: path.Join(dir, words[0])})
		switch {
		case program == "cd":
			dir = path.Join(dir, operand(args))
		case matchesAny(shells, program):
			targets = append(targets, shellTargets(args, dir)...)
		case matchesAny(interpreters, program) && option(args, "-m", "-c") == "":
			targets = append(targets, target{path: path.Join(dir, operand(args))})
		case matchesAny(packageManagers, program):
			in := option(args, "--prefix", "--cwd", "--dir", "-C")
			script := operand(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == in || arg == "run-script" }))
			if script == "t" || script == "" {
				script = "test"
			}
			targets = append(targets, target{path: path.Join(dir, in, packageFile), script: script})
		default:
			targets = append(targets, recipesOf(program, args, dir)...)
		}
	}
	return targets
}

// shellTargets reads a shell's arguments, whose options may be joined: "-ec LINE",
// "-euo pipefail SCRIPT".
func shellTargets(args []string, dir string) []target {
	isLine := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"):
			isLine = isLine || strings.Contains(arg, "c")
			i += strings.Count(arg, "o") // each has a value
		case isLine:
			return targetsOf(arg, dir)
		default:
			return []target{{path: path.Join(dir, arg)}}
		}
	}
	return nil
}

// isPreamble reports whether a word may stand before the program: a wrapper, its
// options and numbers, or a variable.
func isPreamble(word string) bool {
	return word == "" || matchesAny(wrappers, word) || strings.Contains(word, "=") || strings.ContainsAny(word[:1], "-0123456789")
}

func recipesOf(program string, args []string, dir string) (targets []target) {
	for _, recipe := range recipeFiles {
		if !matchesAny(recipe.programs, program) {
			continue
		}
		dir = path.Join(dir, option(args, "-C", "--directory"))
		if file := option(args, "-f", "--file"); file != "" {
			return []target{{path: path.Join(dir, file)}}
		}
		for file := range strings.FieldsSeq(recipe.files) {
			targets = append(targets, target{path: path.Join(dir, file), shadows: file == "GNUmakefile" || file == "makefile"})
		}
	}
	return targets
}

// commandsOf splits a line of shell into its commands, and those into words.
func commandsOf(line string) (commands [][]string) {
	var words []string
	var word strings.Builder
	var quote rune
	for _, r := range line + ";" {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || !strings.ContainsRune(" \t\n;&|()", r):
			word.WriteRune(r)
		default:
			if word.Len() > 0 {
				words = append(words, word.String())
				word.Reset()
			}
			if r != ' ' && r != '\t' {
				commands, words = append(commands, words), nil
			}
		}
	}
	return commands
}

// operand returns the first argument that is no option, and not "run".
func operand(args []string) string {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") && arg != "run" {
			return arg
		}
	}
	return ""
}

// option returns the value of an option that has any of these names.
func option(args []string, names ...string) string {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			return value
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}

// changesScript reports whether an edit of package.json changes what a script
// runs. A new dependency, or another script, does not.
func (j *Judge) changesScript(e Edit, name string) (bool, error) {
	var runs [2]map[string]string
	for i, id := range [...]string{e.Old, e.New} {
		content, err := j.read(id)
		if err != nil {
			return false, err
		}
		var file struct{ Scripts map[string]string }
		_ = json.Unmarshal(textfile.UTF8(content), &file) // a file that is not JSON runs no script
		runs[i] = map[string]string{}
		addScript(runs[i], file.Scripts, name)
	}
	return len(runs[0]) > 0 && !maps.Equal(runs[0], runs[1]), nil
}

// addScript adds a script to those that run, with its hooks and the others that it names.
func addScript(runs, scripts map[string]string, name string) {
	for _, name := range [...]string{"pre" + name, name, "post" + name} {
		body, exists := scripts[name]
		if _, seen := runs[name]; seen || !exists {
			continue
		}
		runs[name] = body
		for _, word := range slices.Concat(commandsOf(body)...) {
			addScript(runs, scripts, word)
		}
	}
}

// scriptsRunBy returns the name of a script, with its hooks and the others that it names.
func scriptsRunBy(scripts map[string]string, name string) []string {
	runs := map[string]string{}
	addScript(runs, scripts, name)
	return slices.Sorted(maps.Keys(runs))
}
