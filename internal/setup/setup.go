// Package setup teaches coding agents to use gsd-state, through files of the
// project that people also edit. It adds to them, and takes out exactly what it
// added.
package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

const sizeLimit = 16 << 20

// A Project is the directory in which agents start.
type Project struct {
	Repo *git.Repo
	Dir  string
}

// A Change says what became of one part of the setup.
type Change struct {
	File, What string
	Result     Result
}

// A Result is what was done to a file.
type Result int

// The results of adding, and then those of removing.
const (
	Added Result = iota
	Updated
	Present
	Removed
	Absent
	Kept // someone has adapted it, so it is theirs
)

// A part is what setup adds to one file. Its functions are pure, and nil bytes
// are a file that is not there.
type part struct {
	file, what  string
	add, remove func(src []byte) ([]byte, error)
}

var errCustom = errors.New("adapted by hand")

// A problem is a reason not to edit a file.
type problem struct {
	line      int
	what, fix string
}

func (p problem) Error() string { return fmt.Sprintf("%d: %s; %s", p.line, p.what, p.fix) }

// Agents adds the instructions to a file, or removes them. If file is "" it is
// AGENTS.md, or CLAUDE.md where the project has only that.
func (p Project) Agents(file string, remove bool) ([]Change, error) {
	if file != "" {
		return p.apply([]part{instructionsIn(file)}, remove)
	}
	var parts []part
	for _, file := range p.instructionFiles() {
		parts = append(parts, instructionsIn(file))
	}
	return p.apply(parts, remove)
}

// Claude adds Claude Code's SessionStart hook and MCP server, or removes them.
func (p Project) Claude(remove bool) ([]Change, error) { return p.apply(claudeParts(), remove) }

// An edit is a Change that is yet to be written.
type edit struct {
	Change
	found, wanted []byte
	undo          *undo
}

// apply writes nothing unless every file can be edited.
func (p Project) apply(parts []part, remove bool) ([]Change, error) {
	lock, err := p.Repo.Queue("setup", 30*time.Second).Acquire()
	if err != nil {
		return nil, err
	}
	defer lock.Release()

	edits := make([]edit, len(parts))
	var problems []error
	for i, part := range parts {
		found, err := p.read(part.file)
		if err != nil {
			return nil, err
		}
		if remove {
			edits[i], err = part.removal(found, p.readUndo(part.file))
		} else {
			edits[i], err = part.addition(found)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s:%w", part.file, err))
		}
	}
	if problems != nil {
		return nil, fmt.Errorf("no file was changed\n%w", errors.Join(problems...))
	}
	var changes []Change
	for _, edit := range edits {
		if err := p.write(lock, edit); err != nil {
			return changes, err
		}
		changes = append(changes, edit.Change)
	}
	return changes, nil
}

func (p part) addition(found []byte) (edit, error) {
	wanted, err := p.add(found)
	e := edit{Change{p.file, p.what, Present}, found, wanted, nil}
	if err != nil || same(found, wanted) {
		return e, err
	}
	if bare, _ := p.remove(found); !same(bare, found) {
		e.Result = Updated
		return e, nil
	}
	e.Result = Added
	if back, _ := p.remove(wanted); !same(back, found) {
		e.undo = new(newUndo(found, wanted))
	}
	return e, nil
}

func (p part) removal(found []byte, noted undo) (edit, error) {
	e := edit{Change{p.file, p.what, Absent}, found, found, nil}
	switch wanted, err := p.remove(found); {
	case errors.Is(err, errCustom):
		e.Result = Kept
	case err != nil:
		return e, err
	case !same(found, wanted):
		e.Result, e.wanted = Removed, wanted
		if original, ok := noted.apply(found); ok {
			e.wanted = original
		}
	}
	return e, nil
}

func (p Project) write(lock *lockedfile.Lock, e edit) error {
	if same(e.found, e.wanted) {
		return nil
	}
	path := p.path(e.File)
	if e.wanted == nil {
		if err := lock.Delete(path); err != nil {
			return err
		}
		if dir := filepath.Dir(path); filepath.Base(dir) == ".claude" && isPlainDir(dir) {
			_ = os.Remove(dir) // which fails unless it is empty
		}
	} else if err := lock.Write(path, e.wanted); err != nil {
		return err
	}
	if e.undo == nil {
		return lock.Delete(p.undoPath(e.File))
	}
	note, err := json.Marshal(e.undo)
	if err != nil {
		return err
	}
	return lock.Write(p.undoPath(e.File), note)
}

func isPlainDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func (p Project) path(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(p.Dir, file)
}

func (p Project) read(file string) ([]byte, error) { return lockedfile.Read(p.path(file), sizeLimit) }

func (p Project) undoPath(file string) string {
	return filepath.Join(p.Repo.PrivateDir(), "setup", checksum([]byte(p.path(file)))[:16]+".json")
}

// readUndo returns the zero undo, which applies to nothing, if there is none.
func (p Project) readUndo(file string) (noted undo) {
	note, _ := lockedfile.Read(p.undoPath(file), sizeLimit)
	_ = json.Unmarshal(note, &noted)
	return noted
}
