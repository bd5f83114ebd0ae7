package testenv

import (
	"os"
	"strings"
	"testing"
)

// Example returns the first code block below a heading of a markdown file, so
// that a test runs what the reader is told to.
func Example(tb testing.TB, file, heading string) string {
	tb.Helper()
	content, err := os.ReadFile(file)
	_, rest, _ := strings.Cut(strings.ReplaceAll(string(content), "\r\n", "\n"), "# "+heading+"\n")
	_, rest, _ = strings.Cut(rest, "\n```")
	_, rest, _ = strings.Cut(rest, "\n")
	example, _, closed := strings.Cut(rest, "```")
	if !closed {
		tb.Fatalf("%s has no example below %q (%v)", file, heading, err)
	}
	return example
}
