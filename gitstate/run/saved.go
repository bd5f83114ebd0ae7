package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
)

// attemptVersion is that of the format in which attempts are saved.
const attemptVersion = 2

// A stage is how far an attempt has come. Each is saved before it begins, and
// can be done again by the run after a crash.
type stage string

const (
	// opening makes its place ready. No agent has run.
	opening stage = "opening"
	// working lasts until what the agent did has been collected.
	working stage = "working"
	// judging merges, judges and checks Tip. The user's branch has not moved.
	judging stage = "judging"
	// moving takes the user's branch to Landed, which has passed.
	moving stage = "moving"
	// closing acts on the Verdict: it leaves the place, and writes the rows.
	closing stage = "closing"
	// unguarded is for an attempt of version 1 that worked on the user's branch.
	unguarded stage = "unguarded"
)

// An attempt is one start of the agent. It is saved at each stage, and deleted
// once all is done.
type attempt struct {
	Version int
	Stage   stage

	// ID is unique among all runs, and Number counts this run's at the step.
	ID     string
	Number int
	Step   Step
	Agent  string
	Began  time.Time
	// Carried are the steps whose work it starts from, and lands with.
	Carried []carried
	// MustPass keeps it from being carried itself.
	MustPass bool
	// Worktree is empty in the user's own checkout.
	Worktree string
	// Target is the user's branch, or "" for a detached HEAD. Branches is the
	// prefix of the step's own.
	Target, Branches string

	// From opening on. Base is where the user's branch was, and Prior where the
	// step's was, if it had one. Start is the commit that the agent gets.
	Base, Prior, Start git.ID
	// Loan is what else the place held: the user's edits, or what the setup made.
	// Edits is the branch that has a copy of the user's.
	Loan  worktree.Loan
	Edits string
	// Plans has the plans that git does not track, as they were.
	Plans git.ID
	// Tips and Stashes are what an agent could delete.
	Tips    worktree.Tips
	Stashes []git.ID
	// Handed is the branch whose changes the agent got as uncommitted ones.
	Handed string
	Log    string

	// Ended is zero until the agent has, and Exit says how.
	Ended time.Time
	Exit  Exit

	// From judging on. Tip is the step's branch, and Merged its last merge with
	// the user's.
	Tip, Merged git.ID
	CheckLog    string
	// Keep is set if the worktree holds work that no branch can.
	Keep bool

	// From moving on. Landed is empty again if the branch has not moved.
	Landed  git.ID
	Verdict verdict

	// recovered is set if an earlier run began it.
	recovered bool
}

func (h Home) attemptFile(a *attempt) string { return h.path("attempts", a.ID+".json") }

// save notes that an attempt has reached a stage.
func (h Home) save(a *attempt, reached stage) error {
	a.Version, a.Stage = attemptVersion, reached
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return h.write(h.attemptFile(a), data)
}

func (h Home) forget(a *attempt) error {
	if err := os.Remove(h.attemptFile(a)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// unfinished returns the attempts that are saved, oldest first.
func (h Home) unfinished() ([]*attempt, error) {
	var attempts []*attempt
	for _, file := range h.files("attempts") {
		data, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a live run has just finished it
		}
		var a *attempt
		if err == nil {
			a, err = parseAttempt(data)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", file, err)
		}
		a.recovered = true
		attempts = append(attempts, a)
	}
	return attempts, nil
}

func parseAttempt(data []byte) (*attempt, error) {
	var head struct{ Version int }
	a := &attempt{}
	err := json.Unmarshal(data, &head)
	switch {
	case err != nil:
	case head.Version == 0:
		a, err = parseVersion1(data)
	case head.Version == attemptVersion:
		err = json.Unmarshal(data, a)
	default:
		return nil, fmt.Errorf("its format has version %d, from a later gsd-state; let that one finish its run", head.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; switch to your own branch if you are on one below %s, and delete the file", err, BranchPrefix)
	}
	return a, nil
}
