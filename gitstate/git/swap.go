package git

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// A Swap moves HEAD from one commit to another in two steps, Prepare and Commit. Between them
// git holds the ref's lock, and gives it up if this process dies.
type Swap struct {
	repo *Repo
	git  *child
}

// StartSwap starts "git update-ref" early, so that it is ready for Prepare. The reason goes to
// the reflog. The caller must call Close.
func (r *Repo) StartSwap(reason string) *Swap {
	git := r.Client().start(Call{takesLock: true}, "-c", "core.filesRefLockTimeout=2000", "update-ref", "-m", reason, "--stdin")
	return &Swap{r, git}
}

// Prepare locks HEAD for the move, and fails unless HEAD is still at the commit from.
func (s *Swap) Prepare(from, to ID) error {
	return s.send(fmt.Sprintf("start\nupdate HEAD %s %s\nprepare\n", to, from), "prepare")
}

// Commit moves HEAD to the commit that was given to Prepare.
func (s *Swap) Commit() error {
	s.repo.listed = nil
	return s.send("commit\n", "commit")
}

// Close ends the git process. If Commit was not called, HEAD is unlocked and stays where it was.
func (s *Swap) Close() { _ = s.git.finish() }

// send gives "git update-ref" some commands, and waits until it confirms the last of them.
func (s *Swap) send(commands, last string) error {
	if err := s.git.send(commands); err != nil {
		return err
	}
	for answer := range s.git.lines {
		if strings.TrimSpace(answer) == last+": ok" {
			return nil
		}
	}
	return cmp.Or(s.git.finish(), errors.New("git update-ref ended early"))
}
