package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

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
	from, err := os.Stat(m.from)
	if err != nil {
		return "", false
	}
	for dir := filepath.Clean(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, from) {
			return ospath.Below(dir, file)
		}
	}
	return "", false
}

func absoluteFrom(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}

// relocate returns what must be written in newDir for a path that was written in
// oldDir. That is the same text wherever it leads to the right place.
func relocate(text, oldDir, newDir string, moves ...pathMove) string {
	place := absoluteFrom(oldDir, text)
	for _, move := range moves {
		if name, ok := move.below(place); ok {
			place = filepath.Join(move.to, name)
			break
		}
	}
	if absoluteFrom(newDir, text) == place {
		return text
	}
	return place
}

// endsPath has the characters that end a path within other text.
const endsPath = ":;,=\"'`()<>|&?\t\r\n"

// inText moves the paths in a text, but for those whose way from m.from is one that stays.
func (m pathMove) inText(text string, stays func(name string) bool) string {
	var moved strings.Builder
	for done := 0; ; {
		i := strings.Index(text[done:], m.from)
		if i < 0 {
			return moved.String() + text[done:]
		}
		start, end := done+i, done+i+len(m.from)
		rest := restOfPath(text[end:])
		isWhole := startsPath(text[:start]) && (rest == "" || os.IsPathSeparator(rest[0]))
		if isWhole && (stays == nil || !stays(filepath.ToSlash(filepath.Clean("."+rest)))) {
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

// restOfPath returns the start of a text that belongs to the path before it. A
// space does, if a word follows.
func restOfPath(after string) string {
	if end := strings.IndexAny(after, endsPath); end >= 0 {
		after = after[:end]
	}
	for i := range len(after) {
		if after[i] != ' ' {
			continue
		}
		if i+1 == len(after) || !unicode.IsLetter(rune(after[i+1])) && !unicode.IsDigit(rune(after[i+1])) {
			return after[:i]
		}
	}
	return after
}
