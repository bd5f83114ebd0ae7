package git

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Commit is a parsed commit object.
type Commit struct {
	ID   ID
	Tree ID
	// Parents is empty for a root commit, and for one whose parents a shallow clone lacks.
	Parents []ID
	// Time is the author date, in UTC.
	Time time.Time
	// Message is in UTF-8, as git shows it.
	Message string

	headers []header
	// stored is the message as the commit object has it, which may not be UTF-8.
	stored string
}

// A header is a field of a commit, such as "author". Its value may span several lines.
type header struct{ name, value string }

// Commit reads a commit.
func (r *Repo) Commit(id ID) (*Commit, error) {
	if c, ok := r.commits[id]; ok {
		return c, nil
	}
	data, err := r.read(id, plumbing.CommitObject, maxStructure)
	if err != nil {
		return nil, err
	}
	head, message, _ := strings.Cut(string(data), "\n\n")
	c := &Commit{ID: id, Message: message, stored: message}
	for line := range strings.SplitSeq(strings.TrimSuffix(head, "\n"), "\n") {
		name, value, _ := strings.Cut(line, " ")
		if name == "" && len(c.headers) > 0 { // an indented line continues the header above
			c.headers[len(c.headers)-1].value += "\n" + line
			continue
		}
		c.headers = append(c.headers, header{name, value})
		if name == "parent" && !r.IsShallow(id) {
			c.Parents = append(c.Parents, ID(value))
		}
	}
	c.Tree = ID(c.header("tree"))
	seconds, _, _ := strings.Cut(c.identity("author").date, " ")
	c.Time = unixTime(seconds)
	if c.header("encoding") != "" && !isPlainASCII(message) {
		if shown, err := r.messageIn(utf8Name, id); err == nil { // on an error, keep the message unconverted
			c.Message = shown
		}
	}
	r.commits[id] = c
	return c, nil
}

// unixTime parses a date in seconds since 1970. Like git, it reads an invalid date as 0.
func unixTime(seconds string) time.Time {
	unix, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(unix, 0).UTC()
}

func (c *Commit) header(name string) string {
	for _, h := range c.headers {
		if h.name == name {
			return h.value
		}
	}
	return ""
}

// headersWithout returns a copy of the commit's headers that lacks those with these names.
func (c *Commit) headersWithout(names ...string) []header {
	return seq.Filter(c.headers, func(h header) bool { return !slices.Contains(names, h.name) })
}

// An identity is a commit's author or committer, parsed from "name <email> seconds zone".
type identity struct{ name, email, date string }

func parseIdentity(line string) identity {
	name, rest, _ := strings.Cut(line, "<")
	end := strings.LastIndexByte(rest, '>')
	return identity{strings.TrimSpace(name), rest[:max(end, 0)], strings.TrimSpace(rest[end+1:])}
}

// identity returns the commit's "author" or "committer".
func (c *Commit) identity(role string) identity { return parseIdentity(c.header(role)) }

// IsReplayed reports whether a commit was made again after it was authored, as
// by a rebase, a cherry-pick or an amend.
func (c *Commit) IsReplayed() bool {
	return c.identity("author").date != c.identity("committer").date
}

// IsRevert reports whether the commit has the message that git gives a revert.
func (c *Commit) IsRevert() bool { return strings.Contains(c.Message, "\nThis reverts commit ") }

// DiffersOnlyInTree reports whether two commits are the same but for their trees and signatures.
func (c *Commit) DiffersOnlyInTree(other *Commit) bool {
	ignored := []string{"tree", "gpgsig", "gpgsig-sha256"}
	return c.stored == other.stored && slices.Equal(c.headersWithout(ignored...), other.headersWithout(ignored...))
}

// Reworded returns a copy of the commit with another message, in UTF-8. The copy is not stored
// until it is passed to Draft.Commit or SignWithTree.
func (c *Commit) Reworded(message string) *Commit {
	reworded := *c
	reworded.Message, reworded.stored = message, message
	reworded.headers = c.headersWithout("encoding")
	return &reworded
}

// Onto returns a copy of the commit with another parent and no signature. The copy is not
// stored until it is passed to Draft.Commit.
func (c *Commit) Onto(parent ID) *Commit {
	moved := *c
	moved.Parents = []ID{parent}
	moved.headers = c.headersWithout("parent", "gpgsig", "gpgsig-sha256")
	moved.headers = slices.Insert(moved.headers, 1, header{"parent", string(parent)})
	return &moved
}
