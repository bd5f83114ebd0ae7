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

// A complaintFilter passes git's standard error on to the user, unless all that git prints is an error about one
// file, such as index.lock. The command can then be retried quietly. The filter matches the file's name, because
// git translates the rest of the error.
type complaintFilter struct {
	to    io.Writer
	about string // the name of the file, such as index.lock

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

// release writes out the error text that the filter has withheld.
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
		cmd.Stdout = in // stdout and stderr go to one writer, so they must share a pipe too
	}
	copied := make(chan error)
	go func() {
		_, err := io.Copy(f, out)
		copied <- err
	}()
	err = cmd.Run()
	_ = in.Close()
	// A hook may start a background job, such as a push, which keeps git's stderr pipe open. We stop reading after
	// a second and let cat read the rest, so that the job does not die of a broken pipe.
	_ = out.SetReadDeadline(time.Now().Add(time.Second))
	if errors.Is(<-copied, os.ErrDeadlineExceeded) {
		rest := exec.Command("cat")
		rest.Stdin = out
		if isFile(f.to) {
			rest.Stdout = f.to
		}
		if rest.Start() == nil {
			go rest.Wait() //nolint:errcheck // cat may keep running after the commit
		}
	}
	return err
}

func isFile(stream io.Writer) bool {
	_, ok := stream.(*os.File)
	return ok
}

// isTerminal reports whether a stream is a terminal. Hooks may ask questions and use colours
// there, so it must not be replaced by a pipe.
func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil {
		return false
	}
	null, _ := os.Stat(os.DevNull)
	return info.Mode()&fs.ModeCharDevice != 0 && !os.SameFile(info, null)
}
