package git

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// A Swap moves HEAD from one commit to another in two steps. Between them git
// holds the ref's lock, and gives it up if this process dies.
type Swap struct {
	repo *Repo
	git  *child
}

// StartSwap starts the git process, so that it is ready when needed.
func (r *Repo) StartSwap(reason string) *Swap {
	git := r.Client().start(Call{takesLock: true}, "-c", "core.filesRefLockTimeout=2000", "update-ref", "-m", reason, "--stdin")
	return &Swap{r, git}
}

// Prepare locks the ref, provided that it still points to from.
func (s *Swap) Prepare(from, to ID) error {
	return s.send(fmt.Sprintf("start\nupdate HEAD %s %s\nprepare\n", to, from), "prepare")
}

// Commit moves the ref.
func (s *Swap) Commit() error {
	s.repo.listed = nil
	return s.send("commit\n", "commit")
}

// Close ends the process, which undoes a swap that was only prepared.
func (s *Swap) Close() { _ = s.git.finish() }

func (s *Swap) send(commands, last string) error {
	if err := s.git.send([]byte(commands)); err != nil {
		return err
	}
	for {
		answer, err := s.git.out.ReadString('\n')
		if err != nil {
			return cmp.Or(s.git.finish(), errors.New("git update-ref ended early"))
		}
		if strings.TrimSpace(answer) == last+": ok" {
			return nil
		}
	}
}

// SetRef points a ref at a commit, or deletes it if that is "".
func (r *Repo) SetRef(name string, to ID) error {
	args := []string{"update-ref", name, string(to)}
	if to == "" {
		args = []string{"update-ref", "-d", name}
	}
	r.listed = nil
	_, err := r.run(args...)
	return err
}

// CopyNotes gives a commit the notes of another, in every notes ref.
func (r *Repo) CopyNotes(from, to ID) error {
	refs, err := r.Refs("refs/notes/", nil)
	for _, ref := range refs {
		// The form with --stdin fails for a commit that has no note.
		if _, missing := r.run("notes", "--ref", ref.Name, "list", string(from)); missing == nil {
			_, copyErr := r.run("notes", "--ref", ref.Name, "copy", "--force", string(from), string(to))
			err = errors.Join(err, copyErr)
		}
	}
	return err
}
