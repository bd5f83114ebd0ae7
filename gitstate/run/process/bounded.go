package process

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// lastChance is how long a bounded command may go on after its context has ended.
const lastChance = 3 * time.Second

// ErrDeadline is wrapped by the error for a command that Bounded has ended.
var ErrDeadline = errors.New("took too long")

// Bounded returns a git.Client's Exec. Each command runs in its own session
// without a terminal, and survives a Ctrl-C and our death. It is ended with its
// children after the limit, or shortly after ctx has ended. What a command that
// ends by itself leaves running, such as "git gc", goes on.
//
// Input is read before the start, and output written after the end, unless they are files.
func (s *Supervisor) Bounded(ctx context.Context, limit time.Duration) func(*exec.Cmd) error {
	return func(cmd *exec.Cmd) error {
		files := spool{dir: filepath.Dir(s.lock.Name())}
		defer files.remove()
		if err := files.attach(cmd); err != nil {
			return fmt.Errorf("cannot prepare %s: %w", subcommand(cmd.Args), err)
		}
		err := s.runBounded(ctx, limit, cmd)
		if err := files.deliver(); err != nil {
			return fmt.Errorf("cannot read the output of %s: %w", subcommand(cmd.Args), err)
		}
		return err
	}
}

func (s *Supervisor) runBounded(ctx context.Context, limit time.Duration, cmd *exec.Cmd) error {
	group, err := s.startSurvivor(cmd)
	if err != nil {
		return err
	}
	defer group.release()
	started := time.Now()
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()

	deadline := time.After(limit)
	select {
	case err := <-exited:
		return err
	case <-deadline:
	case <-ctx.Done():
		select {
		case err := <-exited:
			return err
		case <-deadline:
		case <-time.After(lastChance):
		}
	}
	took := time.Since(started)
	group.end()
	if err := <-exited; err == nil {
		return nil // it finished just then
	}
	return fmt.Errorf("%s %w, and was ended after %s; a hook, a filter or the signing program may be waiting for something", subcommand(cmd.Args), ErrDeadline, runlog.Span(took))
}

// subcommand names a command, as in "git commit".
func subcommand(args []string) string {
	name := filepath.Base(args[0])
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-c" || arg == "-C" || arg == "--git-dir" || arg == "--work-tree":
			i++
		case !strings.HasPrefix(arg, "-"):
			return name + " " + arg
		}
	}
	return name
}
