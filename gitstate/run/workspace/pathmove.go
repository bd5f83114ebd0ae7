package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A pathMove rewrites paths within one folder to the same paths within another.
type pathMove struct{ from, to string }

// fromCheckout rewrites paths in the checkout to paths in the workspace.
func (w *Workspace) fromCheckout() pathMove { return pathMove{w.Checkout.Top, w.Git.Top} }

// below makes the absolute path file relative to m.from, if it is in that folder or leads there by a symlink.
func (m pathMove) below(file string) (name string, ok bool) {
	if !filepath.IsAbs(file) {
		return "", false
	}
	if name, ok := ospath.Below(m.from, file); ok {
		return name, true
	}
	return ospath.Below(m.from, git.RealPath(file))
}

// relocate rewrites a path found in a symlink or file that is copied from oldDir to newDir, so that it leads to
// the copy of its target, as the moves give it. A path such as "../a" stays if it still leads to the right place.
func relocate(text, oldDir, newDir string, moves ...pathMove) string {
	place := absoluteIn(oldDir, text)
	for _, move := range moves {
		if name, ok := move.below(place); ok {
			place = filepath.Join(move.to, name)
			break
		}
	}
	if absoluteIn(newDir, text) == place {
		return text
	}
	return place
}

// pathDelimiters are the characters that set off a path from the text around it.
const pathDelimiters = ":;,=\"'`()<>|&?\t\r\n"

// inText replaces m.from by m.to wherever it starts a path in the text.
func (m pathMove) inText(text string) string {
	var moved strings.Builder
	for done := 0; ; {
		i := strings.Index(text[done:], m.from)
		if i < 0 {
			return moved.String() + text[done:]
		}
		start, end := done+i, done+i+len(m.from)
		if startsPath(text[:start]) && endsName(text[end:]) {
			moved.WriteString(text[done:start] + m.to)
		} else {
			moved.WriteString(text[done:end])
		}
		done = end
	}
}

// startsPath reports whether a path can start after some text. "/usr" starts a path
// in "-I/usr" and in "file:///usr", but not in "/mnt/usr".
func startsPath(before string) bool {
	word := before[strings.LastIndexAny(before, pathDelimiters+" ")+1:]
	return strings.Trim(word, "/") == "" || word == "#!" || word[0] == '-' && !strings.Contains(word, "/")
}

// endsName reports whether a folder's name ends before some text. "/p/app" is a whole
// name in "/p/app/src", but not in "/p/apple" or "/p/app copy".
func endsName(after string) bool {
	if rest, ok := strings.CutPrefix(after, " "); ok {
		next, _ := utf8.DecodeRuneInString(rest)
		return !unicode.IsLetter(next) && !unicode.IsDigit(next)
	}
	return after == "" || os.IsPathSeparator(after[0]) || strings.Contains(pathDelimiters, after[:1])
}
