package board

import (
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/markdown"
)

const tagOpening = "[IP:"

// An entry is an item together with the parts of its line, so that a change can keep the
// line's formatting.
type entry struct {
	Item
	line int
	row  int // its line in the registry, or 0

	bullet string // all before the box
	box    string // what is between its brackets
	text   string // all after it, without the claim tag
}

// parseEntry reads "- [ ] Build auth [IP:agent-1]", with any bullet or indent.
func parseEntry(line string) (entry, bool) {
	bullet, rest, _ := strings.Cut(line, "[")
	box, rest, closed := strings.Cut(rest, "]")
	mark := strings.TrimSpace(box)
	isLink := strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "[")
	if !closed || isLink || !isBullet(strings.TrimSpace(bullet)) || mark != "" && !strings.EqualFold(mark, "x") {
		return entry{}, false
	}
	text, owner := cutTags(rest)
	e := entry{Item: Item{Description: markdown.Unescape(text), Status: Available}, bullet: bullet, box: box, text: text}
	if mark != "" {
		e.Status = Completed
	} else if owner != "" {
		e.Status, e.ClaimedBy = InProgress, owner
	}
	return e, e.Description != ""
}

func isBullet(text string) bool {
	if afterNumber := strings.TrimLeft(text, "0123456789"); afterNumber != text {
		return afterNumber == "." || afterNumber == ")"
	}
	return text == "-" || text == "*" || text == "+"
}

// cutTags takes the claim tags out of text, and returns the first one's agent.
func cutTags(text string) (rest, owner string) {
	var kept strings.Builder
	for {
		start, end, agent := findTag(text)
		if agent == "" {
			if owner == "" {
				return text, ""
			}
			rest = kept.String() + text
			if _, _, spliced := findTag(rest); spliced != "" {
				rest = defuse(rest)
			}
			return rest, owner
		}
		if owner == "" {
			owner = agent
		}
		before, after := text[:start], text[end:]
		if after == "" || after[0] == ' ' || after[0] == '\t' {
			before = strings.TrimSuffix(before, " ")
		}
		kept.WriteString(before)
		text = after
	}
}

func findTag(text string) (start, end int, agent string) {
	start = -1
	for i := range len(text) {
		switch {
		case opensTag(text[i:]):
			start = i
		case text[i] == ']' && start >= 0:
			agent = markdown.OneLine(text[start+len(tagOpening) : i])
			if agent != "" {
				return start, i + 1, agent
			}
			start = -1
		case text[i] == '[':
			start = -1
		}
	}
	return 0, 0, ""
}

func opensTag(text string) bool {
	return len(text) >= len(tagOpening) && text[0] == '[' && strings.EqualFold(text[:len(tagOpening)], tagOpening)
}

// inert escapes a description, so that it cannot be read as another item, a claim tag, a table
// cell or HTML. markdown.Unescape reverses it.
func inert(description string) string { return defuse(markdown.Escape(description)) }

// defuse escapes whatever looks like the start of a claim tag.
func defuse(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if opensTag(text[i:]) {
			out.WriteString("&#91;")
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

// newEntry returns an entry that is not on the page yet.
func newEntry(description string) entry {
	return entry{Item: Item{Description: description}, line: -1, bullet: "- ", box: " ", text: " " + inert(description)}
}

// lineFor returns the entry's line once its item has become item.
func (e entry) lineFor(item Item) string {
	box, text := e.box, e.text
	if item.Status == Completed {
		box = "x"
	} else if e.Status == Completed {
		box = " "
	}
	if strings.HasPrefix(text, "(") || strings.HasPrefix(text, "[") {
		text = " " + text // without a space, the box and this text would form a link
	}
	if item.Status == InProgress {
		words := strings.TrimRightFunc(text, unicode.IsSpace)
		text = words + " " + tagOpening + item.ClaimedBy + "]" + text[len(words):]
	}
	return e.bullet + "[" + box + "]" + text
}
