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

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A Script is a run of a task's program.
type Script struct {
	Task string
	// Cmd is ready to start.
	Cmd *exec.Cmd
	// Outputs are the files that it writes. If there are none, those of the
	// session directory that change while it runs are recorded.
	Outputs []string
	// AlsoGood are exit codes that complete the task, as 0 does.
	AlsoGood []int
}

// Run starts the task if need be, runs its script, and completes or fails it.
// The wave file is not locked meanwhile. If the script is killed the task
// stays InProgress, and Resume reports it.
func (s *Session) Run(script Script) (Result, error) {
	if _, err := exec.LookPath(script.Cmd.Path); err != nil {
		return Result{}, &Refusal{
			Reason: InvalidInput, Message: fmt.Sprintf("cannot run %q: %v", script.Cmd.Args[0], errors.Unwrap(err)),
			Hint: "no shell is used: give the program and each argument as a word of its own, or `sh -c '…'`",
		}
	}
	var running *lockedfile.Lock
	_, err := s.change(func(st *state, now time.Time) (err error) {
		running, err = s.launch(st, script, now)
		return err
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
	failure := runToEnd(script.Cmd)
	took := time.Since(began)
	outputs := []string{}
	for _, path := range script.Outputs {
		outputs = append(outputs, s.name(path))
	}
	if len(outputs) == 0 {
		outputs = append(outputs, s.writtenSince(before)...)
	}

	var t *task
	st, err := s.change(func(st *state, now time.Time) error {
		t = st.find(script.Task)
		if t == nil {
			return st.unknown("run", script.Task)
		}
		t.entry.Set("script_output_files", outputs)
		t.entry.Set("script_duration_seconds", math.Round(took.Seconds()*1000)/1000)
		st.recordExit(t, script, failure, now)
		running.Release() // before the file is saved, so that a killed script is recorded as incomplete
		return nil
	})
	if err != nil {
		return Result{}, fmt.Errorf("the script ran (%s), but that could not be recorded: %w", script.Cmd.ProcessState, err)
	}
	return st.result(t), nil
}

// launch records that a script begins, and takes the lock by which other processes can tell
// that it is running.
func (s *Session) launch(st *state, script Script, now time.Time) (*lockedfile.Lock, error) {
	t := st.find(script.Task)
	if t != nil && s.runQueue(t).Busy() {
		return nil, &Refusal{Reason: Running, Message: "the script of " + t.id + " is still running", Hint: "let it finish, or end it"}
	}
	if t == nil || t.status != InProgress || t.passedOver {
		if _, err := st.take(Step{Action: Start, Task: script.Task}, now); err != nil {
			return nil, err
		}
	}
	t.entry.Set("is_script_task", true)
	t.entry.Ensure("script_path", scriptPath(script.Cmd.Args))
	t.entry.Set("script_command", commandLine(script.Cmd.Args))
	t.entry.Set("script_exit_code", nil)
	t.entry.Ensure("script_output_files", emptyList{})
	t.entry.Set("script_executed_at", timestamp(now))
	return s.runQueue(t).Acquire()
}

// recordExit records how a script ended. If the script has changed its own task's status, that
// status stays.
func (s *state) recordExit(t *task, script Script, failure error, now time.Time) {
	const context = "run"
	ended := script.Cmd.ProcessState
	if ended != nil && ended.Exited() {
		t.entry.Set("script_exit_code", ended.ExitCode())
	}
	switch {
	case t.status != InProgress:
	case ended == nil:
		s.fail(t, context, failure.Error(), now)
	case !ended.Exited():
		s.logError(t, context, "the script was cut short by a "+ended.String(), now)
	case ended.Success() || slices.Contains(script.AlsoGood, ended.ExitCode()):
		s.complete(t, now)
	default:
		s.fail(t, context, fmt.Sprintf("the script exited with status %d", ended.ExitCode()), now)
	}
}

// runQueue returns the lock that is held while a task's script runs. Unlike a process id in
// the file, it cannot go stale: the kernel frees it if we die.
func (s *Session) runQueue(t *task) lockedfile.Queue {
	queue := s.Queue()
	queue.Dir += fmt.Sprintf("-run-%.8x", sha256.Sum256([]byte(t.id)))
	return queue
}

func (s *Session) killed(t *task) bool { return t.launched() && !s.runQueue(t).Busy() }

// runToEnd runs a program and waits for it. SIGINT and SIGTERM are passed on to it, and do not
// end this process.
func runToEnd(cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			return err
		case request := <-signals:
			_ = cmd.Process.Signal(request)
		}
	}
}

// scriptPath returns the script of "python3 fix.py", or else the program.
func scriptPath(args []string) string {
	if len(args) > 1 && !strings.ContainsAny(args[0], `/\`) && isScriptName(args[1]) {
		return args[1]
	}
	return args[0]
}

func isScriptName(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return dot > 0 && !strings.Contains(word, " ") && slices.Contains([]string{"py", "sh", "js", "mjs", "ts", "rb", "pl"}, word[dot+1:])
}

func commandLine(args []string) string { return strings.Join(seq.Map(args, shell.Word), " ") }
