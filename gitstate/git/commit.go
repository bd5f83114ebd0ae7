package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// A Commit is a parsed commit object.
type Commit struct {
	ID   ID
	Tree ID
	// Parents is empty at the root, and where a shallow clone is cut off.
	Parents []ID
	// Time is the author date, in UTC.
	Time time.Time
	// Message is in UTF-8, as git shows it.
	Message string

	headers []header
	// stored is the message in the commit's own encoding.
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
		if name == "" && len(c.headers) > 0 {
			c.headers[len(c.headers)-1].value += "\n" + line
			continue
		}
		c.headers = append(c.headers, header{name, value})
		if name == "parent" && !r.IsShallow(id) {
			c.Parents = append(c.Parents, ID(value))
		}
	}
	c.Tree = ID(c.header("tree"))
	seconds, _, _ := strings.Cut(parseIdentity(c.header("author")).date, " ")
	unix, _ := strconv.ParseInt(seconds, 10, 64)
	c.Time = time.Unix(unix, 0).UTC()
	if c.header("encoding") != "" && !isPlainASCII(message) {
		if shown, err := r.messageIn(utf8Name, id); err == nil {
			c.Message = shown
		}
	}
	r.commits[id] = c
	return c, nil
}

func (c *Commit) header(name string) string {
	for _, h := range c.headers {
		if h.name == name {
			return h.value
		}
	}
	return ""
}

// Reworded returns a copy of the commit with another message, in UTF-8. The copy is not stored
// until it is passed to Draft.Commit or SignWithTree.
func (c *Commit) Reworded(message string) *Commit {
	reworded := *c
	reworded.Message, reworded.stored = message, message
	reworded.headers = slices.DeleteFunc(slices.Clone(c.headers), func(h header) bool { return h.name == "encoding" })
	return &reworded
}

// IsReplayed reports whether a commit was made again after it was authored, as
// by a rebase, a cherry-pick or an amend.
func (c *Commit) IsReplayed() bool {
	return parseIdentity(c.header("author")).date != parseIdentity(c.header("committer")).date
}

// IsShallow reports whether a shallow clone lacks the parents of a commit.
func (r *Repo) IsShallow(id ID) bool { return r.shallowEdges()[id] }

// IsShallowClone reports whether the clone lacks some of its history.
func (r *Repo) IsShallowClone() bool { return len(r.shallowEdges()) > 0 }

func (r *Repo) shallowEdges() map[ID]bool {
	if r.shallow == nil {
		r.shallow = map[ID]bool{}
		for edge := range strings.FieldsSeq(readLine(filepath.Join(r.CommonDir, "shallow"))) {
			r.shallow[ID(edge)] = true
		}
	}
	return r.shallow
}

// Resolve returns the commit that a revision, as a user typed it, names.
func (r *Repo) Resolve(revision string) (ID, error) {
	id, err := r.run("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	unknown := fmt.Errorf("%q names no commit here; see `git log --oneline`", revision)
	if err != nil {
		return "", unknown
	}
	if !r.isID(id) { // git prints "^ID" for a revision such as ^main
		return "", unknown
	}
	return ID(id), nil
}

// An identity is "name <email> seconds zone".
type identity struct{ name, email, date string }

func parseIdentity(line string) identity {
	name, rest, _ := strings.Cut(line, "<")
	end := strings.LastIndexByte(rest, '>')
	return identity{strings.TrimSpace(name), rest[:max(end, 0)], strings.TrimSpace(rest[end+1:])}
}
