// Package migrate cleans up after a killed run of release 33d6558 or f2690a2. In those
// releases the agent worked in the user's own checkout, or in a worktree of it.
//
// Whatever is overwritten or removed is on a branch or set aside first, and an
// attempt's file is deleted last, so a kill at any point loses nothing.
package migrate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// A Claim is a task that the killed run had reserved for an agent on the work board.
type Claim struct{ Task, Agent string }

// Pending reports whether an earlier release left unfinished attempts in a run's
// home directory. It starts no git process.
func Pending(home string) bool { return len(attemptFiles(home)) > 0 }

// Run gives the user their checkout back and puts the attempts' work on branches.
// It returns the claims for the caller to release.
//
// The caller holds the run's lock, and the killed run's processes are gone. Killed is when
// those processes were ended, or zero if that is not known. A change from before that
// time may be the agent's, and a later one is the user's.
func Run(checkout git.Client, home string, killed time.Time, note func(string)) ([]Claim, error) {
	files, scratch := attemptFiles(home), filepath.Join(home, "upgrade")
	var claims []Claim
	for _, file := range files {
		a, err := readAttempt(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w\nhint: switch to your own branch if you are on one below gsd-run/, and delete the file. The branches there keep the work, and any named your-edits-N your uncommitted edits", file, err)
		}
		if killed, err = firstKill(filepath.Join(scratch, "killed"), killed); err != nil {
			return nil, fmt.Errorf("cannot note when the earlier run was killed: %w", err)
		}
		m := migration{attempt: a, checkout: repo{checkout, scratch}, home: home, killed: killed, note: note}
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
	_ = os.Remove(filepath.Join(home, "attempts")) // this fails if the folder holds other files
	return claims, errors.Join(os.RemoveAll(filepath.Join(home, "spares")), os.RemoveAll(scratch))
}

// firstKill returns when the old run was killed. The first call saves the time in a file, and later calls read it:
// if this clean-up is killed too, the next run is given only the time of that second kill.
func firstKill(file string, killed time.Time) (time.Time, error) {
	if saved, err := os.ReadFile(file); err == nil {
		return time.Parse(time.RFC3339Nano, string(saved))
	}
	return killed, replaceFile(file, []byte(killed.Format(time.RFC3339Nano)), 0o600)
}

// A migration cleans up after one unfinished attempt of an old release.
type migration struct {
	attempt
	checkout repo
	home     string
	killed   time.Time
	note     func(string)
}

// isWrittenAfterKill reports whether a file is known to have changed after the old run was killed.
func (m migration) isWrittenAfterKill(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && !m.killed.IsZero() && info.ModTime().After(m.killed)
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
		steps = append(steps, m.closeWorktree, m.settleWorkBranch, m.hidePrivateWork)
	case m.Version == 0:
		steps = append(steps, m.reportUnchecked)
	default:
		steps = append(steps, m.restoreCheckout, m.keepEdits, m.restorePlans, m.restoreIgnored, m.settleWorkBranch, m.hidePrivateWork)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
