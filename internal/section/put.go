package section

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// An Edit says how to change a section or a range of lines.
type Edit struct {
	// Text replaces the section or lines. Nil removes them.
	Text []byte
	// Append adds Text at the end, instead of replacing. In a section it goes before any final blank lines.
	Append bool
	// Create adds the section if it is missing, and the file too.
	Create bool
}

// An Outcome lists the headings that an edit added or removed, so that the user can spot a mistake.
type Outcome struct {
	// Created is the heading that was added, if one was.
	Created string
	// Removed are the titles of the subsections that are gone.
	Removed []string
}

// Put edits the file atomically, while it holds the file's lock.
func (p Part) Put(e Edit) (outcome Outcome, err error) {
	file, err := confine.Named(p.Path)
	if err != nil {
		return Outcome{}, err
	}
	queue := git.FileQueue(file)
	if filepath.Base(p.Path) == "STATE.md" {
		// The hooks and gsd-tools take STATE.md.lock before they write STATE.md, so we must too.
		release, err := queue.HoldPIDFile(p.Path + lockedfile.PIDSuffix)
		if err != nil {
			return Outcome{}, err
		}
		defer release()
	}
	err = queue.Transform(file, MaxSize, func(src []byte) (edited []byte, err error) {
		if src == nil && e.Create {
			src = []byte{}
		}
		if err := Check(p.Path, src); err != nil {
			return nil, err
		}
		edited, outcome, err = p.apply(e, src)
		return edited, err
	})
	return outcome, err
}

func (p Part) apply(e Edit, src []byte) (_ []byte, outcome Outcome, _ error) {
	sections := p.outline(src)
	if e.Create && !p.exists(sections, e.Text) {
		return p.create(src, sections, e.Text)
	}
	target, err := p.find(src, sections)
	if err != nil {
		return nil, outcome, err
	}
	if p.First == 0 && !e.Append {
		outcome.Removed = removedTitles(sections, target, e.Text)
	}
	switch {
	case p.First > 0 && e.Append:
		target = emptyAt(target.End)
	case p.First > 0 || e.Text == nil:
		return target.Splice(src, e.Text), outcome, nil
	case e.Append:
		target = emptyAt(textEnd(src, target))
	case target.End < len(src) && !endsInBlankLine(e.Text):
		target.End = textEnd(src, target) // the blank line before the next heading stays
	}
	edited, err := p.put(src, target, e.Text)
	return edited, outcome, err
}

func (p Part) put(src []byte, target markdown.Section, text []byte) ([]byte, error) {
	edited, err := target.Put(src, text)
	if err != nil {
		return nil, p.errorf("%w", err)
	}
	return edited, nil
}

// emptyAt returns an empty section at an offset. Putting text in it inserts the text there.
func emptyAt(offset int) markdown.Section {
	return markdown.Section{Span: markdown.Span{Start: offset, End: offset}, Body: offset}
}

// textEnd returns where the blank lines at a section's end begin.
func textEnd(src []byte, s markdown.Section) int {
	end := len(bytes.TrimRight(src[:s.End], " \t\r\n"))
	rest := bytes.TrimLeft(src[end:s.End], " \t")
	rest = bytes.TrimPrefix(bytes.TrimPrefix(rest, []byte("\r")), []byte("\n"))
	return max(s.End-len(rest), s.Body)
}

func endsInBlankLine(text []byte) bool {
	whole := markdown.Section{Span: markdown.Span{End: len(text)}}
	return textEnd(text, whole) < len(text)
}

// removedTitles returns the titles of target's subsections that are missing from its new text.
func removedTitles(sections []markdown.Section, target markdown.Section, text []byte) (titles []string) {
	kept := map[string]int{}
	for _, s := range markdown.Outline(text) {
		kept[s.Title]++
	}
	for _, s := range sections {
		if s.Start <= target.Start || s.Start >= target.End {
			continue
		}
		if kept[s.Title] == 0 {
			titles = append(titles, markdown.OneLine(s.Title))
		} else {
			kept[s.Title]--
		}
	}
	return titles
}

// splitName parses a heading as the user names it, such as "Parent > ### Title". The level is the number of
// hashes.
func splitName(name string) (parent string, level int, title string) {
	if at := strings.LastIndex(name, " > "); at >= 0 {
		parent, name = name[:at], name[at+len(" > "):]
	}
	name = markdown.OneLine(name)
	title = strings.TrimLeft(name, "#")
	if !strings.HasPrefix(title, " ") && title != "" {
		return parent, 0, name // in "#12 is closed", the hash is part of the title
	}
	return parent, len(name) - len(title), strings.TrimSpace(title)
}

// ownHeading returns the heading that text starts with, if it matches title, so that no second heading is added.
func ownHeading(text []byte, title string) (markdown.Section, bool) {
	own := markdown.FindSections(markdown.Outline(text), title)
	if len(own) == 0 || len(bytes.Trim(text[:own[0].Start], "\uFEFF \t\r\n")) > 0 {
		return markdown.Section{}, false
	}
	return own[0], true
}

// exists reports whether the file has the heading. The whole title must match, so that
// creating "Rule" never replaces "Rule of law".
func (p Part) exists(sections []markdown.Section, text []byte) bool {
	_, _, title := splitName(p.Heading)
	own, hasOwn := ownHeading(text, title)
	for _, s := range markdown.FindSections(sections, p.Heading) {
		found := markdown.OneLine(strings.Trim(s.Title, "*_`"))
		if strings.EqualFold(found, title) || strings.EqualFold(s.Title, p.Heading) || hasOwn && strings.EqualFold(s.Title, own.Title) {
			return true
		}
	}
	return false
}

// create adds a section at the end of its parent, or else of the file.
func (p Part) create(src []byte, sections []markdown.Section, text []byte) (_ []byte, outcome Outcome, err error) {
	parentName, level, title := splitName(p.Heading)
	parent := markdown.Section{Span: markdown.Span{End: len(src)}}
	if parentName != "" {
		if parent, err = (Part{Path: p.Path, Heading: parentName}).find(src, sections); err != nil {
			return nil, outcome, err
		}
	}
	own, hasOwn := ownHeading(text, title)
	level = cmp.Or(own.Level, level, max(parent.Level+1, 2))
	if title == "" || level <= parent.Level || level > 6 {
		return nil, outcome, errors.New("cannot create that heading; give it a title, and up to six hashes, more than its parent has")
	}
	outcome.Created = strings.Repeat("#", level) + " " + cmp.Or(own.Title, title)

	at := textEnd(src, parent)
	block := strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n")
	block = strings.Trim(block, "\n") + "\n"
	if !hasOwn {
		block = outcome.Created + "\n\n" + block
	}
	if at > 0 {
		block = "\n" + block
	}
	if at == parent.End && at < len(src) {
		block += "\n"
	}
	edited, err := p.put(src, emptyAt(at), []byte(block))
	if err != nil {
		return nil, outcome, err
	}
	if len(markdown.Outline(edited)) <= len(sections) {
		return nil, outcome, p.errorf("a code fence that is never closed would hide the new heading; close it")
	}
	return edited, outcome, nil
}
