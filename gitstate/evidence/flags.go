// Package evidence finds the completed tasks that a person should look at, such as one whose
// work removed tests. It reads no files and starts no process: package gather supplies the
// changes from git.
package evidence

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Kind is a reason for a person to review a completed task, such as that its work removed tests.
type Kind string

// The kinds of Flag, as JSON names them.
const (
	NoWork       Kind = "no-work"
	TestsRemoved Kind = "tests-removed"
	TestsSkipped Kind = "tests-skipped"
	CheckChanged Kind = "check-changed"
	Unasked      Kind = "unasked"
	Flaky        Kind = "flaky"
)

// A Flag is a warning about a completed task, for a person to review.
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

// An Edit is a change to one file. Old and New are blob ids for Judge.Read, and "" where the file does not exist.
type Edit struct {
	Path     string
	Old, New string
	// Opaque is set if there is no text to compare: for a link, a submodule, or a
	// change of mode alone.
	Opaque bool
}

// Work is all the changes that completed a task.
type Work struct {
	// Edits are in the order in which they were made.
	Edits []Edit
	// IsState reports whether a file only tracks progress, as plans and STATE.md do. A task that changed no other
	// file is flagged for having no work, unless IsState is nil.
	IsState func(path string) bool
	// Checks are the commands, such as "make test", that "gsd-state run" ran on the work, in the folder Dir.
	Checks []string
	Dir    string
	// Before is the repository's files before the work. It is needed only if there are Checks.
	Before fs.FS
	// During is set if an agent completed this task while it was asked to do another step, and names that step.
	During string
	// NoChange is the agent's reason for doing no work.
	NoChange string
	// Flaky is set if a check both failed and passed on the same code.
	Flaky bool
}

// A Judge examines a task's edits: whether a person should review them, and how they changed the tests and checks.
type Judge struct {
	// Read returns a file's content by its id, or nil if the file is too large.
	Read func(id string) ([]byte, error)
}

// Flags returns the warnings about a task's work, in the order of the Kind constants. The list is never nil.
func (j *Judge) Flags(work Work) ([]Flag, error) {
	flags := []Flag{}
	edits := mergeEdits(work.Edits)
	if work.IsState != nil && !slices.ContainsFunc(edits, func(e Edit) bool { return !work.IsState(e.Path) }) {
		flags = append(flags, Flag{Kind: NoWork, Message: strings.TrimSuffix("nothing changed but plans and state: "+work.NoChange, ": ")})
	}
	tests, err := j.testFlags(edits)
	if err != nil {
		return nil, err
	}
	checks, err := j.checkFlags(edits, work)
	if err != nil {
		return nil, err
	}
	flags = append(flags, slices.Concat(tests, checks)...)
	if work.During != "" {
		flags = append(flags, Flag{Kind: Unasked, Message: "it was completed by an attempt at " + work.During})
	}
	if work.Flaky {
		flags = append(flags, Flag{Kind: Flaky, Message: "a check failed, and then passed on the same code"})
	}
	return flags, nil
}

// mergeEdits merges successive edits of the same file, and drops those that cancel out. Edits stay
// separate if someone else changed the file in between.
func mergeEdits(edits []Edit) []Edit {
	var joined []Edit
	last := map[string]int{}
	for _, e := range edits {
		if i, seen := last[e.Path]; seen && joined[i].New == e.Old && !joined[i].Opaque && !e.Opaque {
			joined[i].New = e.New
		} else {
			last[e.Path] = len(joined)
			joined = append(joined, e)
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

// A change is an edit with the file's text before and after it.
type change struct {
	Edit
	before, after string
	// unread is set if either version could not be read as text.
	unread bool
}

func (j *Judge) changeOf(e Edit) (change, error) {
	if e.Opaque {
		return change{Edit: e, unread: true}, nil
	}
	before, err := j.read(e.Old)
	if err != nil {
		return change{}, err
	}
	after, err := j.read(e.New)
	if err != nil {
		return change{}, err
	}
	isTooLarge := e.Old != "" && before == nil || e.New != "" && after == nil
	return change{e, plainText(before), plainText(after), isTooLarge}, nil
}
