package runner

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// An undo works out the edits that take completions back.
type undo struct {
	Plans
	tree        worktree.Tree
	files       worktree.Files
	since, head git.ID
	edits       []worktree.Edit
}

// Undo returns the edits that take back what has marked steps complete since a
// commit. A summary that git does not track is renamed at once.
func (p Plans) Undo(steps []Step, since git.ID, tree worktree.Tree, files worktree.Files) ([]worktree.Edit, error) {
	head, err := tree.Head()
	if err != nil {
		return nil, err
	}
	u := &undo{Plans: p, tree: tree, files: files, since: since, head: head}
	boxes := map[string][]int{}
	if p.Tree.Roadmap != "" {
		boxes[p.file(p.Tree.Roadmap)] = nil
	}
	for _, step := range steps {
		pl, _ := p.Tree.Find(step.ID)
		switch {
		case !step.IsPlan:
			err = errors.Join(err, u.restorePhase(step))
		case !pl.Complete:
		case p.Tree.Checklist:
			boxes[p.boxFile(pl)] = append(boxes[p.boxFile(pl)], pl.Line)
		default:
			err = errors.Join(err, u.restore(p.file(pl.SummaryPath())))
		}
	}
	for file, lines := range boxes {
		err = errors.Join(err, u.untick(file, lines))
	}
	return u.edits, err
}

var phaseMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(PLAN|VERIFICATION|UAT)\b`) })

// restorePhase takes back a phase's new plans or verdict.
func (u *undo) restorePhase(step Step) error {
	phase, _ := u.phase(step.Phase)
	changed, err := u.tree.Changed(u.since, u.head)
	for _, file := range changed {
		if phase.Path != "" && isWithin(file, []string{u.file(phase.Path)}) && phaseMark().MatchString(path.Base(file)) {
			err = errors.Join(err, u.restore(file))
		}
	}
	return err
}

// restore gives a file its earlier content, or removes a new one. A copy that
// has been edited since its commit stays.
func (u *undo) restore(file string) error {
	before, beforeErr := u.tree.File(u.since, file)
	now, nowErr := u.tree.File(u.head, file)
	if err := errors.Join(beforeErr, nowErr); err != nil {
		return err
	}
	if now == nil && before == nil {
		return u.renameUntracked(file)
	}
	withLF := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	u.edits = append(u.edits, worktree.Edit{Path: file, Apply: func(old []byte) []byte {
		if bytes.Equal(withLF(old), withLF(now)) {
			return before
		}
		return old
	}})
	return nil
}

func (u *undo) renameUntracked(file string) error {
	return u.files.Edit(file, func(content []byte) ([]byte, error) {
		return nil, u.files.Edit(file+".rejected", func([]byte) ([]byte, error) { return content, nil })
	})
}

// untick clears the boxes on some lines of a file. In a roadmap it also clears
// all that were open before, since a ticked phase may pass for closed.
func (u *undo) untick(file string, numbers []int) error {
	before, beforeErr := u.tree.File(u.since, file)
	now, nowErr := u.tree.File(u.head, file)
	ticked := map[int]string{}
	for _, n := range numbers {
		ticked[n] = ""
	}
	if file == u.file(u.Tree.Roadmap) {
		for _, n := range newlyTicked(linesOf(before), linesOf(now)) {
			ticked[n] = ""
		}
	}
	for i, line := range linesOf(now) {
		if _, wanted := ticked[i+1]; wanted {
			ticked[i+1] = line
		}
	}
	if len(ticked) > 0 {
		u.edits = append(u.edits, worktree.Edit{Path: file, Apply: func(old []byte) []byte { return clearBoxes(old, ticked) }})
	}
	return errors.Join(beforeErr, nowErr)
}

var tickedBox = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^\[]*)\[[xX]\]`) })

func cleared(line string) string { return tickedBox().ReplaceAllString(line, "$1[ ]") }

func linesOf(content []byte) []string {
	text, _ := textfile.Decode(content) // a file that is not text has no boxes
	return strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
}

// newlyTicked returns the numbers of the ticked lines that were open before.
// GSD adds a date to such a line.
func newlyTicked(before, now []string) []int {
	var numbers []int
	for i, line := range now {
		open := cleared(line)
		if open == line || slices.Contains(before, line) {
			continue
		}
		if slices.ContainsFunc(before, func(was string) bool { return strings.Contains(was, "[ ] ") && strings.HasPrefix(open, was) }) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// clearBoxes clears the box of each numbered line. In a copy where the line has
// moved it goes by the text, and with no text by the number alone.
func clearBoxes(content []byte, ticked map[int]string) []byte {
	if content == nil {
		return nil
	}
	copied := linesOf(content)
	edited, err := textfile.Rewrite(content, func(text []byte) ([]byte, error) {
		lines := strings.Split(string(text), "\n")
		for n, line := range ticked {
			i := n - 1
			if i >= len(copied) || line != "" && cleared(copied[i]) != cleared(line) {
				i = slices.Index(copied, line)
			}
			if i >= 0 {
				lines[i] = cleared(lines[i])
			}
		}
		return []byte(strings.Join(lines, "\n")), nil
	})
	if err != nil {
		return content // the step stays complete, which ends the run with an error
	}
	return edited
}
