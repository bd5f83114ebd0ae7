package secret

import (
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

var (
	envFileName = lazyregexp.New(`(?i)^\.env(?:rc)?(?:[._-].*)?$|\.env$|^\.dev\.vars$`)
	exampleName = lazyregexp.New(`(?i)example|sample|template|\.(?:dist|defaults?|schema|tpl|tmpl)\b`)
	// envLine matches one NAME=VALUE of a .env file. The usual parsers would reject the whole file for one odd
	// line.
	envLine = lazyregexp.New(`(?m)^[ \t\x{feff}]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*?)(?:[ \t]+#.*)?[ \t\r]*$)`)
)

// envFilesIn lists a folder's .env files, with samples such as .env.example in a second list.
func envFilesIn(dir string) (files, examples []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case !envFileName().MatchString(name):
		case exampleName().MatchString(name):
			examples = append(examples, filepath.Join(dir, name))
		default:
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files, examples
}

// readEnvFiles returns the variables in some .env files, and skips any file that it cannot read. It also skips a
// named pipe, as a password manager may make, since reading would block until the user agrees.
func readEnvFiles(paths []string) []Variable {
	var variables []Variable
	for _, path := range paths {
		content, _ := lockedfile.Read(path, math.MaxInt32)
		for _, match := range envLine().FindAllStringSubmatch(string(content), -1) {
			// The value is in one of three groups: in double quotes, in single quotes, or bare.
			variables = append(variables, Variable{match[1], strings.ReplaceAll(match[2], `\"`, `"`) + match[3] + match[4]})
		}
	}
	return variables
}
