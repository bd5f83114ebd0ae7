package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"reflect"
	"time"
)

// A complaintFilter passes on git's standard error, but holds back a complaint
// about a file for as long as git says nothing else. It looks for the file's
// name, which is the same in every language.
type complaintFilter struct {
	to    io.Writer
	about string

	begun bool
	held  []byte
}

func (f *complaintFilter) Write(text []byte) (int, error) {
	isComplaint := !f.begun && bytes.Contains(text, []byte(f.about))
	f.begun = true
	f.held = append(f.held, text...)
	if !isComplaint {
		f.release()
	}
	return len(text), nil
}

func (f *complaintFilter) release() {
	if f.to != nil && len(f.held) > 0 {
		_, _ = f.to.Write(f.held)
	}
	f.held = nil
}

// run runs git with its standard error through the filter.
func (f *complaintFilter) run(cmd *exec.Cmd) error {
	out, in, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = out.Close() }()
	cmd.Stderr = in
	if !isFile(f.to) && reflect.ValueOf(f.to).Comparable() && cmd.Stdout == f.to {
		cmd.Stdout = in // one writer must not be written to twice at once
	}
	copied := make(chan error)
	go func() {
		_, err := io.Copy(f, out)
		copied <- err
	}()
	err = cmd.Run()
	_ = in.Close()
	// A hook may leave a job behind, such as a push, which keeps the pipe open.
	// We do not wait for that, and cat reads on so that no broken pipe ends it.
	_ = out.SetReadDeadline(time.Now().Add(time.Second))
	if errors.Is(<-copied, os.ErrDeadlineExceeded) {
		rest := exec.Command("cat")
		rest.Stdin = out
		if isFile(f.to) {
			rest.Stdout = f.to
		}
		if rest.Start() == nil {
			go rest.Wait() //nolint:errcheck // it outlives the commit
		}
	}
	return err
}

func isFile(stream io.Writer) bool {
	_, ok := stream.(*os.File)
	return ok
}

// isTerminal reports whether a person is watching a stream. Their hooks may
// ask questions and use colours there, which a pipe would turn off.
func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&fs.ModeCharDevice != 0 && !os.SameFile(info, null)
}
