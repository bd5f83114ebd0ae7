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
	"github.com/gsd-state/gsd-state/internal/seq"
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

// Adding our text to a file gives Added, Updated or Present. Removing it gives Removed, Absent or Kept.
const (
	Added Result = iota
	Updated
	Present
	Removed
	Absent
	Kept // the user has edited our text, so it was not removed
)

// A part is what "gsd-state setup" adds to one file, such as the MCP server in .mcp.json. Its functions add and
// remove turn the file's old content into the new, where nil means no file.
type part struct {
	file, what  string
	add, remove func(src []byte) ([]byte, error)
}

// errCustom means that the user has edited the text that setup added, so it must not be removed.
var errCustom = errors.New("adapted by hand")

// Agents adds gsd-state's instructions to a file, or removes them. If file is "", it edits the files that have
// them already, or else AGENTS.md, or CLAUDE.md in a project that has only that.
func (p Project) Agents(file string, remove bool) ([]FileResult, error) {
	files := []string{file}
	if file == "" {
		files = p.instructionFiles()
	}
	return p.apply(seq.Map(files, instructionsIn), remove)
}

// Claude adds Claude Code's SessionStart hook and MCP server, or removes them.
func (p Project) Claude(remove bool) ([]FileResult, error) {
	styleSample, _ := p.read("package.json") // only to copy its indentation, so it may be missing
	return p.apply(claudeParts(styleSample), remove)
}

// An edit is the new content of a file, before it is written.
type edit struct {
	FileResult
	// wanted is the new content, or nil to delete the file.
	wanted []byte
	// undo records how to restore the file exactly. It is nil if removing our text does that.
	undo *undo
}

// apply adds gsd-state's text to each file, or removes it. It writes nothing unless every file can be edited.
func (p Project) apply(parts []part, remove bool) (results []FileResult, err error) {
	lock, err := p.repo.Queue("setup", 30*time.Second).Acquire()
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	decide := part.addition
	if remove {
		decide = part.removal
	}
	var edits []edit
	var problems problem.List
	for _, part := range parts {
		found, err := p.read(part.file)
		if err != nil {
			return nil, err
		}
		for _, earlier := range edits {
			if p.sameFile(earlier.File, part.file) { // one is a link to the other
				found = earlier.wanted
			}
		}
		e, err := decide(part, found, p.readUndo(part.file))
		if fault, ok := errors.AsType[problem.Problem](err); ok {
			fault.Path = part.file
			problems = append(problems, fault)
		} else if err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	if problems != nil {
		return nil, fmt.Errorf("no file was changed\n%w", problems.Err())
	}
	for _, e := range edits {
		if e.Result == Added || e.Result == Updated || e.Result == Removed {
			if err := p.write(lock, e); err != nil {
				return results, err
			}
		}
		results = append(results, e.FileResult)
	}
	return results, nil
}

// addition returns the edit that adds our text to a file's content, or updates our text there. The undo record is
// the one that an earlier setup saved, if any.
func (p part) addition(found []byte, noted undo) (edit, error) {
	wanted, err := p.add(found)
	e := edit{FileResult{p.file, p.what, Present}, wanted, nil}
	if err != nil {
		return e, err
	}
	if same(found, wanted) {
		return e, nil
	}
	// If there is something to remove, the file has an older version of our text.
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

// removal returns the edit that takes our text out of a file's content. If the undo record that setup saved still
// fits, the edit restores the original bytes.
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

// write writes or deletes the edited file, and saves or deletes its undo record.
func (p Project) write(lock *lockedfile.Lock, e edit) error {
	if err := writeOrDelete(lock, p.path(e.File), e.wanted); err != nil {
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

// writeOrDelete gives a file some content, or deletes it if that is nil.
func writeOrDelete(lock *lockedfile.Lock, path string, content []byte) error {
	if content != nil {
		target, err := confine.Named(path)
		if err != nil {
			return err
		}
		return lock.Write(target, content)
	}
	if err := lock.Delete(path); err != nil {
		return err
	}
	if dir := filepath.Dir(path); filepath.Base(dir) == ".claude" && ospath.IsDir(dir) {
		_ = os.Remove(dir) // remove .claude too, if it is now empty
	}
	return nil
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

// readUndo returns the saved record of how to restore a file. If the record is missing or damaged, it returns a
// zero undo, which matches no file.
func (p Project) readUndo(file string) (noted undo) {
	note, _ := lockedfile.Read(p.undoPath(file), sizeLimit)
	_ = json.Unmarshal(note, &noted)
	return noted
}
