package board

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A notebook is the parsed text of an agent's memory.
type notebook struct {
	doc      *markdown.Doc
	sections map[MemorySection]markdown.Heading
}

func parseNotebook(text []byte, agent string) notebook {
	doc := parseText(text, "# Agent Memory: "+agent+"\n\n## Scratchpad\n\n## Subtasks\n\n## Notes\n")
	n := notebook{doc, map[MemorySection]markdown.Heading{}}
	end := 0
	for _, heading := range doc.Headings {
		for _, section := range memorySections() {
			if _, seen := n.sections[section]; !seen && heading.Line >= end && hasTitle(heading, string(section)) {
				n.sections[section], end = heading, heading.End
			}
		}
	}
	return n
}

// body returns the lines of a section, without the blank ones around them.
func (n notebook) body(section MemorySection) (from, to int) {
	heading := n.sections[section]
	from, to = heading.Body, textEnd(n.doc, heading.Body, heading.End)
	for from < to && n.doc.Lines[from].Blank() {
		from++
	}
	return from, to
}

func (n notebook) text(section MemorySection) string {
	from, to := n.body(section)
	lines := n.doc.Text(from, to)
	for i, line := range lines {
		if indent, rest := cutIndent(line); !n.doc.Lines[from+i].Literal && strings.HasPrefix(rest, `\`) && mayShape(rest) {
			lines[i] = indent + rest[1:]
		}
	}
	return strings.Join(lines, "\n")
}

// apply returns the text of a memory after the change.
func (c MemoryEdit) apply(src []byte) ([]byte, error) {
	n := parseNotebook(src, c.Agent)
	if strings.ContainsRune(c.Text, 0) {
		return nil, refusal(InvalidInput, "the text has NUL bytes, as UTF-16 does", "pass it as UTF-8")
	}
	lines := trimmedLines(c.Text)
	if c.Append && len(lines) == 0 {
		return src, nil
	}
	want := strings.Join(lines, "\n")
	if old := n.text(c.Section); c.Append && old != "" {
		want = old + "\n" + want
	}
	// First try with as little escaping as possible. If the text does not read back the same,
	// escape its headings too.
	for _, escaped := range [][]string{escapeLines(lines, false), escapeLines(lines, true)} {
		edited := n.with(c.Section, escaped, c.Append)
		after := parseNotebook(edited, c.Agent)
		if after.text(c.Section) == want && !after.disturbs(n, c.Section) {
			return edited, nil
		}
	}
	return nil, refusal(InvalidInput, "the text would run into another section of the memory",
		"close the code fences in it, and in .hfs/agents/"+c.Agent+".md")
}

// disturbs reports whether anything but one section differs from before.
func (n notebook) disturbs(before notebook, changed MemorySection) bool {
	return slices.ContainsFunc(memorySections(), func(section MemorySection) bool {
		_, had := before.sections[section]
		_, has := n.sections[section]
		return had && !has || section != changed && n.text(section) != before.text(section)
	})
}

func (n notebook) with(section MemorySection, lines []string, appending bool) []byte {
	edit := n.doc.Edit()
	heading, found := n.sections[section]
	switch from, to := n.body(section); {
	case len(lines) == 0:
		edit.Replace(heading.Body, to)
	case !found:
		level := 2
		for _, other := range n.sections {
			level = min(level, other.Level)
		}
		title := strings.Repeat("#", level) + " " + string(section)
		insertBlock(n.doc, edit, textEnd(n.doc, 0, len(n.doc.Lines)), append([]string{title, ""}, lines...)...)
	case from == to:
		insertBlock(n.doc, edit, from, lines...)
	case appending:
		edit.Insert(to, lines...)
	default:
		edit.Replace(from, to, lines...)
	}
	return edit.Bytes()
}

func trimmedLines(text string) []string {
	var lines []string
	// A lone CR ends a line too, or enough of them would pass for the file's line ends.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	for line := range strings.Lines(text) {
		if lines != nil || strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// escapeLines puts a backslash before lines that could end the section or swallow the next
// one. An unclosed code fence is always escaped, and a heading only if headings is set. Lines
// inside a code block are left alone.
func escapeLines(lines []string, headings bool) []string {
	doc := markdown.Parse([]byte("\n" + strings.Join(lines, "\n") + "\n"))
	escaped := slices.Clone(lines)
	for i, line := range lines {
		indent, rest := cutIndent(line)
		if !doc.Lines[i+1].Literal && mayShape(rest) && (headings || strings.ContainsAny(rest[:1], "\\`~")) {
			escaped[i] = indent + `\` + rest
		}
	}
	return escaped
}

// mayShape reports whether a line could be a heading, a heading's underline or a code fence,
// if its leading backslashes were removed.
func mayShape(line string) bool {
	line = strings.TrimSpace(strings.TrimLeft(line, `\`))
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") ||
		line != "" && strings.Trim(line, "=-") == ""
}

func cutIndent(line string) (indent, rest string) {
	rest = strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest
}
