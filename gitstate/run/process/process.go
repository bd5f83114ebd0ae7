// Package process runs agents, checks and other programs unattended: each in a session without a terminal, and
// with a log of bounded size. Whatever a program starts is ended when that program ends, or when the run does.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// grace is how long a program has to clean up before it is killed.
const grace = 2 * time.Second

// A Command is a program to run, without a shell.
type Command struct {
	Args []string
	Dir  string
	// Env is added to the run's environment.
	Env   []string
	Input string
	// Log is the file that gets standard output and standard error.
	Log string
	// Filter, if set, is called before the start. The output goes to the writer that it
	// returns, which decides what to write to the log.
	Filter func(log io.Writer) io.WriteCloser
	// Idle, unless it is 0, ends a program that prints nothing for so long.
	Idle time.Duration
	// Interrupt is set for a program that is ended by a Ctrl-C first, and by SIGTERM only after a grace period.
	Interrupt bool
}

// A Result says how a program ended.
type Result struct {
	// Status is such as "exit status 2" or "signal: killed".
	Status string
	OK     bool
	// Cut is why the program was stopped: its context ended, or it was silent for too long. It is nil if the
	// program ended by itself.
	Cut error
	// Tail is the end of the output.
	Tail string
}

// ErrStart is wrapped by the error for a program that could not be started.
var ErrStart = errors.New("cannot start")

// Run runs a command until the command or the context ends, and then ends all processes
// that the command has started.
func (s *Supervisor) Run(ctx context.Context, c Command) (Result, error) {
	log, err := createLog(c.Log)
	if err != nil {
		return Result{}, err
	}
	defer log.close()
	// Use our own pipe: with one made by os/exec, Wait would also wait for children that hold it open.
	reader, writer, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = reader.Close() }()

	var output io.Writer = log
	endOutput := func() error { return nil }
	if c.Filter != nil {
		filter := c.Filter(log)
		output, endOutput = filter, filter.Close
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if c.Idle > 0 {
		silence := time.AfterFunc(c.Idle, func() { cancel(errors.New("printed nothing for " + runlog.Span(c.Idle))) })
		defer silence.Stop()
		output = io.MultiWriter(idleTimer{silence, c.Idle}, output)
	}

	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Stdout, cmd.Stderr = writer, writer
	input, err := cmd.StdinPipe()
	if err != nil {
		_ = writer.Close()
		return Result{}, err
	}
	group, err := s.startProgram(cmd)
	_ = writer.Close()
	if err != nil {
		return Result{}, fmt.Errorf("%w %s: %w", ErrStart, c.Args[0], err)
	}
	defer group.release()
	go func() {
		_, _ = io.WriteString(input, c.Input) // a program need not read its input
		_ = input.Close()
	}()
	exited := inBackground(func() { _ = cmd.Wait() })
	drained := inBackground(func() { _, _ = io.Copy(output, reader) })

	var result Result
	select {
	case <-exited:
	case <-ctx.Done():
		result.Cut = context.Cause(ctx)
		if c.Interrupt && group.interrupt() {
			await(exited, grace)
		}
	}
	group.end()
	<-exited
	// Wait only briefly for the output's end: a daemon that was left running, like gpg-agent, may hold the pipe.
	await(drained, grace)

	result.Status, result.OK = cmd.ProcessState.String(), cmd.ProcessState.Success()
	err = endOutput()
	result.Tail = log.tail()
	if result.Cut != nil {
		fmt.Fprintf(log, "\n[gsd-state: %v]\n", result.Cut)
	}
	return result, err
}

// An idleTimer restarts a timer at each write.
type idleTimer struct {
	timer *time.Timer
	limit time.Duration
}

func (t idleTimer) Write(data []byte) (int, error) {
	t.timer.Reset(t.limit)
	return len(data), nil
}

func inBackground(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

func await(event <-chan struct{}, timeout time.Duration) {
	select {
	case <-event:
	case <-time.After(timeout):
	}
}
