// Package upgrade takes up the attempts that a killed run of release 33d6558 or
// f2690a2 left. Those worked in the user's own checkout, or in a worktree of it.
//
// Whatever is overwritten or removed is on a branch or set aside first, and an
// attempt's file is deleted last, so a kill at any point loses nothing.
package upgrade

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// A Claim is one on the board that the killed run held.
type Claim struct{ Task, Agent string }

// Pending reports whether an earlier release left unfinished attempts in a run's
// home directory. It starts no git process.
func Pending(home string) bool { return len(attemptFiles(home)) > 0 }

// Run gives the user their checkout back and puts the attempts' work on branches.
// It returns the claims for the caller to release.
//
// The caller holds the run's lock, and the killed run's processes are gone. Killed
// is when those were ended, as the Supervisor's Orphaned has it, or zero. It tells
// what the agent did from what the user has done since.
func Run(checkout git.Client, home string, killed time.Time, note func(string)) ([]Claim, error) {
	files := attemptFiles(home)
	var claims []Claim
	for _, file := range files {
		a, err := readAttempt(file, killed)
		if err != nil {
			return nil, err
		}
		m := migration{attempt: a, checkout: repo{checkout, filepath.Join(home, "upgrade")}, home: home, note: note}
		if err := m.takeUp(); err != nil {
			return nil, fmt.Errorf("cannot take up the attempt that an earlier release left: %w\nhint: mend that and run again. To give the attempt up, switch to your own branch and delete %s", err, file)
		}
		if a.Worktree != "" && a.Step.IsPlan {
			claims = append(claims, Claim{a.Step.ID, a.Agent})
		}
	}
	for _, file := range files {
		if err := os.Remove(file); err != nil {
			return claims, err
		}
	}
	_ = os.Remove(filepath.Join(home, "attempts")) // unless something else is in it
	return claims, errors.Join(os.RemoveAll(filepath.Join(home, "spares")), os.RemoveAll(filepath.Join(home, "upgrade")))
}

// A migration is the work on one attempt.
type migration struct {
	attempt
	checkout repo
	home     string
	note     func(string)
}

func (m migration) say(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if m.Step.ID != "" {
		text = m.Step.ID + ": " + text
	}
	m.note(text)
}

func (m migration) takeUp() error {
	m.say("taking up the attempt that a killed run of an earlier release left")
	var steps []func() error
	switch {
	case m.Worktree != "":
		steps = append(steps, m.closeWorktree, m.dropSpentWork, m.hidePrivateWork)
	case m.Version == 0:
		steps = append(steps, m.nameUnchecked)
	default:
		steps = append(steps, m.returnCheckout, m.keepEdits, m.restorePlans, m.restoreIgnored, m.dropSpentWork, m.hidePrivateWork)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
