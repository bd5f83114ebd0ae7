package history

import (
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	blanks = " \t"
	bullet = "* "
	// gitDate is how "git merge --squash" writes an author date.
	gitDate = "Mon Jan 2 15:04:05 2006 -0700"
)

var (
	commitHeader = lazyregexp.New(`^commit [0-9a-f]{7,64}$`)
	// squashSubject matches git's subject for a squash, and a forge's: "Title (#12)".
	squashSubject = lazyregexp.New(`^Squash|\([\w./-]*[#!]\d+\)$`)
	// gitLabMark matches how GitLab names a merge request below the subject.
	gitLabMark = lazyregexp.New(`(?m)^See merge request \S*!\d+\s*$|^\S+/-/merge_requests/\d+\s*$`)
	// gitHubMark matches what GitHub and Gitea add to a squash by default.
	gitHubMark = lazyregexp.New(`(?m)\A.*\(#\d+\)|^Reviewed-on: \S+/pulls/\d+|^-{9}\s*$`)
)

// A part is what one commit wrote of a message. Most messages have one part, and the message of a
// squash has a part for each squashed commit.
type part struct {
	subject string
	// date is the commit's author date, if the squash's message gives that.
	date     time.Time
	squashed bool
	// bulleted is set if a forge's squash lists the part, with "* " before its subject.
	bulleted bool
	// paragraphs has the declaring trailers of each paragraph that has any. They are not merged
	// yet, so each Declaration holds one trailer.
	paragraphs []Trailers
	// landed are the steps in its GSD-Landed and GSD-Carried trailers, and remarks are its other
	// GSD- trailers.
	landed  []string
	remarks []Trailer
}

// partsOf divides a message into the messages of the commits that it squashes, oldest first.
// There are three ways to squash:
//
//	git merge --squash   "commit HASH", "Date: …", then the message, indented
//	a forge's button     "* " before each subject
//	git rebase -i        one after the other, with nothing between
func partsOf(text string) []part {
	subject, body, _ := strings.Cut(text, "\n")
	// A template of GitLab's may hold the commits alone, with no title.
	untitled := strings.HasPrefix(subject, bullet)
	if untitled {
		subject, body = "", subject+"\n\n"+body
	}
	subject = markdown.OneLine(subject)
	paragraphs := splitParagraphs(body)
	s := splitter{
		parts:    []part{{subject: subject}},
		isSquash: untitled || squashSubject().MatchString(subject) || hasBulletAfterTrailers(paragraphs),
	}
	for _, lines := range paragraphs {
		s.add(lines)
	}
	s.endListing()
	// GitLab lists the newest commit first. It may add no mark of its own, so a squash
	// without GitHub's marks is taken for GitLab's.
	if gitLabMark().MatchString(text) || !gitHubMark().MatchString(text) {
		s.reverseBullets()
	}
	return s.parts
}

// A splitter divides the paragraphs of a message into parts.
type splitter struct {
	parts    []part
	isSquash bool
	// bullets has the index of each part whose subject starts with "* ".
	bullets []int

	// inListing is set within the list that "git merge --squash" writes, which has the newest
	// commit first. The field listing is the index of that list's first part.
	inListing bool
	listing   int
	// awaitsSubject is set after a paragraph "commit HASH", since the next paragraph starts with
	// that commit's subject.
	awaitsSubject bool
}

func (s *splitter) add(lines []string) {
	current := &s.parts[len(s.parts)-1]
	first := markdown.OneLine(lines[0])
	subject, isBullet := cutBullet(lines)
	switch {
	case commitHeader().MatchString(first) && (s.isSquash || !dateIn(lines).IsZero()):
		if !s.inListing && len(s.parts) > 1 {
			s.listing = len(s.parts) // git's squash lies inside a forge's
		}
		s.parts = append(s.parts, part{date: dateIn(lines), squashed: true})
		s.inListing, s.awaitsSubject, s.isSquash = true, true, true
		return
	case s.awaitsSubject:
		current.subject, s.awaitsSubject = first, false
		lines = lines[1:]
	case s.inListing && s.listing > 0 && isBullet:
		s.endListing()
		s.addBullet(subject)
	case s.inListing && indentOf(lines[0]) == 0:
		// Git indents the squashed messages, so text at the margin belongs to the squash itself.
		s.parts[0].read(lines, false)
		return
	case s.inListing:
		// In git's listing only a "commit HASH" line starts a part.
	case isBullet && (s.isSquash || hasScope(subject) || len(s.bullets) > 0):
		s.addBullet(subject)
	case len(lines) == 1 && len(current.paragraphs) > 0 && (hasScope(first) || strings.HasPrefix(first, RecordSubject)):
		current.squashed = true
		s.parts = append(s.parts, part{subject: first, squashed: true})
	}
	s.parts[len(s.parts)-1].read(lines, s.isSquash)
}

