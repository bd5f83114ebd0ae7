// Package evidence says which "done" to look at. From the files that a
// completion changed it derives flags. It is pure: package gather feeds it from git.
package evidence

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Kind is a reason to look at a completion.
type Kind string

// The kinds, as JSON names them.
const (
	NoWork       Kind = "no-work"
	TestsRemoved Kind = "tests-removed"
	TestsSkipped Kind = "tests-skipped"
	CheckChanged Kind = "check-changed"
	Unasked      Kind = "unasked"
	Flaky        Kind = "flaky"
)

// A Flag is something in a completion that a person should look at.
type Flag struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	// Path is the file to look at, if there is one, from the top of the working tree.
	Path string `json:"path"`
}

// String returns "path: message" as one line.
func (f Flag) String() string {
	if f.Path == "" {
		return markdown.OneLine(f.Message)
	}
	return textfile.Visible(f.Path) + ": " + markdown.OneLine(f.Message)
}

// An Edit replaces the content of a file. Old and New are ids for a Judge's
// Read, and the empty one stands for no file.
type Edit struct {
	Path     string
	Old, New string
	// Opaque is set if there is no text to compare: for a link, a submodule, or a
	// change of mode alone.
	Opaque bool
}

// A Change is all that a completion did.
type Change struct {
	// Edits are in the order in which they were made.
	Edits []Edit
	// IsState tells the plans and the state from work. If it is nil, no work is expected.
	IsState func(path string) bool
	// Checks are the commands of the run that landed it, which ran in Dir.
	Checks []string
	Dir    string
	// Before is the tree that it began with. It is needed only with Checks.
	Before fs.FS
	// During names the step whose attempt made the change, if that was another.
	During string
	// NoChange is the agent's reason for doing no work, and Flaky is set if a check both failed and passed on it.
	NoChange string
	Flaky    bool
}

// A Judge flags changes. It is fastest with a history's changes in their order.
type Judge struct {
	// Read returns a file's content by its id, or nil if that is not to be had.
	Read func(id string) ([]byte, error)

	// scanned has the last version of each test file that was read.
	scanned map[string]version
}

// Flags returns those of a change, in the order of the kinds. It is never nil.
func (j *Judge) Flags(change Change) ([]Flag, error) {
	flags, edits := []Flag{}, net(change.Edits)
	if change.IsState != nil && !slices.ContainsFunc(edits, func(e Edit) bool { return !change.IsState(e.Path) }) {
		flags = append(flags, Flag{Kind: NoWork, Message: strings.TrimSuffix("nothing changed but plans and state: "+change.NoChange, ": ")})
	}
	tests, err := j.testFlags(edits)
	if err != nil {
		return nil, err
	}
	checks, err := j.checkFlags(edits, change)
	if err != nil {
		return nil, err
	}
	flags = append(append(flags, tests...), checks...)
	if change.During != "" {
		flags = append(flags, Flag{Kind: Unasked, Message: "it was completed by an attempt at " + change.During})
	}
	if change.Flaky {
		flags = append(flags, Flag{Kind: Flaky, Message: "a check failed, and then passed on the same code"})
	}
	return flags, nil
}

// net joins the edits of a file where one goes on from the other, and drops what
// was undone. They stay apart where someone else changed the file in between.
func net(edits []Edit) []Edit {
	var joined []Edit
	last := map[string]int{}
	for _, e := range edits {
		if i, seen := last[e.Path]; seen && joined[i].New == e.Old && !joined[i].Opaque && !e.Opaque {
			joined[i].New = e.New
		} else {
			last[e.Path], joined = len(joined), append(joined, e)
		}
	}
	return slices.DeleteFunc(joined, func(e Edit) bool { return e.Old == e.New && !e.Opaque })
}

func (j *Judge) read(id string) ([]byte, error) {
	if id == "" {
		return nil, nil
	}
	return j.Read(id)
}

// A rewrite is the text of a file before an edit and after it.
type rewrite struct {
	before, after string
	// unread is set if either is not to be had.
	unread bool
}

func (j *Judge) rewriteOf(e Edit) (rewrite, error) {
	if e.Opaque {
		return rewrite{unread: true}, nil
	}
	before, err := j.read(e.Old)
	if err != nil {
		return rewrite{}, err
	}
	after, err := j.read(e.New)
	if err != nil {
		return rewrite{}, err
	}
	return rewrite{plainText(before), plainText(after), e.Old != "" && before == nil || e.New != "" && after == nil}, nil
}

// some lists the first few names.
func some(names []string) string {
	const shown, width = 3, 48
	var listed []string
	for _, name := range names[:min(len(names), shown)] {
		listed = append(listed, markdown.Shorten(markdown.OneLine(name), width))
	}
	if len(names) > shown {
		listed = append(listed, "…")
	}
	return strings.Join(listed, ", ")
}
