// Package process runs other people's programs unwatched: each in a process
// group that ends with it, or with us, and with a log of bounded size.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// grace is how long a program has to clean up before it is killed.
const grace = 2 * time.Second

// A Command is a program to run, without a shell.
type Command struct {
	Args []string
	Dir  string
	// Env is added to our own environment.
	Env   []string
	Input string
	// Log is the file that gets both kinds of output.
	Log string
}

// A Result says how a program ended.
type Result struct {
	// Status is such as "exit status 2" or "signal: killed".
	Status string
	OK     bool
	// Cut is the cause of the context's end, if that ended the program.
	Cut error
	// Tail is the end of the output.
	Tail string
}

// ErrStart is wrapped by the error for a program that could not be started.
var ErrStart = errors.New("cannot start")

// Run runs a command until it or the context ends, and then ends whatever is
// left of its process group.
func (s *Supervisor) Run(ctx context.Context, c Command) (Result, error) {
	log, err := createLog(c.Log)
	if err != nil {
		return Result{}, err
	}
	defer log.close()
	// With a pipe of our own, Wait does not wait for children that hold it open.
	reader, writer, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = reader.Close() }()

	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Stdin = strings.NewReader(c.Input)
	cmd.Stdout, cmd.Stderr = writer, writer
	cmd.WaitDelay = grace
	group, err := s.startGroup(cmd)
	_ = writer.Close()
	if err != nil {
		return Result{}, fmt.Errorf("%w %s: %w", ErrStart, c.Args[0], err)
	}
	exited := inBackground(func() { _ = cmd.Wait() })
	drained := inBackground(func() { _, _ = io.Copy(log, reader) })

	var result Result
	select {
	case <-exited:
	case <-ctx.Done():
		result.Cut = context.Cause(ctx)
		group.addStrays()
	}
	group.terminate()
	awaitAll(grace, exited, drained)
	group.kill()
	<-exited
	// Only a daemon that has left the group can hold the pipe now.
	awaitAll(grace/20, drained)

	result.Status, result.OK = cmd.ProcessState.String(), cmd.ProcessState.Success()
	result.Tail = log.tail()
	return result, nil
}

func inBackground(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

func awaitAll(patience time.Duration, events ...<-chan struct{}) {
	deadline := time.After(patience)
	for _, event := range events {
		select {
		case <-event:
		case <-deadline:
			return
		}
	}
}
