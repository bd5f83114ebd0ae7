package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// lastChance is how long a command run by Bounded may go on after its context has ended.
const lastChance = 3 * time.Second

// ErrDeadline is wrapped by the error for a command that Bounded has ended.
var ErrDeadline = errors.New("took too long")

// Bounded returns a function for git.Client.Exec. Each command runs in its own session
// without a terminal, so it survives a Ctrl-C and the run's death. A command is ended with
// its children after the limit, or shortly after ctx has ended. If a command ends by
// itself, what it leaves running, such as "git gc", goes on.
//
// A command's input is read before it starts, and its output is written after it ends.
func (s *Supervisor) Bounded(ctx context.Context, limit time.Duration) func(*exec.Cmd) error {
	return func(cmd *exec.Cmd) error {
		stdout, stderr := cmd.Stdout, cmd.Stderr
		var files streamFiles
		defer files.remove()
		if err := files.attach(cmd, filepath.Dir(s.lock.Name())); err != nil {
			return fmt.Errorf("cannot prepare %s: %w", subcommand(cmd.Args), err)
		}
		runErr := s.runBounded(ctx, limit, cmd)
		if err := errors.Join(copyFromStart(stdout, files[1]), copyFromStart(stderr, files[2])); err != nil {
			return fmt.Errorf("cannot read the output of %s: %w", subcommand(cmd.Args), err)
		}
		return runErr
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

	deadline, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(lastChance, cancel) })
	defer stop()
	select {
	case err := <-exited:
		return err
	case <-deadline.Done():
	}
	took := time.Since(started)
	group.end()
	if err := <-exited; err == nil {
		return nil // the command finished just before the signal
	}
	return fmt.Errorf("%s %w, and was ended after %s; a hook, a filter or the signing program may be waiting for something", subcommand(cmd.Args), ErrDeadline, runlog.Span(took))
}

// streamFiles are temporary files for a command's standard input, output and error.
// With pipes, the run's death would cut the command's input short and kill the command at
// its next write. And a daemon that inherited a pipe would keep the output from ever ending.
type streamFiles []*os.File

func (f *streamFiles) attach(cmd *exec.Cmd, dir string) error {
	for range 3 {
		file, err := os.CreateTemp(dir, "stream-")
		if err != nil {
			return err
		}
		_ = os.Remove(file.Name()) // so that a crash leaves nothing; Windows refuses while the file is open
		*f = append(*f, file)
	}
	input, files := cmd.Stdin, *f
	cmd.Stdin, cmd.Stdout, cmd.Stderr = files[0], files[1], files[2]
	if input == nil {
		return nil
	}
	// An OffsetWriter leaves the file's position at the start, where the command is to read.
	_, err := io.Copy(io.NewOffsetWriter(files[0], 0), input)
	return err
}

func (f *streamFiles) remove() {
	for _, file := range *f {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}

// copyFromStart copies what a file holds now, though a daemon may go on writing to it.
func copyFromStart(to io.Writer, file *os.File) error {
	if to == nil {
		return nil
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	_, err = io.Copy(to, io.NewSectionReader(file, 0, info.Size()))
	return err
}

// subcommand returns a short name for a command line, such as "git commit".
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
