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

// A pathMove leads from the paths in one folder to those in another.
type pathMove struct{ from, to string }

func (w *Workspace) move() pathMove { return pathMove{w.Checkout.Top, w.Git.Top} }

// below returns the way from m.from to an absolute path, which may reach that
// folder by another name, through a link.
func (m pathMove) below(file string) (name string, ok bool) {
	if !filepath.IsAbs(file) {
		return "", false
	}
	if name, ok := ospath.Below(m.from, file); ok {
		return name, true
	}
	return ospath.Below(m.from, git.RealPath(file))
}

// relocate returns what must be written in newDir for a path that was written in
// oldDir. That is the same text wherever it leads to the right place.
func relocate(text, oldDir, newDir string, moves ...pathMove) string {
	place := startingAt(oldDir, text)
	for _, move := range moves {
		if name, ok := move.below(place); ok {
			place = filepath.Join(move.to, name)
			break
		}
	}
	if startingAt(newDir, text) == place {
		return text
	}
	return place
}

// endsPath has the characters that end a path within other text.
const endsPath = ":;,=\"'`()<>|&?\t\r\n"

// inText moves the paths in a text.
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

// startsPath reports whether a path can start after a text, as in "-I/usr" or
// "file:///usr". It cannot in "/mnt/usr".
func startsPath(before string) bool {
	word := before[strings.LastIndexAny(before, endsPath+" ")+1:]
	return strings.Trim(word, "/") == "" || word == "#!" || word[0] == '-' && !strings.Contains(word, "/")
}

// endsName reports whether a file's name ends before a text. A space that a word
// follows may be part of the name, as in "project copy".
func endsName(after string) bool {
	if rest, ok := strings.CutPrefix(after, " "); ok {
		next, _ := utf8.DecodeRuneInString(rest)
		return !unicode.IsLetter(next) && !unicode.IsDigit(next)
	}
	return after == "" || os.IsPathSeparator(after[0]) || strings.Contains(endsPath, after[:1])
}