func (s *splitter) addBullet(subject string) {
	s.bullets = append(s.bullets, len(s.parts))
	s.parts = append(s.parts, part{subject: subject, squashed: true, bulleted: true})
}

func (s *splitter) endListing() {
	if s.inListing {
		slices.Reverse(s.parts[s.listing:])
	}
	s.inListing = false
}

// reverseBullets reverses the order of the bulleted parts. If several parts follow one bullet,
// those keep their order.
func (s *splitter) reverseBullets() {
	var reversed []part
	for _, start := range slices.Backward(s.bullets) {
		reversed = append(reversed, s.parts[start:]...)
		s.parts = s.parts[:start]
	}
	s.parts = append(s.parts, reversed...)
}

// read adds the trailers of a paragraph to the part. Outside a squash, an indented trailer is
// only an example or a quotation, and is skipped.
func (m *part) read(lines []string, inSquash bool) {
	var trailers Trailers
	for i, line := range lines {
		if !isGSDTrailer(line) || indentOf(line) > 0 && !inSquash && !m.squashed {
			continue
		}
		t, _ := trailerAt(lines, i)
		d, declares := t.declaration()
		value := markdown.OneLine(t.Value)
		switch {
		case declares:
			trailers = append(trailers, d)
		case value == "":
		case t.is(LandedTrailer), t.is(carriedTrailer):
			m.landed = append(m.landed, value)
		default:
			m.remarks = append(m.remarks, Trailer{t.Name, value})
		}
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
			paragraphs = append(paragraphs, lines)
			lines = nil
		}
	}
	return paragraphs
}

// cutBullet returns the subject in a paragraph such as "* subject". A paragraph that is a list of
// several items has no subject.
func cutBullet(lines []string) (subject string, ok bool) {
	subject, ok = strings.CutPrefix(lines[0], bullet)
	subject = strings.TrimPrefix(subject, bullet) // a squash of a squash that had no title has two bullets
	return markdown.OneLine(subject), ok && (len(lines) == 1 || isDeclaring(lines[1]))
}

// hasBulletAfterTrailers reports whether a "* subject" follows a GSD- trailer, which shows a
// forge's squash. In an ordinary message with a list, the trailers come last.
func hasBulletAfterTrailers(paragraphs [][]string) bool {
	first := slices.IndexFunc(paragraphs, func(lines []string) bool { return slices.ContainsFunc(lines, isGSDTrailer) })
	return first >= 0 && slices.ContainsFunc(paragraphs[first+1:], func(lines []string) bool {
		_, ok := cutBullet(lines)
		return ok
	})
}

func dateIn(header []string) time.Time {
	for _, line := range header {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "Date:"); ok {
			date, _ := time.Parse(gitDate, strings.TrimSpace(text)) // a malformed date is zero, and the squash's own date is used
			return date
		}
	}
	return time.Time{}
}

// isDeclaring reports whether a line is one of the trailers that make up a Declaration.
func isDeclaring(line string) bool {
	_, ok := cutTrailer(line).declaration()
	return ok
}

// isGSDTrailer reports whether a line is a GSD- trailer, even one that declares no outcome.
func isGSDTrailer(line string) bool {
	name := cutTrailer(line).Name
	return mayBeTrailer(name) && !strings.Contains(name, " ")
}

func hasScope(subject string) bool {
	_, _, ok := cutScope(subject)
	return ok
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, blanks)) }
