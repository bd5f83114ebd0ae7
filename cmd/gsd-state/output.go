package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// say writes a message to standard error. Control characters other than line breaks and tabs are replaced, since
// messages quote users' text.
func say(message string) {
	if strings.Contains(message, "\n") {
		dir, _ := os.Getwd() // a path in the message may include this directory, whose name may have a line break
		message = withVisibleNames(message, dir)
	}
	fmt.Fprintln(os.Stderr, programName+": "+printable(message))
}

func sayEach(messages []string) {
	for _, message := range messages {
		say(message)
	}
}

// sayError writes an error to standard error. A line break in the name of a file that failed is escaped.
func sayError(err error) {
	message := err.Error()
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		message = withVisibleNames(message, failed.Path)
	}
	say(message)
}

// withVisibleNames escapes the control characters in a path's folder and file names, wherever a message quotes
// them, so that a line break in a name cannot start a new line.
func withVisibleNames(message, path string) string {
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		message = strings.ReplaceAll(message, name, textfile.Visible(name))
	}
	return message
}

// printable replaces the control characters in a text, apart from line breaks and tabs.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && textfile.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printResult prints a command's result as JSON, or else has printText write it for people.
func printResult[T any](result T, asJSON bool, printText func(io.Writer, T)) error {
	if asJSON {
		return printJSON(result)
	}
	out := bufio.NewWriter(os.Stdout)
	printText(out, result)
	return out.Flush()
}

func printJSONLine[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// nearPath shortens a path that is below the working directory.
func nearPath(path string) string {
	here, _ := os.Getwd() // if either call fails, the path stays as it is
	near, _ := filepath.Rel(here, path)
	if filepath.IsLocal(near) {
		path = near
	}
	return printable(path)
}

// indented indents all lines of a user's text but the first, so that none of them can be
// mistaken for a line that gsd-state wrote.
func indented(text string, by int) string {
	return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", by))
}

// isSmartTerminal reports whether a file is a terminal that understands escape sequences.
func isSmartTerminal(file *os.File) bool { return os.Getenv("TERM") != "dumb" && isTerminal(file) }

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	return info.Mode()&os.ModeCharDevice != 0
}

// A style is a colour or weight of text, as the number in its ANSI escape sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// paint returns text in this colour or weight, unless standard output is no capable terminal or NO_COLOR is set.
func (s style) paint(text string) string {
	if text == "" || os.Getenv("NO_COLOR") != "" || !isSmartTerminal(os.Stdout) {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// progressBar draws done out of total for a terminal.
func progressBar(done, total, width int) string {
	filled := done * width / max(total, 1)
	return green.paint(strings.Repeat("█", filled)) + faint.paint(strings.Repeat("░", width-filled))
}
