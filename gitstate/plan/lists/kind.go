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
	// Extension is the files' extension, such as ".md". A file whose extension no Kind has is read as the first
	// Kind.
	Extension string
	Parse     checkbox.Parser
	// Tick returns the file that a list was read from, with some boxes ticked.
	Tick func(list *checkbox.List, file []byte, boxes []int) []byte
	// Remedy tells the user how to write a box in this syntax. It is appended to the doubt about a file with no
	// box, or with a malformed one.
	Remedy string
	// Refilled is set if tools overwrite a finished list's file with the next list, as Ralph does with prd.json.
	Refilled bool
	// Named, if set, replaces this Kind for files that belong to no Tool and are read only because `tasks` names
	// them.
	Named *Kind

	// Tools are the programs that keep lists of this Kind in places of their own.
	Tools []*Tool
	// Strays are patterns for unusual places where a list may lie. Such a list is not counted, but gets a doubt if
	// it has open boxes.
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
	// A list's path is FOLDER/*/File, for each FOLDER in Folders, as in specs/*/tasks.md. A tool with another
	// layout gives whole patterns in Lists.
	Folders []string
	File    string
	Lists   plan.Globs
	// MoreFiles, if set, returns further file names for lists, from the project's configuration of the tool. Such
	// a file is ignored unless it has a box.
	MoreFiles func(root fs.FS) ([]string, error)
	// Archive has patterns for archived lists, besides those in folders named archive, completed or done.
	Archive plan.Globs

	// Specs are the files that the tool writes before a list, such as spec.md. Notes are the files that
	// an agent should read with a list.
	Specs, Notes []string
	// InOrder reports whether a list's boxes must be done from top to bottom. If InOrder is nil, they must.
	InOrder func(*checkbox.List) bool
	// Commands returns the tool's commands, such as /speckit.implement, in the form that this project uses. Here
	// and in Pointer, files and paths are relative to Dir.
	Commands func(root fs.FS) (Commands, error)
	// Hold, if set, says why agents must not start on the list in dir yet, such as a missing approval, or returns
	// "".
	Hold func(root fs.FS, dir string) (why string, err error)
	// Pointer, if set, returns the folder of the list that the tool considers current, and the name of the setting
	// that says so. Redirect is text to append to the tool's command to send it to another list's folder, {dir}.
	Pointer  func(checkout *plan.Checkout, dirs []string) (dir, by string)
	Redirect string
	// Reads are patterns for every committed file that the Tool's functions read, so that a change to one is
	// noticed.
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
	// Files are patterns for the usual places of the tracker's lists, and Watched for every other file that Read
	// may look at.
	Files, Watched plan.Globs
	// Strays are patterns for unusual places of the tracker's lists, which count only if the settings name them.
	Strays plan.Globs
	// Read returns the tracker's lists: those in its usual places, and any among named, the files that the
	// settings match.
	Read func(root fs.FS, named []plan.File) ([]*Tracked, error)
}

// A Tracked is one list of tasks from a Tracker, as one version of the project has it. It is immutable.
type Tracked struct {
	Name string
	// Path is the list's file or folder, and Paths are all the files and folders that belong to the
	// tracker. All paths in a Tracked start at the top of the repository.
	Path  string
	Paths []string
	Boxes *checkbox.List
	// Doubts are further doubts about the list, besides the parser's in Boxes.Doubt.
	Doubts []plan.Doubt
	// InOrder is set if the tasks must be done from first to last.
	InOrder bool

	// Done is the status that completes a task.
	Done string
	// Tick returns a file's content with the tasks at these indexes set to the Done status.
	Tick func(file []byte, boxes []int) []byte

	// Text, if set, returns everything that the tracker says about a task.
	Text func(i int) (string, error)
	// Notes, if set, returns patterns for the file that describes a task, the best first.
	Notes func(id string) plan.Globs
	// PointedAt, if set, returns the name of the file in which the tracker records this list as current, or "" if
	// it does not.
	PointedAt func(*plan.Checkout) string
}
