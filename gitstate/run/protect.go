package run

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// protectPatterns rewrites the patterns of --protect, which are .gitignore patterns relative to the user's
// directory, to be relative to the top of the working tree.
func protectPatterns(repo *git.Repo, given []string) ([]string, error) {
	var patterns []string
	for _, text := range given {
		pattern, ok := fromTop(repo.Prefix, text)
		// Git would read an absolute path as a pattern that starts at the top, which would match nothing.
		_, isAbsolute := ospath.Below(repo.Top, strings.TrimPrefix(text, "!"))
		if !ok || isAbsolute {
			return nil, fmt.Errorf("%w --protect %q: give a pattern for files in the repository, such as Makefile or 'tests/**'", ErrOption, text)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// fromTop rewrites a .gitignore pattern for the directory here as one for the top: in src, "*.go" becomes
// "/src/**/*.go". Unlike in a .gitignore, "." and ".." work as in a path. A bad pattern gives false.
func fromTop(here, pattern string) (string, bool) {
	glob, negated := strings.CutPrefix(filepath.ToSlash(pattern), "!")
	glob, onlyDirs := strings.CutSuffix(glob, "/")
	if glob == "" || strings.Contains(glob, "\n") || filepath.VolumeName(glob) != "" {
		return "", false
	}
	if !strings.Contains(glob, "/") && glob != "." && glob != ".." {
		glob = "**/" + glob
	}
	glob = path.Join(plan.Literally(here), glob)
	if _, err := path.Match(glob, ""); err != nil {
		return "", false
	}
	pattern = "/" + glob
	if glob == "." {
		pattern = "/*"
	} else if onlyDirs {
		pattern += "/"
	}
	if negated {
		pattern = "!" + pattern
	}
	return pattern, fs.ValidPath(glob)
}

// matchProtected reports, for each changed file, whether the patterns protect it.
func matchProtected(client git.Client, patterns []string, changes []git.EntryDiff) ([]bool, error) {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
		if change.Old.IsSubmodule() {
			paths[i] += "/"
		}
	}
	protected, err := client.MatchIgnore(patterns, paths)
	if err != nil {
		return nil, fmt.Errorf("cannot match the patterns of --protect: %w", err)
	}
	return protected, nil
}
