package markdownlist

import (
	"cmp"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

var (
	// statusDetail matches a line below a box that gives the task's status, such as "Status: blocked". It does not
	// match "cancelled: refund the card" or "Manual: open the page", which describe the work.
	statusDetail = lazyregexp.New(`(?i)^[^\pL]*(?:(?:status|note)[\s*_]*:|deferred|postponed|blocked|on hold)`)
	notBlocked   = lazyregexp.New(`(?i)blocked(?: by)?[\s*_:]+(?:none|nothing|no\W*$|n/a|-\W*$)`)
	blockedByBox = lazyregexp.New(`(?i)blocked by[\s*_:\x60]+(?:tasks? )?[A-Z-]{0,4}\d`)
)

// markPutOff makes the boxes below an "Optional" heading optional. It leaves a box to a person if the box, its
// heading or its parent has a label such as "(deferred)".
func markPutOff(list *checkbox.List) {
	var headings, byHeading string
	var optional bool
	for i := range list.Boxes {
		b := &list.Boxes[i]
		if b.Headings != headings {
			headings = b.Headings
			optional, byHeading = judgeHeadings(headings, titleOf(list))
		}
		b.Optional, b.Person = b.Optional || optional, cmp.Or(b.Person, whyPerson(b), byHeading)
		if b.Parent != checkbox.None {
			b.Person = cmp.Or(b.Person, list.Boxes[b.Parent].Person)
		}
	}
}

func whyPerson(b *checkbox.Box) string {
	texts, wraps := []string{b.Words}, true
	for _, detail := range b.Details {
		wraps = wraps && !startsItem(detail)
		if statusDetail().MatchString(detail) {
			texts = append(texts, strings.TrimLeft(detail, "-+*> "))
		} else if wraps {
			texts[0] += " " + detail
		}
	}
	for _, text := range texts {
		if checkbox.WhyPerson(text) == "" {
			continue
		}
		text = notBlocked().ReplaceAllString(text, "")
		if len(b.Needs) > 0 {
			text = blockedByBox().ReplaceAllString(text, "") // a dependency on another box needs no person
		}
		if why := checkbox.WhyPerson(text); why != "" {
			return why
		}
	}
	return ""
}

// startsItem reports whether a line below a box starts a new item, and is not the rest of
// a wrapped line.
func startsItem(detail string) bool {
	return strings.ContainsAny(detail[:min(len(detail), 1)], "-*+_>|`0123456789")
}

// titleOf returns the heading that all boxes are below, or "".
func titleOf(list *checkbox.List) string {
	first, _, _ := strings.Cut(list.Boxes[0].Headings, "\n")
	last, _, _ := strings.Cut(list.Boxes[len(list.Boxes)-1].Headings, "\n")
	if first != last {
		return ""
	}
	return first
}

// judgeHeadings returns what the headings above a box say: whether the box is optional, and why it needs a person.
// "Backlog" normally keeps a box from agents, but not when it is the whole list's title.
func judgeHeadings(headings, title string) (optional bool, person string) {
	for heading := range strings.SplitSeq(headings, "\n") {
		switch isOptional, word := checkbox.HeadingSays(heading); {
		case isOptional:
			optional = true
		case word == "backlog" && heading == title:
		case word != "":
			person = "its heading says " + word
		}
	}
	return optional, person
}
