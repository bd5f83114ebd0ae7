package board

import (
	"fmt"
	"slices"
	"strings"
)

// match finds the one item that a user's text names. It tries the whole description, then the same in any letter
// case, then a plan's id at the start, and then a part of the description.
func (p *page) match(text string) (entry, error) {
	lower := strings.ToLower(text)
	for _, fits := range []func(entry) bool{
		func(e entry) bool { return e.Description == text },
		func(e entry) bool { return strings.EqualFold(e.Description, text) },
		// Open items come first, since an earlier milestone's completed plan may have the same id.
		func(e entry) bool { return e.Status != Completed && startsWithID(e.Description, text) },
		func(e entry) bool { return startsWithID(e.Description, text) },
		func(e entry) bool { return containsPart(strings.ToLower(e.Description), lower) },
	} {
		switch found := withoutPastCopies(p.filter(fits)); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return entry{}, ambiguous(text, found)
		}
	}
	if bare, owner := cutTags(text); owner != "" && strings.TrimSpace(bare) != "" {
		return p.match(strings.TrimSpace(bare)) // the text was copied from the board with its "[IP:agent]"
	}
	return entry{}, p.notFound(text)
}

// containsPart is like strings.Contains, but never matches half a number: "step 10" does not
// contain "step 1".
func containsPart(whole, part string) bool {
	for from := 0; ; from++ {
		i := strings.Index(whole[from:], part)
		if i < 0 {
			return false
		}
		from += i
		if !insideNumber(whole, from) && !insideNumber(whole, from+len(part)) {
			return true
		}
	}
}

func insideNumber(text string, at int) bool {
	return at > 0 && startsWithDigit(text[at-1:]) && startsWithDigit(text[at:])
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

// withoutPastCopies drops each completed entry that has the same description as another entry.
// That happens when a person lists a recurring chore again.
func withoutPastCopies(entries []entry) []entry {
	seen := map[string]bool{}
	for _, e := range entries {
		seen[e.Description] = seen[e.Description] || e.Status != Completed
	}
	return slices.DeleteFunc(entries, func(e entry) bool {
		past := e.Status == Completed && seen[e.Description]
		seen[e.Description] = true
		return past
	})
}

func ambiguous(text string, found []entry) error {
	hint := "give more of the description"
	if found[0].Description == found[1].Description {
		hint = fmt.Sprintf("lines %d and %d of the board say the same; reword one of them", found[0].line+1, found[1].line+1)
	}
	return Refuse(Ambiguous, fmt.Sprintf("%s fits %d items", quoted(text), len(found)), hint).withCandidates(found)
}

// notFound returns the error for a text that names no item. It suggests the items with the most words in common
// with text, or if none shares a word, the items that are not completed.
func (p *page) notFound(text string) error {
	words := strings.Fields(strings.ToLower(text))
	nearest, most := p.filter(func(e entry) bool { return e.Status != Completed }), 0
	for _, e := range p.entries {
		shared := 0
		for word := range strings.FieldsSeq(strings.ToLower(e.Description)) {
			if slices.Contains(words, word) {
				shared++
			}
		}
		if shared > most {
			nearest, most = nil, shared
		}
		if shared == most && most > 0 {
			nearest = append(nearest, e)
		}
	}
	return Refuse(NotFound, "no item fits "+quoted(text), "list the items to see their descriptions, or add it").withCandidates(nearest)
}
