package box

import "strings"

// Text returns all that a list's text says of a box: its line, and what belongs
// to that as an item of a Markdown list.
func Text(text []byte, b Box) string {
	if b.Section != "" {
		return b.Section
	}
	lines := strings.Split(string(text), "\n")
	if b.Line >= len(lines) {
		return b.Title
	}
	first := lines[b.Line]
	end := b.Line + 1
	for i := end; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if line == "" {
			continue
		}
		_, _, isBox := parseLine(lines[i])
		isWrapped := i == end && !isBox && !strings.ContainsAny(line[:1], "#-*+|<")
		if indentOf(lines[i]) <= indentOf(first) && !isWrapped {
			break
		}
		end = i + 1
	}
	return strings.Join(lines[b.Line:end], "\n")
}
