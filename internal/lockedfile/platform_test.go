package lockedfile

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// On Windows the rename fails until the reader has closed the file.
func TestWriteOutlastsAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = reader.Close() })
	err = Queue{Dir: t.TempDir()}.With(func(lock *Lock) error { return lock.Write(path, []byte("new")) })
	if text, _ := Read(path, 10); err != nil || string(text) != "new" {
		t.Errorf("the file holds %q after %v", text, err)
	}
}

func TestAProcessThatHasExitedIsNotAlive(t *testing.T) {
	child := exec.Command(os.Args[0], "-test.run=^$")
	child.Stdout = io.Discard
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	// On Windows this handle keeps the process there to be opened.
	held, _ := os.FindProcess(child.Process.Pid)
	if err := child.Wait(); err != nil {
		t.Fatal(err)
	}
	if isAlive(child.Process.Pid) || !isAlive(os.Getpid()) {
		t.Errorf("alive: the child %t, this process %t", isAlive(child.Process.Pid), isAlive(os.Getpid()))
	}
	runtime.KeepAlive(held)
}
