package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

const (
	chainedSuffix = ".chained"
	// linkProbe is a file that a shim creates with "ln -s", to find out whether that makes
	// links. In Git Bash it makes copies.
	linkProbe = ".gsd-state-probe"
)

// chainedFile returns where the user's hook script is moved to when our shim takes its place.
// Scripts often look at their own name, and find helpers by relative paths. So the script goes
// to a sibling of the hooks directory under the same name, and the shim links the other files
// of the hooks directory in beside it.
func chainedFile(hooksDir string, h hook) string {
	return filepath.Join(hooksDir+chainedSuffix, string(h))
}

// isChained reports whether a file in the chained directory is the user's own, and not a link
// or a copy that a shim made.
func isChained(path string) bool {
	dir, name := filepath.Split(path)
	if target, err := os.Readlink(path); err == nil {
		return filepath.Join(dir, target) != filepath.Join(strings.TrimSuffix(filepath.Clean(dir), chainedSuffix), name)
	}
	return ospath.Exists(path) && !isShim(peek(path))
}

// chainingLines returns the lines of a shim that also runs the user's script.
func (c *clone) chainingLines(h hook) []string {
	all := strings.Join(seq.Map(hooks, func(h hook) string { return string(h) }), "|")
	names := strings.NewReplacer("@DIR", shell.Quoted(filepath.Base(c.hooksDir)), "@HOOK", string(h), "@ALL", all, "@PROBE", linkProbe)
	lines := strings.Split(names.Replace(findChained), "\n")
	if h.canRefuse() {
		return slices.Concat(lines, []string{`[ ! -x "$gsd_state_script" ] || "$gsd_state_script" "$@" || exit`}, h.launch("exec ", c.program))
	}
	return slices.Concat(lines, h.sharingInput(h.launch("", c.program)), []string{`[ ! -x "$gsd_state_script" ] || exec "$gsd_state_script" "$@"`})
}

// findChained is the shell code that finds the user's script, and links the files of the hooks
// directory in beside it. It starts ln only for a new file. Where ln cannot make links it
// keeps copies up to date, but never copies a hook, which would be mistaken for the user's
// script.
const findChained = `gsd_state_chained="${0%/*}"/../@DIR.chained
gsd_state_script=$gsd_state_chained/@HOOK # your own script
[ -e "$gsd_state_chained/@PROBE" ] || ln -s ../@DIR/@HOOK "$gsd_state_chained/@PROBE" 2>/dev/null
for gsd_state_file in "${0%/*}"/* "${0%/*}"/.[!.]*; do # it finds these beside itself
	gsd_state_beside=$gsd_state_chained/${gsd_state_file##*/}
	[ -e "$gsd_state_file" ] || continue
	if [ -L "$gsd_state_chained/@PROBE" ]; then
		[ -e "$gsd_state_beside" ] || ln -s ../@DIR/"${gsd_state_file##*/}" "$gsd_state_chained/" 2>/dev/null
		continue
	fi
	case ${gsd_state_file##*/} in @ALL|*.sample) continue ;; esac
	[ -f "$gsd_state_beside" ] && [ ! "$gsd_state_file" -nt "$gsd_state_beside" ] ||
		cp -Rpu "$gsd_state_file" "$gsd_state_chained/" 2>/dev/null
done
[ ! "$gsd_state_script" -ef "$0" ] || gsd_state_script=
if [ -L "$0" ]; then # another hook is a link to your script
	[ -x "$gsd_state_script" ] || exit 0
	[ "$gsd_state_chained/${0##*/}" -ef "$gsd_state_script" ] || ln -sf @HOOK "$gsd_state_chained/${0##*/}"
	exec "$gsd_state_chained/${0##*/}" "$@"
fi`

// dissolveChainedDir removes the chained directory once it has no hook script left. Files that
// the scripts created there are moved to the hooks directory.
func (c *clone) dissolveChainedDir(hooksDir string) error {
	if slices.ContainsFunc(hooks, func(h hook) bool { return isChained(chainedFile(hooksDir, h)) }) {
		return nil
	}
	dir := hooksDir + chainedSuffix
	probe := filepath.Join(dir, linkProbe)
	copies := ospath.Exists(probe) && !ospath.IsLink(probe)
	_ = os.Remove(probe)
	return c.dissolve(dir, hooksDir, copies)
}

// dissolve moves the files in dir to homeDir, and deletes the links and copies that shims
// made. Copies is set where the shims could not make links, as in Git Bash.
func (c *clone) dissolve(dir, homeDir string, copies bool) error {
	entries, _ := os.ReadDir(dir) // mostly there is none
	var problems []error
	for _, entry := range entries {
		path, home := filepath.Join(dir, entry.Name()), filepath.Join(homeDir, entry.Name())
		target, _ := os.Readlink(path) // empty if it is no link
		var err error
		switch {
		case !isChained(path), slices.Contains(hooks, hook(target)), isCopy(path, home), copies && isOutdated(path, home):
			err = os.Remove(path)
		case entry.IsDir() && ospath.IsDir(home):
			err = c.dissolve(path, home, copies)
		case ospath.Exists(home), copies && !entry.IsDir() && isExecutable(path):
			// A program with no original may be the copy of a deleted hook, which must not run again.
			err = c.setAside(path, home)
		default:
			err = c.move(path, home)
		}
		problems = append(problems, err)
	}
	_ = os.Remove(dir)
	return errors.Join(problems...)
}

// isCopy reports whether two files have the same text.
func isCopy(path, original string) bool {
	text, err := read(path)
	if err != nil {
		return false
	}
	originalText, err := read(original)
	if err != nil {
		return false
	}
	return ospath.Exists(original) && text == originalText
}

// isOutdated reports whether the next run of a shim would overwrite a copy.
func isOutdated(path, original string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	originalInfo, err := os.Lstat(original)
	if err != nil {
		return false
	}
	return !info.IsDir() && originalInfo.ModTime().After(info.ModTime())
}
