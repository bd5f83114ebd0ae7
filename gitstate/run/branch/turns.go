package branch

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

// turns is a lock for the whole clone, held while a run or a command moves a branch. Without it, two processes
// would each mistake the files that the other has half written for the user's edits.
type turns struct {
	queue lockedfile.Queue
	// updateFile exists while "reject" or "answer" is changing a working tree, and holds a personsUpdate as JSON.
	updateFile string
}

// A personsUpdate is saved while "reject" or "answer" changes a working tree. If the command
// is killed, the next one finds the file and takes back what was half done.
type personsUpdate struct {
	Top      string
	From, To git.ID
	Backup   string
}

func turnsOf(repo *git.Repo) turns {
	return turns{
		queue:      lockedfile.Queue{Dir: filepath.Join(repo.PrivateDir(), "locks", "branch")},
		updateFile: filepath.Join(repo.PrivateDir(), "update.json"),
	}
}

// HasKilledUpdate reports whether "reject" or "answer" was killed while it changed a working tree.
func HasKilledUpdate(repo *git.Repo) bool {
	t := turnsOf(repo)
	return ospath.Exists(t.updateFile) && !t.queue.Busy()
}

// UndoKilledUpdate takes back what a killed "reject" or "answer" has left half done, if anything.
func UndoKilledUpdate(repo *git.Repo, client git.Client) error {
	if !HasKilledUpdate(repo) {
		return nil
	}
	turn, err := turnsOf(repo).take(client)
	if err != nil {
		return err
	}
	turn.Release()
	return nil
}

// take waits for the lock, and then restores any files that a killed "reject" or "answer" has left half updated.
func (t turns) take(client git.Client) (*lockedfile.Lock, error) {
	turn, err := t.queue.Acquire()
	if err != nil {
		return nil, err
	}
	if err := t.undoKilledUpdate(client); err != nil {
		turn.Release()
		return nil, fmt.Errorf("a `reject` or an `answer` was killed, and cannot be taken back: %w", err)
	}
	return turn, nil
}

func (t turns) undoKilledUpdate(client git.Client) error {
	data, err := os.ReadFile(t.updateFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var saved personsUpdate
	if err := json.Unmarshal(data, &saved); err != nil {
		return fmt.Errorf("%s: %w", t.updateFile, err)
	}
	if ospath.IsDir(saved.Top) {
		if err := saved.undo(client.At(saved.Top)); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(saved.Backup), os.Remove(t.updateFile))
}

// undo restores the files that a killed "reject" or "answer" had changed, unless it had already moved the branch.
func (p personsUpdate) undo(client git.Client) error {
	indexLock, err := git.Read(client, func(repo *git.Repo) (string, error) { return filepath.Join(repo.Dir, "index.lock"), nil })
	if err != nil {
		return err
	}
	// A git process that the killed command had started may still be writing.
	if ospath.Exists(indexLock) {
		return fmt.Errorf("%s exists; delete it if no git is at work, and try again", indexLock)
	}
	return checkout.Update{Git: client, From: p.From, To: p.To, Backup: p.Backup}.Undo()
}

// applyForPerson fast-forwards a working tree. It writes updateFile first, so that a kill can be cleaned up after.
func (t turns) applyForPerson(turn *lockedfile.Lock, update checkout.Update) error {
	data, err := json.Marshal(personsUpdate{update.Git.Top, update.From, update.To, update.Backup})
	if err != nil {
		return err
	}
	if err := turn.Write(t.updateFile, data); err != nil {
		return err
	}
	err = update.Apply()
	if ospath.Exists(update.Backup) {
		return err // the user's files are not restored yet, so updateFile stays for the next command to try
	}
	return errors.Join(err, os.Remove(t.updateFile))
}
