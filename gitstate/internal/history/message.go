package history

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/markdown"
)

const (
	blanks = " \t"
	// gitDate is how "git merge --squash" writes an author date.
	gitDate = "Mon Jan 2 15:04:05 2006 -0700"
)

var (
	commitHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^commit [0-9a-f]{7,64}$`) })
	// squashSubject matches git's subject for a squash, and a forge's: "Title (#12)".
	squashSubject = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Squash|\([#!]\d+\)$`) })
)

// A message is one commit's message. That of a squash holds several.
type message struct {
	subject string
	// date is the author date, if a squash gives it.
	date     time.Time
	squashed bool
	// paragraphs are those that have trailers of ours, one in each element.
	paragraphs []Trailers
}

// splitMessage finds the messages in a commit's message, oldest first. There
// are three ways to squash them:
//
//	git merge --squash   "commit HASH", "Date: …", then the message, indented
//	a forge's button     "* " before each subject
//	git rebase -i        one after the other, with nothing between
func splitMessage(text string) []message {
	subject, body, _ := strings.Cut(text, "\n")
	subject = markdown.OneLine(subject)
	paragraphs := splitParagraphs(body)
	isSquash := squashSubject().MatchString(subject) || hasBulletAfterTrailers(paragraphs)

	messages := []message{{subject: subject}}
	newestFirst, awaitsSubject := false, false
	// inner is where the messages of a squash that a forge has squashed again begin.
	inner := 0
	for _, lines := range paragraphs {
		current := &messages[len(messages)-1]
		first := markdown.OneLine(lines[0])
		bullet, isBullet := cutBullet(lines)
		switch {
		case commitHeader().MatchString(first) && (isSquash || !dateIn(lines).IsZero()):
			if !newestFirst && len(messages) > 1 {
				inner = len(messages)
			}
			messages = append(messages, message{date: dateIn(lines), squashed: true})
			newestFirst, awaitsSubject, isSquash = true, true, true
			continue
		case awaitsSubject:
			current.subject, awaitsSubject = first, false
			lines = lines[1:]
		case newestFirst && inner > 0 && isBullet:
			slices.Reverse(messages[inner:])
			messages, newestFirst = append(messages, message{subject: bullet, squashed: true}), false
		case newestFirst && indentOf(lines[0]) == 0:
			// Text at the margin is the squash's own, wherever it stands.
			messages[0].read(lines, false)
			continue
		case newestFirst:
			// Git marks where each message starts, so nothing else does.
		case isBullet && (isSquash || hasScope(bullet)):
			messages = append(messages, message{subject: bullet, squashed: true})
		case len(lines) == 1 && len(current.paragraphs) > 0 && (hasScope(first) || strings.HasPrefix(first, RecordSubject)):
			current.squashed = true
			messages = append(messages, message{subject: first, squashed: true})
		}
		messages[len(messages)-1].read(lines, isSquash)
	}
	if newestFirst {
		slices.Reverse(messages[inner:])
	}
	return messages
}

// read takes the trailers of a paragraph. Outside a squash, indented text is
// an example or a quotation.
func (m *message) read(lines []string, inSquash bool) {
	var trailers Trailers
	for i, line := range lines {
		if !isTrailer(line) || indentOf(line) > 0 && !inSquash && !m.squashed {
			continue
		}
		// As in git, a line that is indented further continues the trailer.
		end := i + 1
		for end < len(lines) && indentOf(lines[end]) > indentOf(line) && !isTrailer(lines[end]) {
			end++
		}
		parts := make([]string, 0, end-i)
		for _, part := range lines[i:end] {
			parts = append(parts, strings.TrimSpace(part))
		}
		trailer, _ := parseTrailer(strings.Join(parts, " "))
		trailers = append(trailers, trailer)
	}
	if len(trailers) > 0 {
		m.paragraphs = append(m.paragraphs, trailers)
	}
}

func splitParagraphs(text string) (paragraphs [][]string) {
	var lines []string
	for line := range strings.SplitSeq(text+"\n", "\n") {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		} else if len(lines) > 0 {
			paragraphs, lines = append(paragraphs, lines), nil
		}
	}
	return paragraphs
}

// cutBullet returns the subject in a paragraph such as "* subject". A list of
// several items is none.
func cutBullet(lines []string) (subject string, ok bool) {
	subject, ok = strings.CutPrefix(lines[0], "* ")
	return markdown.OneLine(subject), ok && (len(lines) == 1 || isTrailer(lines[1]))
}

// hasBulletAfterTrailers tells a forge's squash from a message with a list,
// whose trailers come last.
func hasBulletAfterTrailers(paragraphs [][]string) bool {
	first := slices.IndexFunc(paragraphs, func(lines []string) bool { return slices.ContainsFunc(lines, isTrailer) })
	return first >= 0 && slices.ContainsFunc(paragraphs[first+1:], func(lines []string) bool {
		_, ok := cutBullet(lines)
		return ok
	})
}

func dateIn(header []string) time.Time {
	for _, line := range header {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "Date:"); ok {
			date, _ := time.Parse(gitDate, strings.TrimSpace(text)) // if it is edited, the squash's own date serves
			return date
		}
	}
	return time.Time{}
}

func isTrailer(line string) bool {
	_, ok := parseTrailer(line)
	return ok
}

func hasScope(subject string) bool {
	_, _, ok := cutScope(subject)
	return ok
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, blanks)) }
