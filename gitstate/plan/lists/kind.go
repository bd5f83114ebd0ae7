// Package lists makes a Format of files of boxes, where each file is a phase and
// each box a plan. What is particular to one way of writing them is a Kind, and
// a project may have lists of several kinds.
package lists

import (
	"io/fs"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
)

// A Kind is one way to write a list in a file.
type Kind struct {
	// Extension is that of its files. The first Kind also reads all others.
	Extension string
	Parse     box.Parser
	// Tick returns the file that a list was read from, with some boxes ticked.
	Tick func(list *box.List, file []byte, boxes []int) []byte
	// Text returns all that a file's text says of one of its boxes.
	Text func(text []byte, b box.Box) string
	// Remedy tells how to write a box, where a file has none or an unknown one.
	Remedy string
	// Refilled is set if a file that is filled with other boxes is a new list.
	Refilled bool
	// Named, if set, is the Kind for files that the settings name and that belong to no
	// Tool.
	Named *Kind

	// Tools keep such lists in places of their own.
	Tools []*Tool
	// Strays are where a list may lie that no pattern covers.
	Strays plan.Globs
}

// A Tool is a program, such as Spec Kit, whose lists are found without any setting. In its
// commands {name} stands for the list's folder, and {id} for the box.
type Tool struct {
	// Dir is set for one that was set up below the top of the repository.
	Dir string
	// Home is a file or folder that shows that the tool is in use, even before it has a
	// list.
	Home string
	// Folders hold a folder for each list, and File is a pattern for the lists in
	// one of those. With no Folders, Lists has the patterns.
	Folders []string
	File    string
	Lists   plan.Globs
	// MoreFiles, if set, returns patterns like File that the project has set up.
	// A file of those that has no box is no list.
	MoreFiles func(root fs.FS) ([]string, error)
	// Archive has patterns for archived lists, other than those beside the lists.
	Archive plan.Globs

	// Specs are the files that come before a list, and Notes all that an agent
	// should read beside one.
	Specs, Notes []string
	// InOrder reports whether each box needs those before it. Nil is always.
	InOrder func(*box.List) bool
	// Commands returns the tool's commands as this project spells them.
	Commands func(root fs.FS) (Commands, error)
	// Hold, if set, says why the list in a folder is not for an agent yet.
	Hold func(root fs.FS, dir string) (why string, err error)
	// Pointer, if set, returns the folder that the tool takes as current, and the name of
	// the setting that says so. Redirect is added to the tool's command to make it act on
	// {dir} instead.
	Pointer  func(checkout *plan.Checkout, dirs []string) (dir, by string)
	Redirect string
	// Reads are patterns for all that these functions look at in git.
	Reads plan.Globs
}

// Commands write the first list, work through one, and archive it.
type Commands struct{ Write, Work, Archive string }

// below returns the patterns for some files in the folder of each list.
func (t *Tool) below(files ...string) (globs plan.Globs) {
	for _, folder := range t.Folders {
		for _, file := range files {
			globs = append(globs, folder+"/*/"+file)
		}
	}
	return globs
}

func (t *Tool) globs() plan.Globs { return append(t.below(t.File), t.Lists...) }
