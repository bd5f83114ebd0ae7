package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

const (
	// wrappers are the words that may stand before a command, as in "timeout 60 make test".
	wrappers = "env cross-env exec command time timeout nice nohup xvfb-run if elif while then else do ! { . source uv poetry pipenv bundle npx run"
	// shells and interpreters run the script that is their first argument.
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

// filesOfCommand returns the files that a line of shell would run or read. It understands only
// simple commands.
func filesOfCommand(line, dir string) (files []usedFile) {
	run := func(file string) { files = append(files, usedFile{path: path.Join(dir, file), dir: dir}) }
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
			files = append(files, usedFile{use: asSettings, path: path.Join(dir, file)})
		}
		switch {
		case program == "cd":
			dir = path.Join(dir, operand(args))
		case program == "for": // as in "for t in checks/*.sh; do sh $t; done"
			for _, file := range args {
				run(file)
			}
		case matchesAny(shells, program):
			files = append(files, filesOfShell(args, dir)...)
		case matchesAny(interpreters, program) && option(args, "-m", "-c") == "":
			run(operand(args))
		case matchesAny(packageManagers, program):
			in := option(args, "--prefix", "--cwd", "--dir", "-C")
			script := operand(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == in || arg == "run-script" }))
			if script == "t" || script == "" {
				script = "test"
			}
			files = append(files, usedFile{use: asScripts, path: path.Join(dir, in, packageFile), dir: path.Join(dir, in), name: script})
		default:
			files = append(files, filesOfTaskRunner(program, args, dir)...)
		}
	}
	return files
}

// filesOfShell returns the files that sh or bash uses when given args, such as "-ec LINE" or "-euo pipefail
// SCRIPT".
func filesOfShell(args []string, dir string) []usedFile {
	isLine := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"):
			isLine = isLine || strings.Contains(arg, "c")
			i += strings.Count(arg, "o") // -o takes the next argument as its value
		case isLine:
			return filesOfCommand(arg, dir)
		default:
			return []usedFile{{path: path.Join(dir, arg), dir: dir}}
		}
	}
	return nil
}

// isPreamble reports whether a word may precede the program in a command, as do the first three in "CI=1 timeout
// 60 make".
func isPreamble(word string) bool {
	return matchesAny(wrappers, word) || isOptionOrVariable(word)
}

func isOptionOrVariable(word string) bool {
	return word == "" || strings.Contains(word, "=") || strings.ContainsAny(word[:1], "-0123456789")
}

// filesOfTaskRunner returns the files, such as a Makefile, in which a command like "make test" looks for what to
// run.
func filesOfTaskRunner(program string, args []string, dir string) (files []usedFile) {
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
				files = append(files, usedFile{use: recipe.use, path: path.Join(dir, in, file), dir: path.Join(dir, in), name: goal})
			}
		}
	}
	return files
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

// operand returns the first argument that is neither an option nor the word "run".
func operand(args []string) string {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") && arg != "run" {
			return arg
		}
	}
	return ""
}

// option returns the value that args give to an option with any of these names, as in "-f x" or "--file=x".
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
