package markdown

import "strings"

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
