package markdown

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxCells is the most pieces that a table's row, or a list such as [a, b], is split into. The
// last piece holds the rest of the line.
const maxCells = 1000

// minColumn is the width of the narrowest column that a formatter makes.
const minColumn = 3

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

// Realigned pads the rows of an edited table so that its columns line up, if they did before the edit.
func Realigned(old, edited []string) []string {
	rows := slices.Clone(edited)
	if len(old) < 2 || !IsRule(Cells(old[1])) {
		return rows
	}
	for column, rule := range Cells(old[1]) {
		widths, isPadded := widthsIn(old, column)
		if !isPadded {
			return edited
		}
		for i := range rows {
			was, text := Cells(old[i])[column], Cells(edited[i])[column]
			widths[i] += utf8.RuneCountInString(text) - utf8.RuneCountInString(was)
			if isASCII(text) {
				widths[i] = len(text)
			}
		}
		widths[1] = minColumn
		widest := slices.Max(widths)
		for i, row := range rows {
			text := padded(Cells(row)[column], widest-widths[i], rule)
			if i == 1 {
				text = rule[:1] + strings.Repeat("-", widest-2) + rule[len(rule)-1:]
			}
			bars := cellBars(row)
			rows[i] = row[:bars[column]+1] + " " + text + " " + row[bars[column+1]:]
		}
	}
	return rows
}

// widthsIn returns the display width of each text in a column, and whether the column is
// padded to its widest text. The widths are worked out from the padding, so they are right for
// wide characters too.
func widthsIn(rows []string, column int) (widths []int, isPadded bool) {
	rule := Cells(rows[1])[column]
	for _, row := range rows {
		bars := cellBars(row)
		if len(bars) != len(Cells(rows[1]))+1 || len(Cells(row)) != len(bars)-1 {
			return nil, false
		}
		cell := row[bars[column]+1 : bars[column+1]]
		text := strings.TrimSpace(cell)
		spaces := len(cell) - len(text) - 2
		if spaces < 0 || cell != " "+padded(text, spaces, rule)+" " || isASCII(text) && len(text)+spaces != len(rule) {
			return nil, false
		}
		widths = append(widths, len(rule)-spaces)
	}
	widths[1] = minColumn
	return widths, slices.Max(widths) == len(rule)
}

func isASCII(text string) bool { return len(text) == utf8.RuneCountInString(text) }

// padded pads a cell's text with spaces, aligned as the column's "---", "--:" or ":-:" says.
func padded(text string, spaces int, rule string) string {
	before := 0
	if strings.HasSuffix(rule, ":") {
		before = spaces
		if strings.HasPrefix(rule, ":") {
			before = spaces / 2
		}
	}
	return strings.Repeat(" ", before) + text + strings.Repeat(" ", spaces-before)
}
