package git

import (
	"bufio"
	"bytes"
	"io"
	"os/exec"
	"strings"
	"sync"
)

// A child is a git process that we write to or read from while it runs. If git cannot start, or dies, its output
// ends early and the finish method returns the error.
type child struct {
	cmd *exec.Cmd
	// out is the standard output of the process.
	out *bufio.Reader
	// stdin and stdout are the pipes to and from git, and nil until it has started. There is no stdin pipe if
	// Call.Stdin was set.
	stdin  io.WriteCloser
	stdout io.ReadCloser
	// started waits until the process has started.
	started func() error
	// finish closes the streams, and waits for the process to exit.
	finish func() error
}

// start starts git in the background. Starting git takes longer than most of
// what we ask of it, so callers start it early and do other work meanwhile.
func (c Client) start(call Call, args ...string) *child {
	var stderr bytes.Buffer
	git := &child{cmd: c.command(call, args)}
	git.cmd.Stderr = &stderr
	git.out = bufio.NewReaderSize(git, 64<<10)
	git.started = sync.OnceValue(func() error { return explain(args, git.open(), "") })
	git.finish = sync.OnceValue(func() error {
		if err := git.started(); err != nil {
			return err
		}
		if git.stdin != nil {
			_ = git.stdin.Close()
		}
		_ = git.stdout.Close()
		err := git.cmd.Wait()
		return explain(args, err, stderr.String())
	})
	go git.started() //nolint:errcheck // send and finish report a failure to start
	return git
}

func (c *child) open() (err error) {
	if c.cmd.Stdin == nil {
		if c.stdin, err = c.cmd.StdinPipe(); err != nil {
			return err
		}
	}
	if c.stdout, err = c.cmd.StdoutPipe(); err != nil {
		return err
	}
	return c.cmd.Start()
}

// Read reads git's standard output, after waiting for git to start. Callers use the buffered c.out.
func (c *child) Read(buffer []byte) (int, error) {
	if err := c.started(); err != nil {
		return 0, err
	}
	return c.stdout.Read(buffer)
}

// lines yields the lines that the process prints, without their line breaks.
func (c *child) lines(yield func(string) bool) {
	for {
		line, err := c.out.ReadString('\n')
		if err != nil {
			return
		}
		if !yield(strings.TrimSuffix(line, "\n")) {
			return
		}
	}
}

// send writes to the process. It fails only if git could not be started.
func (c *child) send(input string) error {
	if err := c.started(); err != nil {
		return err
	}
	_, _ = io.WriteString(c.stdin, input) // if git has died, c.finish reports the error
	return nil
}

// kill ends a process that has printed all that we need.
func (c *child) kill() {
	_ = c.cmd.Process.Kill()
	_ = c.finish()
}
