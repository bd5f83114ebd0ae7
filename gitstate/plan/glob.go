package plan

import (
	"path"
	"slices"
	"strings"
)

// Globs are patterns for paths from the top of a repository, in any letter
// case. "**" stands for any number of directories.
type Globs []string

// A globState is what is left of each pattern at some directory.
type globState [][]string

func (g Globs) start() (state globState) {
	for _, glob := range g {
		state = append(state, strings.Split(strings.ToLower(glob), "/"))
	}
	return state
}

// enter returns what is left below a name, and whether a file of that name matches.
func (s globState) enter(name string) (below globState, matches bool) {
	name = strings.ToLower(name)
	keep := func(parts []string) {
		if len(parts) == 0 {
			matches = true
		} else if !slices.ContainsFunc(below, func(other []string) bool { return slices.Equal(other, parts) }) {
			below = append(below, parts)
		}
	}
	for _, parts := range s {
		for ; len(parts) > 0 && parts[0] == "**"; parts = parts[1:] {
			keep(parts)
		}
		if len(parts) == 0 {
			matches = true
		} else if matchesName(parts[0], name) {
			keep(parts[1:])
		}
	}
	return below, matches
}

// matchesFile is enter for a name that has nothing below it, as most have.
func (s globState) matchesFile(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(s, func(parts []string) bool {
		for len(parts) > 0 && parts[0] == "**" {
			parts = parts[1:]
		}
		return len(parts) == 0 || len(parts) == 1 && matchesName(parts[0], name)
	})
}

func matchesName(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `*?[\`) {
		return pattern == name
	}
	matches, _ := path.Match(pattern, name)
	return matches
}

// Match reports whether a file's path matches one of the patterns.
func (g Globs) Match(file string) (matches bool) {
	state := g.start()
	for name := range strings.SplitSeq(file, "/") {
		state, matches = state.enter(name)
	}
	return matches
}

// Literally returns the pattern that matches just one path.
func Literally(file string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(file)
}
