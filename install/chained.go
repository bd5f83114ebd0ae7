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
	// linkProbe is a file that our hook script creates with "ln -s", to find out whether that makes links. In Git
	// Bash it makes copies.
	linkProbe = ".gsd-state-probe"
)

// chainedFile returns where the user's hook script moves to when ours takes its place, such as
// .git/hooks.chained/pre-commit. It keeps its name and depth, because scripts often read their own name and find
// helpers by relative paths. Our script links those helpers in beside it.
func chainedFile(hooksDir string, h hook) string {
	return filepath.Join(hooksDir+chainedSuffix, string(h))
}

// isChained reports whether a file in hooks.chained is the user's own, and not a link or a copy that our hook
// script made.
func isChained(path string) bool {
	dir, name := filepath.Split(path)
	if target, err := os.Readlink(path); err == nil {
		return filepath.Join(dir, target) != filepath.Join(strings.TrimSuffix(filepath.Clean(dir), chainedSuffix), name)
	}
	return ospath.Exists(path) && !isShim(peek(path))
}

// chainingLines returns the shell lines of a hook that runs both gsd-state and the user's displaced script.
func (c *clone) chainingLines(h hook) []string {
	all := strings.Join(seq.Map(hooks, func(h hook) string { return string(h) }), "|")
	names := strings.NewReplacer("@DIR", shell.Quoted(filepath.Base(c.hooksDir)), "@HOOK", string(h), "@ALL", all, "@PROBE", linkProbe)
	lines := strings.Split(names.Replace(findChained), "\n")
	if h.canRefuse() {
		return slices.Concat(lines, []string{`[ ! -x "$gsd_state_script" ] || "$gsd_state_script" "$@" || exit`}, h.launch("exec ", c.program))
	}
	return slices.Concat(lines, h.sharingInput(h.launch("", c.program)), []string{`[ ! -x "$gsd_state_script" ] || exec "$gsd_state_script" "$@"`})
}

// findChained is the shell code that finds the user's script in hooks.chained, and links the other files of the
// hooks directory in beside it. It starts ln only for a new file. If ln cannot make links it copies instead, but
// never one of our five hooks, which would be mistaken for the user's script.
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

// dissolveChainedDir removes hooks.chained once none of the user's hook scripts is left there. Files that those
// scripts created there move to the hooks directory.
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

// dissolve empties and removes dir, which is hooks.chained or a folder in it. It deletes the links and copies that
// our hook scripts made, and moves other files to homeDir. Set copies if "ln -s" makes copies, as in Git Bash.
func (c *clone) dissolve(dir, homeDir string, copies bool) error {
	entries, _ := os.ReadDir(dir) // usually the directory does not exist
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
			// Keep the file as NAME.saved. Either the hooks directory has a file of that name, or this may be a
			// copy of a hook that the user deleted, which must not run again.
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

// isOutdated reports whether the file at path is an older copy than original, so that our hook script would
// overwrite it.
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
