package git

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// A Swap moves HEAD from one commit to another in two steps. Between them git
// holds the ref's lock, and gives it up if this process dies.
type Swap struct {
	repo   *Repo
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

// StartSwap starts the git process, so that it is ready when needed.
func (r *Repo) StartSwap(reason string) (*Swap, error) {
	s := &Swap{repo: r, cmd: r.Command("-c", "core.filesRefLockTimeout=2000", "update-ref", "-m", reason, "--stdin")}
	detached(s.cmd)
	s.cmd.Stderr = &s.stderr
	in, inErr := s.cmd.StdinPipe()
	out, outErr := s.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	s.in, s.out = in, bufio.NewReader(out)
	return s, explain(s.cmd, s.cmd.Start(), "")
}

// Prepare locks the ref, provided that it still points to from.
func (s *Swap) Prepare(from, to ID) error {
	return s.send(fmt.Sprintf("start\nupdate HEAD %s %s\nprepare\n", to, from), "prepare")
}

// Commit moves the ref.
func (s *Swap) Commit() error {
	s.repo.refTable = nil
	return s.send("commit\n", "commit")
}

// Close ends the process, which undoes a swap that was only prepared.
func (s *Swap) Close() { _ = s.wait() }

func (s *Swap) send(commands, last string) error {
	_, _ = io.WriteString(s.in, commands) // a failure shows in the answer
	for {
		answer, err := s.out.ReadString('\n')
		if strings.TrimSpace(answer) == last+": ok" {
			return nil
		}
		if err != nil {
			if failure := s.wait(); failure != nil {
				return failure
			}
			return errors.New("git update-ref ended early")
		}
	}
}

func (s *Swap) wait() error {
	if s.cmd.ProcessState != nil {
		return nil
	}
	_ = s.in.Close()
	err := s.cmd.Wait()
	return explain(s.cmd, err, s.stderr.String())
}

// CopyNotes gives a commit the notes of another, in every notes ref.
func (r *Repo) CopyNotes(from, to ID) error {
	refs, err := r.Refs("refs/notes/", nil)
	for _, ref := range refs {
		// The form with --stdin fails for a commit that has no note.
		if _, missing := r.Run("notes", "--ref", ref.Name, "list", string(from)); missing == nil {
			_, copyErr := r.Run("notes", "--ref", ref.Name, "copy", "--force", string(from), string(to))
			err = errors.Join(err, copyErr)
		}
	}
	return err
}
