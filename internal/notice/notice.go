// Package notice has the progress messages, hints and warnings that a command prints, and
// helpers for wording them.
package notice

// A Level says how much a notice matters.
type Level int

// The levels of a notice, from least to most important.
const (
	Progress Level = iota
	Hint
	Warning
	Failure
)

// A Notice is a message with its level.
type Notice struct {
	Level Level
	Text  string
}

// Tell returns a progress message.
func Tell(text string) Notice { return Notice{Progress, text} }

// Advise returns a hint.
func Advise(text string) Notice { return Notice{Hint, text} }

// Warn returns a warning.
func Warn(text string) Notice { return Notice{Warning, text} }

// String labels hints and warnings as git does.
func (n Notice) String() string {
	switch n.Level {
	case Hint:
		return "hint: " + n.Text
	case Warning:
		return "warning: " + n.Text
	}
	return n.Text
}
