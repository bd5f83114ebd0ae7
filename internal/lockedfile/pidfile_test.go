package lockedfile

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestPIDFileIsTakenOverAsGSDToolsWould(t *testing.T) {
	t.Parallel()
	living, _ := startHolder(t, Queue{Dir: t.TempDir()})
	dead, kill := startHolder(t, Queue{Dir: t.TempDir()})
	kill()
	for _, test := range []struct {
		name, owner string
		age         time.Duration
		taken       bool
	}{
		{"a living owner", strconv.Itoa(living), 0, false},
		{"a living owner after a minute", strconv.Itoa(living), 61 * time.Second, true},
		{"a dead owner", strconv.Itoa(dead) + "\n", 0, true},
		{"an owner that has yet to write", "", -time.Hour, false},
		{"other content after a second", "{}", 2 * time.Second, true},
		{"a number too large for a process id", "99999999999999999999", 2 * time.Second, true},
	} {
		path, since := filepath.Join(t.TempDir(), "STATE.md"+PIDSuffix), time.Now().Add(-test.age)
		check(t, errors.Join(os.WriteFile(path, []byte(test.owner), 0o666), os.Chtimes(path, since, since)))
		release, err := impatient(Queue{}).HoldPIDFile(path)
		owner, _ := os.ReadFile(path)
		if !test.taken {
			if !errors.Is(err, ErrTimeout) || string(owner) != test.owner {
				t.Errorf("%s: got %v, and the file holds %q", test.name, err, owner)
			}
			continue
		}
		if err != nil || string(owner) != strconv.Itoa(os.Getpid()) {
			t.Fatalf("%s: got %v, and the file holds %q", test.name, err, owner)
		}
		release()
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s: the file is still there", test.name)
		}
	}
}

func TestPIDFileThatWasTakenOverIsNotReleased(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "STATE.md"+PIDSuffix)
	release, err := Queue{}.HoldPIDFile(path)
	check(t, err)
	check(t, os.WriteFile(path, []byte("1"), 0o666))
	release()
	_, err = os.Stat(path)
	check(t, err)
}
