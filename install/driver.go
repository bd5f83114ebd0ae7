package install

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	driverName    = "gsd-state"
	driverSection = "merge." + driverName
)

func (c *clone) attributesFile() string { return filepath.Join(c.repo.CommonDir, "info", "attributes") }
func (c *clone) excludeFile() string    { return filepath.Join(c.repo.CommonDir, "info", "exclude") }

// driverCommand falls back to a plain merge: for a driver that does not start,
// git leaves our side of the file with no conflict markers.
func driverCommand(program string) string {
	lines := findProgram("if", "exec ", strings.ReplaceAll(program, "%", "%%"), "merge-driver %O %A %B %P %L", "its files are merged as plain text")
	return strings.Join(append(lines, "exec git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"), "; ")
}

func (c *clone) addMergeDriver(options Options) error {
	// Lines from earlier installs stay: each project in the repository adds its own.
	old, _ := findBlock(peek(c.attributesFile()))
	lines := old.lines
	patterns := []string{"**/.planning"}
	for _, dir := range options.PlanningDirs {
		if dir = path.Clean(dir); !filepath.IsLocal(dir) {
			return fmt.Errorf("the planning directory %q is outside the working tree; name one inside it", dir)
		} else if !isDefaultDir(dir) {
			patterns = append(patterns, path.Join("/", escapeGlob(dir)))
		}
	}
	var files []string
	for _, dir := range patterns {
		files = slices.Concat(files, mergedFiles(dir), mergedFiles(path.Join(dir, "workstreams/*")))
	}
	for _, list := range options.TaskLists {
		files = append(files, "/"+list)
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

func isDefaultDir(dir string) bool {
	return path.Base(dir) == ".planning" || strings.HasSuffix("/"+path.Dir(dir), "/.planning/workstreams")
}

func mergedFiles(dir string) []string {
	return []string{path.Join(dir, "STATE.md"), path.Join(dir, "iteration-history.md"), path.Join(dir, "ROADMAP.md")}
}

func escapeGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}

func quotePattern(pattern string) string {
	if !strings.ContainsAny(pattern, " \t\r\n\"") {
		return pattern
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(pattern) + `"`
}

func (c *clone) removeMergeDriver() error {
	return errors.Join(c.removeBlock(c.attributesFile()), c.removeSection(driverSection))
}

// updateExclude keeps our files out of git status. One is the lock of
// gsd-tools, which we hold for a moment and a kill would leave behind.
func (c *clone) updateExclude() error {
	lines := []string{"STATE.md.lock"}
	if c.madeLefthookLocal() {
		lines = append(lines, "/"+lefthookLocal)
	}
	_, err := c.setBlock(c.excludeFile(), "", atEnd, lines)
	return err
}
