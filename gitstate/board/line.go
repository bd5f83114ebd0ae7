package board

import (
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/markdown"
)

// An entry is an item together with the parts of its line, so that a change can keep the
// line's formatting.
type entry struct {
	Item
	line int // -1 if the entry is not on the board yet
	row  int // the line of the item's row under "Agent Registry", or 0

	bullet string // the text before the checkbox, with any indentation
	box    string // the text between the checkbox's brackets
	text   string // the text after the checkbox, without "[IP:agent]"
}

// newEntry returns an entry that is not on the board yet.
func newEntry(description string) entry {
	return entry{Item: Item{Description: description}, line: -1, bullet: "- ", box: " ", text: " " + escape(description)}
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

// A claimTag is a text such as "[IP:agent-1]", in any letter case, with its offsets in a line.
type claimTag struct {
	start, end int
	agent      string
}

// tagOpenings escapes each "[IP:" in a text, so that it is not read as an agent's claim.
var tagOpenings = strings.NewReplacer("[IP:", "&#91;IP:", "[Ip:", "&#91;Ip:", "[iP:", "&#91;iP:", "[ip:", "&#91;ip:")

// findTags returns each "[IP:agent]" in text. The agent's name must be non-empty and have no bracket.
func findTags(text string) (tags []claimTag) {
	const opening = "[IP:"
	for start := range len(text) - len(opening) {
		if text[start] != '[' || !strings.EqualFold(text[start:start+len(opening)], opening) {
			continue
		}
		rest := text[start+len(opening):]
		length := strings.IndexAny(rest, "[]")
		if length < 0 || rest[length] != ']' {
			continue
		}
		if agent := markdown.OneLine(rest[:length]); agent != "" {
			tags = append(tags, claimTag{start, start + len(opening) + length + 1, agent})
		}
	}
	return tags
}

// cutTags removes each "[IP:agent]" from text, and returns the first agent.
func cutTags(text string) (rest, owner string) {
	tags := findTags(text)
	if len(tags) == 0 {
		return text, ""
	}
	var kept strings.Builder
	from := 0
	for _, tag := range tags {
		before, after := text[from:tag.start], text[tag.end:]
		if after == "" || after[0] == ' ' || after[0] == '\t' {
			before = strings.TrimSuffix(before, " ")
		}
		kept.WriteString(before)
		from = tag.end
	}
	rest = kept.String() + text[from:]
	if len(findTags(rest)) > 0 {
		rest = tagOpenings.Replace(rest) // the text around a tag has joined to form another, as in "[IP:[IP:a]b]"
	}
	return rest, tags[0].agent
}

// escape keeps a description from being read as another item, a claim such as "[IP:a]", a table cell or HTML.
// markdown.Unescape reverses it.
func escape(description string) string { return tagOpenings.Replace(markdown.Escape(description)) }

// lineFor returns e's line, with the checkbox and "[IP:agent]" tag changed to show item's status.
func (e entry) lineFor(item Item) string {
	box, text := e.box, e.text
	if item.Status == Completed {
		box = "x"
	} else if e.Status == Completed {
		box = " "
	}
	if strings.HasPrefix(text, "(") || strings.HasPrefix(text, "[") {
		text = " " + text // Markdown would read "[x](…)" or "[x][…]" as a link
	}
	if item.Status == InProgress {
		words := strings.TrimRightFunc(text, unicode.IsSpace)
		text = words + " [IP:" + item.ClaimedBy + "]" + text[len(words):]
	}
	return e.bullet + "[" + box + "]" + text
}
