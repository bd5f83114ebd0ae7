package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A MemorySection is one of the three headings in an agent's memory file.
type MemorySection string

// The sections of an agent's memory.
const (
	Scratchpad MemorySection = "Scratchpad"
	Subtasks   MemorySection = "Subtasks"
	Notes      MemorySection = "Notes"
)

func memorySections() []MemorySection { return []MemorySection{Scratchpad, Subtasks, Notes} }

// ParseMemorySection reads a section's name in any letter case.
func ParseMemorySection(name string) (MemorySection, error) {
	for _, section := range memorySections() {
		if strings.EqualFold(name, string(section)) {
			return section, nil
		}
	}
	return "", Refuse(InvalidInput, fmt.Sprintf("%.120q is not a section of the memory", name), "use scratchpad, subtasks or notes")
}

// A Memory is what an agent has written down for itself.
type Memory struct {
	Agent      string `json:"agent_id"`
	Scratchpad string `json:"scratchpad"`
	Subtasks   string `json:"subtasks"`
	Notes      string `json:"notes"`
}

// Text returns the text of a section.
func (m Memory) Text(section MemorySection) string {
	return map[MemorySection]string{Scratchpad: m.Scratchpad, Subtasks: m.Subtasks, Notes: m.Notes}[section]
}

// String returns all sections as markdown.
func (m Memory) String() string {
	var blocks []string
	for _, section := range memorySections() {
		blocks = append(blocks, strings.TrimSpace("## "+string(section)+"\n\n"+m.Text(section)))
	}
	return strings.Join(blocks, "\n\n")
}

// ReadMemory returns an agent's memory, which is empty until its first write.
// It never waits for a writer.
func ReadMemory(repo *git.Repo, agent string) (Memory, error) {
	if err := CheckAgent(agent); err != nil {
		return Memory{}, err
	}
	f := memoryFile(repo, agent)
	src, err := f.read()
	if err != nil {
		return Memory{}, err
	}
	// The text is read with textfile.Rewrite, because textfile.Decode would replace the agent's
	// no-break spaces.
	var n memoryPage
	_, err = textfile.Rewrite(src, func(text []byte) ([]byte, error) {
		n = parseMemory(text, agent)
		return text, nil
	})
	if err != nil {
		return Memory{}, withName(f, err)
	}
	return Memory{agent, n.text(Scratchpad), n.text(Subtasks), n.text(Notes)}, nil
}

// A MemoryEdit replaces a section of an agent's memory, or adds lines to it.
type MemoryEdit struct {
	Agent   string
	Section MemorySection
	Text    string
	Append  bool
}

// WriteMemory makes a change to an agent's memory.
func WriteMemory(repo *git.Repo, edit MemoryEdit) error {
	if err := CheckAgent(edit.Agent); err != nil {
		return err
	}
	f := memoryFile(repo, edit.Agent)
	if err := checkSize(f, []byte(edit.Text)); err != nil {
		return err
	}
	return f.update(func(old []byte) ([]byte, string, error) {
		edited, err := textfile.Rewrite(old, edit.apply)
		return edited, "", withName(f, err)
	})
}

// A memoryPage is the parsed text of an agent's memory.
type memoryPage struct {
	doc      *markdown.Doc
	sections map[MemorySection]markdown.Heading
}

func parseMemory(text []byte, agent string) memoryPage {
	doc := parseText(text, "# Agent Memory: "+agent+"\n\n## Scratchpad\n\n## Subtasks\n\n## Notes\n")
	n := memoryPage{doc, map[MemorySection]markdown.Heading{}}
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

// body returns the range of a section's lines, without the blank lines at either end.
func (n memoryPage) body(section MemorySection) (from, to int) {
	heading := n.sections[section]
	from, to = heading.Body, textEnd(n.doc, heading.Body, heading.End)
	for from < to && n.doc.Lines[from].Blank() {
		from++
	}
	return from, to
}

// text returns a section's text as the agent gave it, without the backslashes that were added to store it.
func (n memoryPage) text(section MemorySection) string {
	from, to := n.body(section)
	lines := n.doc.Text(from, to)
	for i, line := range lines {
		if indent, rest := cutIndent(line); !n.doc.Lines[from+i].Literal && strings.HasPrefix(rest, `\`) && looksLikeMarkup(rest) {
			lines[i] = indent + rest[1:]
		}
	}
	return strings.Join(lines, "\n")
}

// apply returns the memory file src with the section replaced or added to.
func (c MemoryEdit) apply(src []byte) ([]byte, error) {
	n := parseMemory(src, c.Agent)
	if strings.ContainsRune(c.Text, 0) {
		return nil, Refuse(InvalidInput, "the text has NUL bytes, as UTF-16 does", "pass it as UTF-8")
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
		after := parseMemory(edited, c.Agent)
		if after.text(c.Section) == want && !after.changesOthers(n, c.Section) {
			return edited, nil
		}
	}
	return nil, Refuse(InvalidInput, "the text would run into another section of the memory",
		"close the code fences in it, and in .hfs/agents/"+c.Agent+".md")
}

// changesOthers reports whether editing one section of an agent's memory has altered another, or lost a heading.
func (n memoryPage) changesOthers(before memoryPage, changed MemorySection) bool {
	return slices.ContainsFunc(memorySections(), func(section MemorySection) bool {
		_, had := before.sections[section]
		_, has := n.sections[section]
		return had && !has || section != changed && n.text(section) != before.text(section)
	})
}

// with returns the text of the memory with lines in place of a section's text, or after it. A
// missing section is added at the end.
func (n memoryPage) with(section MemorySection, lines []string, appending bool) []byte {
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

// trimmedLines splits text into lines, and drops the blank lines at either end.
func trimmedLines(text string) []string {
	var lines []string
	// Turn a lone CR into LF too, or a memory file with many of them would be taken for one whose lines end in CR.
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
		if !doc.Lines[i+1].Literal && looksLikeMarkup(rest) && (headings || strings.ContainsAny(rest[:1], "\\`~")) {
			escaped[i] = indent + `\` + rest
		}
	}
	return escaped
}

// looksLikeMarkup reports whether a line could be a heading, a heading's underline or a code fence,
// if its leading backslashes were removed.
func looksLikeMarkup(line string) bool {
	line = strings.TrimSpace(strings.TrimLeft(line, `\`))
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") ||
		line != "" && strings.Trim(line, "=-") == ""
}

func cutIndent(line string) (indent, rest string) {
	rest = strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest
}
