package git

import (
	"bufio"
	"bytes"
	"io"
	"os/exec"
	"sync"
)

// A child is a git process that we write to or read from while it runs.
type child struct {
	cmd *exec.Cmd
	// in is nil if the Call has its own Stdin.
	in  io.WriteCloser
	out *bufio.Reader
	// pipe is what out reads from.
	pipe io.ReadCloser
	// started waits until the process has started. The streams are nil before that.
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
	git.started = sync.OnceValue(func() error { return explain(args, git.open(), "") })
	git.finish = sync.OnceValue(func() error {
		if err := git.started(); err != nil {
			return err
		}
		if git.in != nil {
			_ = git.in.Close()
		}
		_ = git.pipe.Close()
		err := git.cmd.Wait()
		return explain(args, err, stderr.String())
	})
	go git.started() //nolint:errcheck // send and finish return it
	return git
}

func (c *child) open() (err error) {
	if c.cmd.Stdin == nil {
		if c.in, err = c.cmd.StdinPipe(); err != nil {
			return err
		}
	}
	if c.pipe, err = c.cmd.StdoutPipe(); err != nil {
		return err
	}
	c.out = bufio.NewReader(c.pipe)
	return c.cmd.Start()
}

// send writes to the process. If that has died, finish says why.
func (c *child) send(input []byte) error {
	if err := c.started(); err != nil {
		return err
	}
	_, _ = c.in.Write(input)
	return nil
}

// kill ends a started process whose further output is not needed.
func (c *child) kill() {
	_ = c.cmd.Process.Kill()
	_ = c.finish()
}
