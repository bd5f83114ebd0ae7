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

// A message is one commit's message. That of a squash holds several.
type message struct {
	subject string
	// date is the author date, if a squash gives it.
	date     time.Time
	squashed bool
	// bulleted is set if a forge's squash lists it.
	bulleted bool
	// paragraphs are those that have trailers of ours, one in each element.
	paragraphs []Trailers
	// landed are the steps that a run landed with it, and remarks its other trailers of ours.
	landed  []string
	remarks []Trailer
}

// splitMessage finds the messages in a commit's message, oldest first. There
// are three ways to squash them:
//
//	git merge --squash   "commit HASH", "Date: …", then the message, indented
//	a forge's button     "* " before each subject
//	git rebase -i        one after the other, with nothing between
func splitMessage(text string) []message {
	subject, body, _ := strings.Cut(text, "\n")
	// A template of GitLab's may hold the commits alone, with no title.
	untitled := strings.HasPrefix(subject, bullet)
	if untitled {
		subject, body = "", subject+"\n\n"+body
	}
	subject = markdown.OneLine(subject)
	paragraphs := splitParagraphs(body)
	s := splitter{
		messages: []message{{subject: subject}},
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
	return s.messages
}

// A splitter sorts paragraphs into messages.
type splitter struct {
	messages []message
	isSquash bool
	// bullets has the index of each message that starts with one.
	bullets []int

	// inListing is set within the list of "git merge --squash", which has the
	// newest commit first. It starts at the index listing.
	inListing bool
	listing   int
	// awaitsSubject is set between a commit's header and its message.
	awaitsSubject bool
}

func (s *splitter) add(lines []string) {
	current := &s.messages[len(s.messages)-1]
	first := markdown.OneLine(lines[0])
	subject, isBullet := cutBullet(lines)
	switch {
	case commitHeader().MatchString(first) && (s.isSquash || !dateIn(lines).IsZero()):
		if !s.inListing && len(s.messages) > 1 {
			s.listing = len(s.messages) // a forge has squashed it again
		}
		s.messages = append(s.messages, message{date: dateIn(lines), squashed: true})
		s.inListing, s.awaitsSubject, s.isSquash = true, true, true
		return
	case s.awaitsSubject:
		current.subject, s.awaitsSubject = first, false
		lines = lines[1:]
	case s.inListing && s.listing > 0 && isBullet:
		s.endListing()
		s.addBullet(subject)
	case s.inListing && indentOf(lines[0]) == 0:
		// Text at the margin is the squash's own, wherever it stands.
		s.messages[0].read(lines, false)
		return
	case s.inListing:
		// In git's listing only a "commit HASH" line starts a message.
	case isBullet && (s.isSquash || hasScope(subject) || len(s.bullets) > 0):
		s.addBullet(subject)
	case len(lines) == 1 && len(current.paragraphs) > 0 && (hasScope(first) || strings.HasPrefix(first, RecordSubject)):
		current.squashed = true
		s.messages = append(s.messages, message{subject: first, squashed: true})
	}
	s.messages[len(s.messages)-1].read(lines, s.isSquash)
}

func (s *splitter) addBullet(subject string) {
	s.bullets = append(s.bullets, len(s.messages))
	s.messages = append(s.messages, message{subject: subject, squashed: true, bulleted: true})
}

func (s *splitter) endListing() {
	if s.inListing {
		slices.Reverse(s.messages[s.listing:])
	}
	s.inListing = false
}

// reverseBullets reverses the order of the bulleted messages. If one bullet holds several
// messages, those keep their order.
func (s *splitter) reverseBullets() {
	var reversed []message
	for _, start := range slices.Backward(s.bullets) {
		reversed = append(reversed, s.messages[start:]...)
		s.messages = s.messages[:start]
	}
	s.messages = append(s.messages, reversed...)
}

// read takes the trailers of a paragraph. Outside a squash, indented text is
// an example or a quotation.
func (m *message) read(lines []string, inSquash bool) {
	var trailers Trailers
	for i, line := range lines {
		if !isAnyTrailer(line) || indentOf(line) > 0 && !inSquash && !m.squashed {
			continue
		}
		text, _ := unfold(lines, i)
		if trailer, declares := parseTrailer(text); declares {
			trailers = append(trailers, trailer)
		} else {
			m.readRemark(text)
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

// cutBullet returns the subject in a paragraph such as "* subject". A list of
// several items is none.
func cutBullet(lines []string) (subject string, ok bool) {
	subject, ok = strings.CutPrefix(lines[0], bullet)
	subject = strings.TrimPrefix(subject, bullet) // a squash with no title, squashed again
	return markdown.OneLine(subject), ok && (len(lines) == 1 || isTrailer(lines[1]))
}

// hasBulletAfterTrailers tells a forge's squash from a message with a list,
// whose trailers come last.
func hasBulletAfterTrailers(paragraphs [][]string) bool {
	first := slices.IndexFunc(paragraphs, func(lines []string) bool { return slices.ContainsFunc(lines, isAnyTrailer) })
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

// isAnyTrailer reports whether a line is a GSD- trailer, even one that declares no
// outcome.
func isAnyTrailer(line string) bool {
	name, _, found := CutTrailer(line)
	return found && mayBeTrailer(name) && !strings.Contains(name, " ")
}

func hasScope(subject string) bool {
	_, _, ok := cutScope(subject)
	return ok
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, blanks)) }
