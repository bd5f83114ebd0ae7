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
	// squashSubject matches the subject of a squash, as git writes it or as a host such as GitHub does: "Title
	// (#12)".
	squashSubject = lazyregexp.New(`^Squash|\([\w./-]*[#!]\d+\)$`)
	// gitLabMark matches how GitLab names a merge request below the subject.
	gitLabMark = lazyregexp.New(`(?m)^See merge request \S*!\d+\s*$|^\S+/-/merge_requests/\d+\s*$`)
	// gitHubMark matches what GitHub and Gitea add to a squash's message by default, such as "(#12)" in the
	// subject.
	gitHubMark = lazyregexp.New(`(?m)\A.*\(#\d+\)|^Reviewed-on: \S+/pulls/\d+|^-{9}\s*$`)
)

// A part is one commit's own message. A squash's message holds a part for each squashed commit, and any other
// message is a single part.
type part struct {
	subject string
	// date is the commit's author date, if the squash's message gives that.
	date     time.Time
	squashed bool
	// bulleted is set if the subject has "* " before it, as in a squash by a host such as GitHub.
	bulleted bool
	// paragraphs has, paragraph by paragraph, the trailers that record outcomes, such as GSD-Outcome and GSD-Task.
	// They are not grouped yet, so each Declaration holds one trailer.
	paragraphs []Trailers
	// landed are the steps that the message names in GSD-Landed and GSD-Carried. remarks are its other GSD-
	// trailers that record no outcome, such as GSD-Note.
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
	// GitLab's squash template can be set to list only the commits, so that the message starts with "* " and has
	// no title.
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
	// GitLab lists the newest commit first, so reverse the list. GitLab may leave no sign in the message, so any
	// squash without a sign of GitHub, such as "(#12)", is taken for GitLab's.
	if gitLabMark().MatchString(text) || !gitHubMark().MatchString(text) {
		s.reverseBullets()
	}
	return s.parts
}

// A splitter reads a commit message paragraph by paragraph, and finds where each squashed commit's message starts.
type splitter struct {
	parts    []part
	isSquash bool
	// bullets has the index in parts of each squashed commit whose subject starts with "* ".
	bullets []int

	// inListing is set while reading the commits that "git merge --squash" lists, newest first. listing is the
	// index in parts at which they start.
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
			s.listing = len(s.parts) // a "git merge --squash" commit was itself squashed, as on GitHub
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
		// Among the commits that "git merge --squash" lists, only a "commit HASH" line starts the next one.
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

// reverseBullets reverses the order of the squashed commits that are listed as "* subject". If one bullet holds
// several commits, those keep their order.
func (s *splitter) reverseBullets() {
	var reversed []part
	for _, start := range slices.Backward(s.bullets) {
		reversed = append(reversed, s.parts[start:]...)
		s.parts = s.parts[:start]
	}
	s.parts = append(s.parts, reversed...)
}

// read adds the GSD- trailers in one paragraph to m. Outside a squash, an indented trailer is only an example or a
// quotation, and is skipped.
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

// hasBulletAfterTrailers reports whether a "* subject" follows a GSD- trailer, as in a squash by a host such as
// GitHub. In any other message with bullets, the trailers come last.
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

// isDeclaring reports whether a line is a GSD-Outcome, -Task, -Phase-Complete, -Workstream or -Attempt trailer.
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
