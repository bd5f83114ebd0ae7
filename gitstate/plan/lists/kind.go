// Package lists makes a Format of files of boxes, where each file is a phase and
// each box a plan. A Kind is one syntax for those files, such as Markdown or
// JSON, and a project may have lists of several kinds.
package lists

import (
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Kind is one way to write a list in a file.
type Kind struct {
	// Extension is that of the Kind's files. A file with an extension that no Kind has is read as the
	// first Kind.
	Extension string
	Parse     checkbox.Parser
	// Tick returns the file that a list was read from, with some boxes ticked.
	Tick func(list *checkbox.List, file []byte, boxes []int) []byte
	// Remedy tells the user how to write a box. It ends the doubt about a file with no box, or with an
	// unknown mark.
	Remedy string
	// Refilled is set if tools reuse one file for list after list; see isRefilled.
	Refilled bool
	// Named, if set, is the Kind for files that the settings name and that belong to no
	// Tool.
	Named *Kind

	// Tools are the programs that keep lists of this Kind in places of their own.
	Tools []*Tool
	// Strays are patterns for unusual places of lists. An open list there that is not read gets a
	// doubt.
	Strays plan.Globs
}

// A Tool is a program, such as Spec Kit, whose lists are found without any setting. In its
// commands {name} stands for the list's folder, and {id} for the box.
type Tool struct {
	// Dir is the subfolder in which the tool was set up, or "" for the top of the repository.
	Dir string
	// Home is a file or folder that shows that the tool is in use, even before it has a
	// list.
	Home string
	// Folders, such as specs, hold a folder for each list, and File is the pattern for the lists in
	// each of those. A tool with no Folders has its patterns in Lists.
	Folders []string
	File    string
	Lists   plan.Globs
	// MoreFiles, if set, returns more patterns like File, which the project has configured. A file that
	// matches only these is no list unless it has a box.
	MoreFiles func(root fs.FS) ([]string, error)
	// Archive has patterns for archived lists that lie outside the usual archiveFolders.
	Archive plan.Globs

	// Specs are the files that the tool writes before a list, such as spec.md. Notes are the files that
	// an agent should read with a list.
	Specs, Notes []string
	// InOrder reports whether each box of a list needs those before it. If InOrder is nil, each does.
	InOrder func(*checkbox.List) bool
	// Commands returns the tool's commands as this project spells them. It and Pointer see only the
	// files in Dir, and Pointer's paths start there.
	Commands func(root fs.FS) (Commands, error)
	// Hold, if set, says why the list in a folder is not for an agent yet.
	Hold func(root fs.FS, dir string) (why string, err error)
	// Pointer, if set, returns the folder that the tool takes as current, and the name of
	// the setting that says so. Redirect is added to the tool's command to make it act on
	// {dir} instead.
	Pointer  func(checkout *plan.Checkout, dirs []string) (dir, by string)
	Redirect string
	// Reads are patterns for every committed file that the functions above read.
	Reads plan.Globs
}

// Commands are a tool's commands to write the first list, to work through a list, and to archive a
// list.
type Commands struct{ Write, Work, Archive string }

// below returns patterns for some files in each list's folder: specs/*/spec.md for spec.md.
func (t *Tool) below(files ...string) (globs plan.Globs) {
	for _, folder := range t.Folders {
		for _, file := range files {
			globs = append(globs, folder+"/*/"+file)
		}
	}
	return globs
}

func (t *Tool) globs() plan.Globs { return append(t.below(t.File), t.Lists...) }

// ReadJSON decodes one of a tool's files. It reports whether the file is there, and whether it is
// valid. An error comes from the disk or the repository.
func ReadJSON[T any](root fs.FS, name string) (value T, found, valid bool, err error) {
	content, err := fs.ReadFile(root, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return value, false, false, nil
	case errors.Is(err, textfile.ErrTooLarge):
		return value, true, false, nil
	}
	valid = json.Unmarshal(textfile.UTF8(content), &value) == nil
	return value, true, valid, err
}

// A Tracker is a tool whose tasks have a status in place of a box. One of its files may hold
// several lists, and one list may fill a folder.
type Tracker struct {
	// Home is a file or folder that shows that the tracker is in use, even before it has a list. Start
	// is the command that writes the first list.
	Home, Start string
	// Files are patterns for the usual places of its lists, and Watched for every other file that Read
	// may look at.
	Files, Watched plan.Globs
	// Strays are patterns for unusual places of its files, which are read only if the settings name
	// them.
	Strays plan.Globs
	// Read returns the lists in the usual places, and those that it recognises among the named files.
	Read func(root fs.FS, named []plan.File) ([]*Tracked, error)
}

// A Tracked is one version of one of a Tracker's lists. It is never changed.
type Tracked struct {
	Name string
	// Path is the list's file or folder, and Paths are all the files and folders that belong to the
	// tracker. All paths in a Tracked start at the top of the repository.
	Path  string
	Paths []string
	Boxes *checkbox.List
	// Doubts are in addition to Boxes.Doubt.
	Doubts []plan.Doubt
	// InOrder is set if each task needs those before it.
	InOrder bool

	// Done is the status that completes a task.
	Done string
	// Tick gives some tasks the Done status in a copy of the file that holds them.
	Tick func(file []byte, boxes []int) []byte

	// Text, if set, returns everything that the tracker says about a task.
	Text func(i int) (string, error)
	// Notes, if set, returns patterns for the file that describes a task, the best first.
	Notes func(id string) plan.Globs
	// PointedAt, if set, returns the name of the file that makes this the tracker's current list, or
	// "".
	PointedAt func(*plan.Checkout) string
}
