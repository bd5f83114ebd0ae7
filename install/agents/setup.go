// Package agents teaches coding agents to use gsd-state, through files of the
// project that people also edit. It adds to them, and takes out exactly what it
// added.
package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/problem"
)

const sizeLimit = 16 << 20

// A Project is the directory in which agents start.
type Project struct {
	repo *git.Repo
	dir  string
}

// Find returns the project that the user is in: the enclosing directory that has a .planning,
// or else the top of the working tree.
func Find(repo *gitstate.Repo) Project {
	g := repo.Git()
	for _, planning := range repo.PlanningDirs() {
		dir, _, nested := strings.Cut(planning, "/.planning")
		if nested && strings.HasPrefix(g.Prefix+"/", dir+"/") {
			return Project{g, g.Path(dir)}
		}
	}
	return Project{g, g.Top}
}

// A FileResult says what setup did to one file.
type FileResult struct {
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

// A part is what setup adds to one file. Its functions only transform bytes, and nil stands
// for a missing file.
type part struct {
	file, what  string
	add, remove func(src []byte) ([]byte, error)
}

var errCustom = errors.New("adapted by hand")

// Agents adds the instructions to a file, or removes them. If file is "" it is
// AGENTS.md, or the CLAUDE.md of a project that has only that.
func (p Project) Agents(file string, remove bool) ([]FileResult, error) {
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
func (p Project) Claude(remove bool) ([]FileResult, error) {
	model, _ := p.read("package.json") // without one, the usual indentation serves
	return p.apply(claudeParts(model), remove)
}

// An edit is the new content of a file, before it is written.
type edit struct {
	FileResult
	wanted []byte
	undo   *undo
}

// apply writes nothing unless every file can be edited.
func (p Project) apply(parts []part, remove bool) (changes []FileResult, err error) {
	decide := part.addition
	if remove {
		decide = part.removal
	}
	var problems problem.List
	for _, part := range parts {
		found, err := p.read(part.file)
		if err != nil {
			return nil, err
		}
		_, err = decide(part, found, undo{})
		if fault, ok := errors.AsType[problem.Problem](err); ok {
			fault.Path = part.file
			problems = append(problems, fault)
		}
	}
	if problems != nil {
		return nil, fmt.Errorf("no file was changed\n%w", problems.Err())
	}
	err = p.repo.Queue("setup", 30*time.Second).With(func(lock *lockedfile.Lock) error {
		for _, part := range parts {
			change, err := p.write(lock, part, decide)
			if err != nil {
				return err
			}
			changes = append(changes, change)
		}
		return nil
	})
	return changes, err
}

func (p part) addition(found []byte, noted undo) (edit, error) {
	wanted, err := p.add(found)
	e := edit{FileResult{p.file, p.what, Present}, wanted, nil}
	if err != nil {
		return e, err
	}
	if same(found, wanted) {
		return e, nil
	}
	if bare, _ := p.remove(found); !same(bare, found) {
		e.Result = Updated
		if original, ok := noted.apply(found); ok {
			e.undo = new(newUndo(original, wanted))
		}
		return e, nil
	}
	e.Result = Added
	if back, _ := p.remove(wanted); !same(back, found) {
		e.undo = new(newUndo(found, wanted))
	}
	return e, nil
}

func (p part) removal(found []byte, noted undo) (edit, error) {
	e := edit{FileResult{p.file, p.what, Absent}, found, nil}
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

// write edits one file, and keeps its undo up to date.
func (p Project) write(lock *lockedfile.Lock, part part, decide func(part, []byte, undo) (edit, error)) (FileResult, error) {
	path, err := confine.Named(p.path(part.file))
	if err != nil {
		return FileResult{}, err
	}
	var e edit
	err = lock.Transform(path, sizeLimit, func(found []byte) (_ []byte, err error) {
		e, err = decide(part, found, p.readUndo(part.file))
		return e.wanted, err
	})
	if err != nil {
		return e.FileResult, err
	}
	if e.Result == Present || e.Result == Absent || e.Result == Kept {
		return e.FileResult, nil
	}
	if e.wanted == nil {
		if err := lock.Delete(p.path(part.file)); err != nil {
			return e.FileResult, err
		}
		if dir := filepath.Dir(p.path(part.file)); filepath.Base(dir) == ".claude" && ospath.IsDir(dir) {
			_ = os.Remove(dir) // which fails unless it is empty
		}
	}
	if e.undo == nil {
		return e.FileResult, lock.Delete(p.undoPath(part.file))
	}
	note, err := json.Marshal(e.undo)
	if err != nil {
		return e.FileResult, err
	}
	return e.FileResult, lock.Write(p.undoPath(part.file), note)
}

func (p Project) path(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(p.dir, file)
}

func (p Project) read(file string) ([]byte, error) {
	path, err := confine.Named(p.path(file))
	if err != nil {
		return nil, err
	}
	return lockedfile.Read(path, sizeLimit)
}

func (p Project) undoPath(file string) string {
	return filepath.Join(p.repo.PrivateDir(), "setup", checksum([]byte(p.path(file)))[:16]+".json")
}

// readUndo returns the zero undo, which applies to nothing, if there is none.
func (p Project) readUndo(file string) (noted undo) {
	note, _ := lockedfile.Read(p.undoPath(file), sizeLimit)
	_ = json.Unmarshal(note, &noted)
	return noted
}
