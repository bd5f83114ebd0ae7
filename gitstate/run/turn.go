package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/checkout"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// personsUpdate is saved while a person's command changes a working tree, so that
// the next command can take back what a kill has left half done.
type personsUpdate struct {
	Top      string
	From, To git.ID
	Backup   string
}

// personsFile is shared by the clone's working trees, since any of them may move another's branch.
func (h Home) personsFile() string { return h.path("..", "update.json") }

// HasKilledUpdate reports whether a `reject` or an `answer` was killed while it changed a working tree.
func (h Home) HasKilledUpdate() bool { return ospath.Exists(h.personsFile()) && !h.turns().Busy() }

func (h Home) turns() lockedfile.Queue { return lockedfile.Queue{Dir: h.path("..", "locks", "branch")} }

// takeTurn waits until no run and no person's command is moving a branch. Each
// would take the files that another has half written for the user's edits.
func (h Home) takeTurn(client git.Client) (*lockedfile.Lock, error) {
	turn, err := h.turns().Acquire()
	if err != nil {
		return nil, err
	}
	if err := h.undoKilledUpdate(client); err != nil {
		turn.Release()
		return nil, fmt.Errorf("a `reject` or an `answer` was killed, and cannot be taken back: %w", err)
	}
	return turn, nil
}

// UndoKilledUpdate takes back what such a command has left half done, if anything.
func (h Home) UndoKilledUpdate(client git.Client) error {
	if !h.HasKilledUpdate() {
		return nil
	}
	turn, err := h.takeTurn(client)
	if err != nil {
		return err
	}
	turn.Release()
	return nil
}

func (h Home) undoKilledUpdate(client git.Client) error {
	data, err := os.ReadFile(h.personsFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var saved personsUpdate
	if err := json.Unmarshal(data, &saved); err != nil {
		return fmt.Errorf("%s: %w", h.personsFile(), err)
	}
	if ospath.IsDir(saved.Top) {
		if err := saved.undo(client.At(saved.Top)); err != nil {
			return err
		}
	}
	return os.Remove(h.personsFile())
}

// undo finds nothing to do if the update was complete.
func (p personsUpdate) undo(client git.Client) error {
	lock, err := git.Read(client, func(repo *git.Repo) (string, error) { return filepath.Join(repo.Dir, "index.lock"), nil })
	if err != nil {
		return err
	}
	// The command's git may have outlived it.
	if ospath.Exists(lock) {
		return fmt.Errorf("%s exists; delete it if no git is at work, and try again", lock)
	}
	return checkout.Update{Git: client, From: p.From, To: p.To, Backup: p.Backup}.Undo()
}

// applyForPerson is Apply for a command that has no step's record. The caller has the turn.
func (h Home) applyForPerson(update checkout.Update) error {
	data, err := json.Marshal(personsUpdate{update.Git.Top, update.From, update.To, update.Backup})
	if err != nil {
		return err
	}
	if err := h.write(h.personsFile(), data); err != nil {
		return err
	}
	err = update.Apply()
	if ospath.Exists(update.Backup) {
		return err // it could not take itself back
	}
	return errors.Join(err, os.Remove(h.personsFile()))
}
