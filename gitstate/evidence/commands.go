package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

const (
	// wrappers run the command that follows their own options.
	wrappers = "env cross-env exec command time timeout nice nohup xvfb-run if elif while then else do ! { . source uv poetry pipenv bundle npx run"
	// shells and interpreters run the script that they are given.
	shells          = "sh bash dash zsh ksh"
	interpreters    = "pwsh python python[23]* node tsx ts-node deno ruby perl php lua"
	packageManagers = "npm pnpm yarn bun"
	packageFile     = "package.json"
	makefiles       = "GNUmakefile makefile Makefile"
	justfiles       = "justfile Justfile .justfile"
)

// recipeFiles lists, for each task runner, the files that it reads its tasks from, in the
// order that it tries them.
var recipeFiles = [...]struct {
	programs, files string
	use             use
}{
	{"make gmake", makefiles, asRecipes},
	{"just", justfiles, asRecipes},
	{"task", "Taskfile.yml Taskfile.yaml", asSettings},
	{"rake", "Rakefile", asSettings},
	{"tox", "tox.ini", asSettings},
	{"nox", "noxfile.py", asSettings},
}

// targetsOf returns the files that a line of shell would run or read. It understands only
// simple commands.
func targetsOf(line, dir string) (targets []target) {
	run := func(file string) { targets = append(targets, target{path: path.Join(dir, file), dir: dir}) }
	for _, words := range commandsOf(line) {
		for len(words) > 0 && isPreamble(words[0]) {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		run(words[0])
		program, args := path.Base(words[0]), words[1:]
		if file := option(args, "--config", "--config-file", "--rcfile"); file != "" {
			targets = append(targets, target{use: asSettings, path: path.Join(dir, file)})
		}
		switch {
		case program == "cd":
			dir = path.Join(dir, operand(args))
		case program == "for": // as in "for t in checks/*.sh; do sh $t; done"
			for _, file := range args {
				run(file)
			}
		case matchesAny(shells, program):
			targets = append(targets, shellTargets(args, dir)...)
		case matchesAny(interpreters, program) && option(args, "-m", "-c") == "":
			run(operand(args))
		case matchesAny(packageManagers, program):
			in := option(args, "--prefix", "--cwd", "--dir", "-C")
			script := operand(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == in || arg == "run-script" }))
			if script == "t" || script == "" {
				script = "test"
			}
			targets = append(targets, target{use: asScripts, path: path.Join(dir, in, packageFile), dir: path.Join(dir, in), name: script})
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
			return []target{{path: path.Join(dir, arg), dir: dir}}
		}
	}
	return nil
}

// isPreamble reports whether a word may stand before the program: a wrapper, its
// options and numbers, or a variable.
func isPreamble(word string) bool {
	return matchesAny(wrappers, word) || isOptionOrVariable(word)
}

func isOptionOrVariable(word string) bool {
	return word == "" || strings.Contains(word, "=") || strings.ContainsAny(word[:1], "-0123456789")
}

func recipesOf(program string, args []string, dir string) (targets []target) {
	for _, recipe := range recipeFiles {
		if !matchesAny(recipe.programs, program) {
			continue
		}
		in, named := option(args, "-C", "--directory"), option(args, "-f", "--file", "--justfile")
		goals := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == in || arg == named || isOptionOrVariable(arg) })
		if len(goals) == 0 {
			goals = []string{""}
		}
		for file := range strings.FieldsSeq(cmp.Or(named, recipe.files)) {
			for _, goal := range goals {
				targets = append(targets, target{use: recipe.use, path: path.Join(dir, in, file), dir: path.Join(dir, in), name: goal})
			}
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
				commands = append(commands, words)
				words = nil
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
