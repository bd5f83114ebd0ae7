package plan

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A box is a line such as "- [ ] T012 [P] Title" in a task list.
type box struct {
	// id is the box's own, or else made from its title. No other in its list has it.
	id, title string
	ownID     bool
	// mark is what is between the brackets.
	mark byte
	// line counts from 0, and section counts the headings above it.
	line, section, indent int
	optional, parallel    bool
}

func (b box) isDone() bool { return b.mark == 'x' || b.mark == 'X' }

func (b box) counts() bool { return b.isDone() || !b.optional }

// isChildOf goes by ids too, since Kiro often leaves 1.1 as far left as 1.
func (b box) isChildOf(parent box) bool {
	return b.section == parent.section && b.indent > parent.indent || parent.ownID && strings.HasPrefix(b.id, parent.id+".")
}

// A listText is what a task list says.
type listText struct {
	boxes []box
	// passedOver has the lines that look like boxes and are none.
	passedOver []int
	unreadable string
}

var (
	boxID = pattern(`^[*\x60\[]*(?:Task )?(?:(T\d+[a-z]?(?:\.\d+)*|[A-Z]+-\d{2,}[a-z]?|[A-Z]{1,3}\d{3}[a-z]?|\d+[a-z]?(?:\.\d+[a-z]?)+|0\d-\d\d)[.:)]?|(\d+[a-z]?)[.:)])` +
		`[*\x60\]]*:?(?:\s+|$)`)
	boxLabel  = pattern(`^(?:\[(P|US\d+)\]|\((P)\))\s+`)
	almostBox = pattern(`^(?:[\s>]|\x1b\[[\d;]*m)*(?:(?:[-*+]|\d+[.)]|#+)\s*)*\\?\[\s*(?:[xX]|[^\pL\pN\s\]]\pM?)?\s*\\?\](?:[^(\[:]|$)`)
)

func parseList(file []byte) listText {
	content, err := textfile.Decode(file)
	if err != nil {
		return listText{unreadable: err.Error()}
	}
	var text listText
	doc := markdown.Parse(content)
	commented, section := findTags(doc).commented, 0
	for i, line := range doc.Lines {
		if section < len(doc.Headings) && doc.Headings[section].Line == i {
			section++
		}
		if line.Literal || commented[i] || !strings.Contains(line.Text, "[") {
			continue
		}
		if b, ok := parseBox(line.Text); ok {
			b.line, b.section = i, section
			text.boxes = append(text.boxes, b)
		} else if almostBox().MatchString(line.Text) {
			text.passedOver = append(text.passedOver, i)
		}
	}
	makeIDsUnique(text.boxes)
	return text
}

// HasBoxes reports whether a file can be a task list.
func HasBoxes(file []byte) bool { return len(parseList(file).boxes) > 0 }

func parseBox(line string) (b box, ok bool) {
	at, text := cutBox(line, " xX-~")
	if at < 2 || !strings.ContainsAny(line[at-2:at-1], spaces) {
		return box{}, false
	}
	if hasPrefix(text, "* ", `\* `) {
		_, text, _ = strings.Cut(text, "*")
		b.optional = true
	}
	if strings.TrimSpace(text) == "" || !strings.ContainsAny(text[:1], spaces) {
		return box{}, false
	}
	margin := line[:len(line)-len(strings.TrimLeft(line, spaces))]
	b.mark, b.indent, text = line[at], len(margin)+3*strings.Count(margin, "\t"), b.cutLabels(strings.TrimSpace(text))
	if id := boxID().FindStringSubmatch(text); id != nil {
		b.id, b.ownID, text = id[1]+id[2], true, b.cutLabels(text[len(id[0]):])
	}
	if b.title = tidyTitle(strings.TrimLeft(text, "—– ")); !b.ownID {
		b.id = cmp.Or(slugOf(b.title), "task")
	}
	return b, true
}

// cutLabels drops the [P] and [US1] of Spec Kit, and the (P) of Kiro.
func (b *box) cutLabels(text string) string {
	for hasPrefix(text, "[", "(") {
		label := boxLabel().FindStringSubmatch(text)
		if label == nil {
			break
		}
		b.parallel, text = b.parallel || label[1]+label[2] == "P", text[len(label[0]):]
	}
	return text
}

// slugOf returns the first words of a text, as an id that a shell takes as it is.
func slugOf(text string) string {
	const maxWords, maxLetters = 5, 40
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	slug := []rune(strings.Join(words[:min(len(words), maxWords)], "-"))
	return strings.TrimSuffix(string(slug[:min(len(slug), maxLetters)]), "-")
}

// makeIDsUnique calls a second "run-tests" "run-tests-2".
func makeIDsUnique(boxes []box) {
	uses := make(map[string]int, len(boxes))
	for i, b := range boxes {
		for key := strings.ToLower(b.id); uses[strings.ToLower(boxes[i].id)] > 0; {
			uses[key]++
			boxes[i].id = b.id + "-" + strconv.Itoa(uses[key])
		}
		uses[strings.ToLower(boxes[i].id)]++
	}
}

// workOrder returns the open boxes in the order in which to do them: as they
// are written, but children before their parent. Waits marks such a parent.
func workOrder(boxes []box) (open []box, waits map[string]bool) {
	waits = map[string]bool{}
	var parents []box
	leave := func() {
		last := parents[len(parents)-1]
		parents = parents[:len(parents)-1]
		isOpen := last.counts() && !last.isDone()
		if isOpen {
			open = append(open, last)
		}
		if len(parents) > 0 && (isOpen || waits[last.id]) {
			waits[parents[len(parents)-1].id] = true
		}
	}
	for _, b := range boxes {
		for len(parents) > 0 && !b.isChildOf(parents[len(parents)-1]) {
			leave()
		}
		parents = append(parents, b)
	}
	for len(parents) > 0 {
		leave()
	}
	return open, waits
}
