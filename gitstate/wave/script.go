package wave

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A Script is a program that "gsd-state wave run" runs to do a task.
type Script struct {
	Task string
	// Args are the program and its arguments. It inherits this process's standard input, output and error.
	Args []string
	// Outputs are the files that the program writes. If empty, the files below Session.Dir that change while it
	// runs are recorded.
	Outputs []string
	// AllowedExits are exit codes that complete the task, as 0 does.
	AllowedExits []int
}

// Run starts the task if need be, runs its script, and completes or fails it.
// The wave file is not locked meanwhile. If the script is killed the task
// stays InProgress, and Resume reports it.
func (s *Session) Run(script Script) (Result, error) {
	if _, err := exec.LookPath(script.Args[0]); err != nil {
		const hint = "no shell is used: give the program and each argument as a word of its own, or `sh -c '…'`"
		return Result{}, &Refusal{InvalidInput, fmt.Sprintf("cannot run %q: %v", script.Args[0], errors.Unwrap(err)), hint}
	}
	var running *lockedfile.Lock
	_, err := s.change(func(st *state, now time.Time) (_ *task, err error) {
		running, err = s.recordStart(st, script, now)
		return nil, err
	})
	if running != nil {
		defer running.Release()
	}
	if err != nil {
		return Result{}, err
	}

	var before []file
	if len(script.Outputs) == 0 {
		before = s.files()
	}
	began := time.Now()
	ended, failure := runToEnd(script.Args)
	took := time.Since(began)
	outputs := seq.Map(script.Outputs, s.storedName)
	if len(outputs) == 0 {
		outputs = append(outputs, s.writtenSince(before)...)
	}

	result, err := s.change(func(st *state, now time.Time) (*task, error) {
		t := st.find(script.Task)
		if t == nil {
			return nil, st.errNoTask("run", script.Task)
		}
		t.entry.Set("script_output_files", outputs)
		t.entry.Set("script_duration_seconds", math.Round(took.Seconds()*1000)/1000)
		if ended != nil && ended.Exited() {
			t.entry.Set("script_exit_code", ended.ExitCode())
		}
		switch {
		case t.status != InProgress: // the script has changed its own task's status, which stays
		case ended == nil:
			st.fail(t, "run", failure.Error(), now)
		case !ended.Exited():
			st.logError(t, "run", "the script was cut short by a "+ended.String(), now)
		case ended.Success() || slices.Contains(script.AllowedExits, ended.ExitCode()):
			st.complete(t, now)
		default:
			st.fail(t, "run", fmt.Sprintf("the script exited with status %d", ended.ExitCode()), now)
		}
		running.Release() // before the file is saved, so that a killed script is recorded as incomplete
		return t, nil
	})
	if err != nil {
		return Result{}, fmt.Errorf("the script ran (%s), but that could not be recorded: %w", ended, err)
	}
	return result, nil
}

// recordStart records that a script begins, and takes the lock by which other processes can tell
// that it is running.
func (s *Session) recordStart(st *state, script Script, now time.Time) (*lockedfile.Lock, error) {
	t := st.find(script.Task)
	if t != nil && s.scriptQueue(t).Busy() {
		return nil, &Refusal{Running, "the script of " + t.id + " is still running", "let it finish, or end it"}
	}
	if t == nil || t.status != InProgress || t.passedOver {
		if _, err := st.apply(Step{Action: Start, Task: script.Task}, now); err != nil {
			return nil, err
		}
	}
	t.entry.Set("is_script_task", true)
	t.entry.Ensure("script_path", scriptPath(script.Args))
	t.entry.Set("script_command", commandLine(script.Args))
	t.entry.Set("script_exit_code", nil)
	t.entry.Ensure("script_output_files", emptyList{})
	t.entry.Set("script_executed_at", timestamp(now))
	return s.scriptQueue(t).Acquire()
}

// scriptQueue returns the lock that is held while a task's script runs. Unlike a process id in the wave file, it
// cannot go stale: the kernel frees it if this process dies.
func (s *Session) scriptQueue(t *task) lockedfile.Queue {
	queue := s.Queue()
	queue.Dir += fmt.Sprintf("-run-%.8x", sha256.Sum256([]byte(t.id)))
	return queue
}

// scriptKilled reports whether a task's script was started, left no exit code, and no longer runs.
func (s *Session) scriptKilled(t *task) bool { return t.scriptUnfinished() && !s.scriptQueue(t).Busy() }

// runToEnd runs a program and waits for it. SIGINT and SIGTERM are passed on to it, and do not
// end this process. The ProcessState is nil if the program could not be started.
func runToEnd(args []string) (*os.ProcessState, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		for received := range signals {
			_ = cmd.Process.Signal(received) // it fails if the program has just ended
		}
	}()
	err := cmd.Wait()
	return cmd.ProcessState, err
}

var scriptName = lazyregexp.New(`^[^ ]+\.(py|sh|js|mjs|ts|rb|pl)$`)

// scriptPath returns the script in a command such as "python3 fix.py", or else the program.
func scriptPath(args []string) string {
	if len(args) > 1 && !strings.ContainsAny(args[0], `/\`) && scriptName().MatchString(args[1]) {
		return args[1]
	}
	return args[0]
}

func commandLine(args []string) string { return strings.Join(seq.Map(args, shell.Word), " ") }
