package git

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os/exec"
	"sync"
)

// A child is a git process that waits for its input. Starting git takes longer
// than most of what we ask of it, so children start early and side by side.
type child struct {
	in      io.WriteCloser
	out     *bufio.Reader
	started func() error
	// finish ends the input, and returns how the process ended.
	finish func() error
}

func startChild(cmd *exec.Cmd) *child {
	var stderr bytes.Buffer
	cmd.Stderr, cmd.Env = &stderr, append(cmd.Env, inEnglish)
	var out io.ReadCloser
	c := &child{}
	c.started = sync.OnceValue(func() error {
		var inErr, outErr error
		c.in, inErr = cmd.StdinPipe()
		out, outErr = cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr); err != nil {
			return err
		}
		c.out = bufio.NewReader(out)
		return explain(cmd, cmd.Start(), "")
	})
	c.finish = sync.OnceValue(func() error {
		if err := c.started(); err != nil {
			return err
		}
		_, _ = c.in.Close(), out.Close()
		err := cmd.Wait()
		return explain(cmd, err, stderr.String())
	})
	go c.started() //nolint:errcheck // send and finish return it
	return c
}

// send writes to the process. If that has died, finish says why.
func (c *child) send(input []byte) error {
	if err := c.started(); err != nil {
		return err
	}
	_, _ = c.in.Write(input)
	return nil
}
