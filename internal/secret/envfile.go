package secret

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

var (
	envFileName = lazyregexp.New(`(?i)^\.env(?:rc)?(?:[._-].*)?$|\.env$|^\.dev\.vars$`)
	exampleName = lazyregexp.New(`(?i)example|sample|template|\.(?:dist|defaults?|schema|tpl|tmpl)\b`)
	// envLine is more lenient than the parsers of .env files, which give up on a whole file for one odd line.
	envLine = lazyregexp.New(`(?m)^[ \t\x{feff}]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*?)(?:[ \t]+#.*)?[ \t\r]*$)`)
)

// envFilesIn lists a folder's .env files, and apart from them the examples of such files.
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

func readEnvFiles(paths []string) []variable {
	var variables []variable
	for _, path := range paths {
		for _, match := range envLine().FindAllStringSubmatch(readRegular(path), -1) {
			variables = append(variables, variable{match[1], strings.ReplaceAll(match[2], `\"`, `"`) + match[3] + match[4]})
		}
	}
	return variables
}

// readRegular reads nothing but a regular file. A password manager may make
// .env a named pipe, which blocks until the user agrees.
func readRegular(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if !info.Mode().IsRegular() {
		return ""
	}
	content, _ := os.ReadFile(path)
	return string(content)
}
