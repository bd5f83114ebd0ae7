package markdown

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// maxCells bounds the cells of a row, and the items of a list on one line. The last holds the rest.
const maxCells = 1000

// Cells splits a table row at its unescaped bars and trims the cells. It
// returns nil for a line that does not start with a bar.
func Cells(line string) []string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "|") {
		return nil
	}
	bars := cellBars(line)
	if bars[len(bars)-1] != len(line)-1 {
		bars = append(bars, len(line))
	}
	cells := make([]string, 0, len(bars)-1)
	for i := 1; i < len(bars); i++ {
		cells = append(cells, strings.TrimSpace(line[bars[i-1]+1:bars[i]]))
	}
	return cells
}

// IsRule reports whether cells are the row of dashes below a table's header.
func IsRule(cells []string) bool {
	for _, cell := range cells {
		if !strings.Contains(cell, "-") || strings.Trim(cell, "-:") != "" {
			return false
		}
	}
	return len(cells) > 0
}

func cellBars(line string) []int {
	bars := make([]int, 0, 6)
	for i := 0; i < len(line) && len(bars) < maxCells; i++ {
		if line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			bars = append(bars, i)
		}
	}
	return bars
}

// WithCell returns a row with another text in one cell, counted from 0. The cell
// keeps its width if the text fits.
func WithCell(line string, column int, text string) string {
	bars := cellBars(line)
	if column+1 >= len(bars) {
		return line
	}
	from, to := bars[column]+1, bars[column+1]
	if strings.TrimSpace(line[from:to]) == text {
		return line
	}
	width := 0
	if strings.HasSuffix(line[:to], "  ") {
		width = utf8.RuneCountInString(line[from:to]) - 2
	}
	return line[:from] + fmt.Sprintf(" %-*s ", width, text) + line[to:]
}
