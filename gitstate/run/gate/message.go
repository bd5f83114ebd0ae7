package gate

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// laterTrailer is how an agent says that its step is meant to leave the checks red.
const laterTrailer = "GSD-Check-Later"

// CheckLater returns the reason that a commit's message gives for that, or "".
func CheckLater(message string) string {
	_, body, _ := strings.Cut(message, "\n")
	for line := range strings.Lines(body) {
		if name, why, _ := history.CutTrailer(strings.TrimRight(line, "\r\n")); strings.EqualFold(name, laterTrailer) {
			return strings.TrimSpace(why)
		}
	}
	return ""
}

var trailerLine = lazyregexp.New(`^([\w-]+: |\s)`)

// Message returns a commit's message with a landing's trailers, in place of any
// that it had. They join its other trailers, since git reads only the last paragraph.
func Message(message string, trailers []history.Trailer) string {
	subject, body, _ := strings.Cut(strings.TrimRight(message, " \t\r\n"), "\n")
	lines := slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool {
		name, _, _ := history.CutTrailer(line)
		return history.IsLandingTrailer(name)
	})
	text := strings.TrimRight(subject+"\n"+strings.Join(lines, "\n"), "\n") + "\n"
	if start := strings.LastIndex(text, "\n\n"); start < 0 || !isTrailers(text[start+2:]) {
		text += "\n"
	}
	for _, trailer := range trailers {
		text += trailer.Name + ": " + trailer.Value + "\n"
	}
	return text
}

func isTrailers(paragraph string) bool {
	return !slices.ContainsFunc(slices.Collect(strings.Lines(paragraph)), func(line string) bool { return !trailerLine().MatchString(line) })
}
