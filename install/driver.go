package install

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

const (
	driverName    = "gsd-state"
	driverSection = "merge." + driverName
)

func (c *clone) attributesFile() string { return filepath.Join(c.repo.CommonDir, "info", "attributes") }

func (c *clone) excludeFile() string { return filepath.Join(c.repo.CommonDir, "info", "exclude") }

// driverCommand returns the shell command of the merge driver. If gsd-state is missing it runs
// "git merge-file", because git would otherwise keep our side of the file with no conflict
// markers.
func driverCommand(program string) string {
	lines := findProgram("if", "exec ", strings.ReplaceAll(program, "%", "%%"), "merge-driver %O %A %B %P %L", "its files are merged as plain text")
	return strings.Join(append(lines, "exec git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"), "; ")
}

func (c *clone) addMergeDriver(options Options) error {
	// Keep the attributes that earlier installs wrote, since each project in the repository adds its own.
	old, _ := findBlock(peek(c.attributesFile()))
	lines := old.lines
	patterns := []string{"**/.planning"}
	for _, dir := range options.PlanningDirs {
		dir = path.Clean(dir)
		if !filepath.IsLocal(dir) {
			return fmt.Errorf("the planning directory %q is outside the working tree; name one inside it", dir)
		}
		if !isDefaultDir(dir) {
			patterns = append(patterns, path.Join("/", plan.Literally(dir)))
		}
	}
	var files []string
	for _, dir := range patterns {
		files = slices.Concat(files, mergedFiles(dir), mergedFiles(path.Join(dir, "workstreams/*")))
	}
	for _, list := range options.TaskLists {
		files = append(files, "/"+inAnyCase(list))
	}
	for _, file := range files {
		if line := quotePattern(file) + " merge=" + driverName; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if err := c.configure(driverSection+".driver", driverCommand(c.program)); err != nil {
		return err
	}
	_, err := c.setBlock(c.attributesFile(), "", atEnd, lines)
	return err
}

// isDefaultDir reports whether dir is a .planning or one of its workstreams, which get the merge driver anyway.
func isDefaultDir(dir string) bool {
	return path.Base(dir) == ".planning" || strings.HasSuffix("/"+path.Dir(dir), "/.planning/workstreams")
}

func mergedFiles(dir string) []string {
	return []string{path.Join(dir, "STATE.md"), path.Join(dir, "iteration-history.md"), path.Join(dir, "ROADMAP.md")}
}

// inAnyCase makes a pattern for git's attributes match in any letter case, as the patterns for
// task lists do: "a*" becomes "[aA]*", and "[a-c]" becomes "[A-Ca-c]".
func inAnyCase(pattern string) string {
	return letterOrClass().ReplaceAllStringFunc(pattern, func(part string) string {
		if !strings.HasPrefix(part, "[") {
			return letterInAnyCase(part)
		}
		set := strings.TrimPrefix(part[1:len(part)-1], "^")
		others := letterOrRange().FindAllString(strings.ToUpper(set), -1)
		return part[:len(part)-1-len(set)] + strings.Join(others, "") + strings.ToLower(set) + "]"
	})
}

var (
	letterOrClass = lazyregexp.New(`\\.|\pL|\[(?:\\.|[^]])+]`)
	letterOrRange = lazyregexp.New(`[A-Z](?:-[A-Z])?`)
)

// letterInAnyCase returns a glob for a letter in either case, such as "[aA]". A multi-byte letter gets one pair of
// brackets per byte, because git matches bytes.
func letterInAnyCase(letter string) string {
	lower, upper := strings.ToLower(letter), strings.ToUpper(letter)
	if lower == upper || len(lower) != len(upper) || letter[0] == '\\' {
		return letter
	}
	var classes []byte
	for i := range len(lower) {
		classes = append(classes, '[', lower[i], upper[i], ']')
	}
	return string(classes)
}

// quotePattern quotes a pattern for an attributes file, if it has spaces or odd bytes.
func quotePattern(pattern string) string {
	if !strings.ContainsAny(pattern, " \t\r\n\"") && utf8.ValidString(pattern) {
		return pattern
	}
	var quoted []byte
	for _, b := range []byte(pattern) {
		switch {
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b >= utf8.RuneSelf:
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return `"` + string(quoted) + `"`
}

func (c *clone) removeMergeDriver() error {
	return errors.Join(c.removeBlock(c.attributesFile()), c.removeSection(driverSection))
}

// updateExclude lists our files in .git/info/exclude, so that git status does not show them.
// STATE.md.lock is the lock of gsd-tools, which we take briefly and could leave behind if
// killed.
func (c *clone) updateExclude() error {
	lines := []string{"STATE.md.lock"}
	if c.madeLefthookLocal() {
		lines = append(lines, "/"+lefthookLocal)
	}
	_, err := c.setBlock(c.excludeFile(), "", atEnd, lines)
	return err
}
