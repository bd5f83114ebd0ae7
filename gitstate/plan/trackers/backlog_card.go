package trackers

import (
	"bytes"
	"io/fs"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A card is the frontmatter of a Backlog.md task. The boxes below that are its
// acceptance criteria.
type card struct {
	id, title, status, priority, ordinal, parent, person string
	needs                                                []string
	// line is that of the status, from 1, or 0 if there is none.
	line, needsLine int
	// unread says why the file cannot be read, and fault what is wrong at faultLine.
	unread, fault string
	faultLine     int
}

// fields are a card's in the order in which the cache keeps them, before its needs.
func (c *card) fields() ([]*string, []*int) {
	return []*string{&c.id, &c.title, &c.status, &c.priority, &c.ordinal, &c.parent, &c.person, &c.unread, &c.fault}, []*int{&c.line, &c.needsLine, &c.faultLine}
}

// readCard returns a task's frontmatter, from the cache if it can, since each commit needs
// them all.
func readCard(root fs.FS, cache *plan.Cache, file plan.File) (c card, err error) {
	encoded, err := cache.Memo(file.Key("card"), func() (string, error) {
		text, why, err := readText(root, file)
		read := parseCard(text)
		read.unread = why
		return read.encode(), err
	})
	if err != nil {
		return card{}, err
	}
	values := strings.Split(encoded, "\t")
	texts, numbers := c.fields()
	for _, text := range texts {
		*text, values = values[0], values[1:]
	}
	for _, number := range numbers {
		*number, _ = strconv.Atoi(values[0]) // encode wrote it
		values = values[1:]
	}
	c.needs = values
	return c, nil
}

func (c *card) encode() string {
	var values []string
	texts, numbers := c.fields()
	for _, text := range texts {
		values = append(values, *text)
	}
	for _, number := range numbers {
		values = append(values, strconv.Itoa(*number))
	}
	values = append(values, c.needs...)
	for i, value := range values {
		values[i] = strings.Join(strings.Fields(value), " ")
	}
	return strings.Join(values, "\t")
}

func parseCard(text []byte) card {
	doc := markdown.Parse(frontmatterOf(text))
	keys := doc.Frontmatter()
	c := card{
		id: keys.Value("id"), title: plan.TidyTitle(keys.Value("title")), status: keys.Value("status"), priority: keys.Value("priority"),
		ordinal: keys.Value("ordinal"), parent: keys.Value("parent_task_id"), needs: keys.List("dependencies"),
	}
	c.person = box.WhyPerson(c.title)
	if keys.Invalid != "" {
		// The tool puts quotes around an assignee such as @kim, which YAML would refuse.
		if quoted := markdown.ParseFrontmatter(bytes.ReplaceAll(text, []byte("@"), []byte("_"))); quoted.Invalid != "" {
			c.fault = "its frontmatter is not valid YAML (" + quoted.Invalid + "); correct it"
			c.faultLine = quoted.InvalidLine
		}
	}
	for _, key := range doc.Keys() {
		switch {
		case key.Name == "dependencies":
			c.needsLine = key.Line + 1
		case key.Name == "status" && c.line == 0:
			c.line = key.Line + 1
		case key.Name == "status" && key.Value != c.status:
			c.status += " or " + key.Value // as after a conflict, and no status that is known
		}
	}
	return c
}

// frontmatterOf returns a text without its body, which may be long.
func frontmatterOf(text []byte) []byte {
	rules, end := 0, 0
	for line := range bytes.Lines(text) {
		end += len(line)
		if string(bytes.TrimRight(line, " \t\r\n")) == "---" {
			rules++
		}
		if rules == 2 {
			break
		}
	}
	return text[:end]
}

var idAtStart = lazyregexp.New(`^[A-Za-z]+-\d+(?:\.\d+)*`)

// idInName returns the id that starts the name of a task's file, or "".
func idInName(name string) string { return idAtStart().FindString(name) }

// withCardStatus returns a task's file with the status that completes it.
func withCardStatus(file []byte, config backlogConfig) []byte {
	changed, err := textfile.Rewrite(file, func(text []byte) ([]byte, error) {
		doc := markdown.Parse(text)
		edit := doc.Edit()
		for _, key := range doc.Keys() {
			if key.Name == "status" && !key.Continued && config.stateOf(key.Value) != done {
				edit.Replace(key.Line, key.Line+1, key.With(config.done))
			}
		}
		return edit.Bytes(), nil
	})
	if err != nil {
		return file // what could not be saved as it was stays as it is
	}
	return changed
}
