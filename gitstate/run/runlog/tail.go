package runlog

import (
	"io"
	"os"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Tail returns the last lines of a log, without its colours.
func Tail(log string) (string, error) {
	const mostBytes, mostLines = 4 << 10, 20
	file, err := os.Open(log)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	end, err := io.ReadAll(io.NewSectionReader(file, max(info.Size()-mostBytes, 0), mostBytes))
	if err != nil {
		return "", err
	}
	text := textfile.WithoutColours(strings.ReplaceAll(strings.ToValidUTF8(string(end), ""), "\r\n", "\n"))
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(len(lines)-mostLines, 0):], "\n"), nil
}
