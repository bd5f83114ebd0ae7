package git

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// maxLockRaces limits how often a git command is tried, when other processes keep taking the
// index lock just before it.
const maxLockRaces = 20

// A Trailer is a line "Name: Value" at the end of a commit's message.
type Trailer struct{ Name, Value string }

// A CommitRun holds the arguments, trailers and streams for running "git commit".
type CommitRun struct {
	// Args are passed to "git commit" unchanged.
	Args []string
	// Trailers are added as they are, whatever the user's trailer.* settings say.
	Trailers []Trailer
	// Env is added to git's environment.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// userClient returns a Client that runs git in the directory given to Open, not at the top of the working tree, so
// that the user's relative paths keep their meaning.
func (r *Repo) userClient() Client { return r.Client().At(r.Path(r.Prefix)) }

// RunCommit runs "git commit" for the user. If git fails, the error is an
// *exec.ExitError, and git has said why on the run's streams.
func (r *Repo) RunCommit(run CommitRun) error {
	settings, flags, err := r.trailerOptions(run.Trailers, ReadCommitOptions(run.Args).amend)
	if err != nil {
		return err
	}
	run.Args = append(flags, run.Args...)
	return r.retryCommit(settings, run)
}

// CommitMessage makes an empty commit with a message that already has all its trailers. Staged
// files stay staged. The pre-commit and commit-msg hooks are skipped, since the commit has no
// files to check.
func (r *Repo) CommitMessage(message string, run CommitRun) error {
	run.Args = append([]string{"--quiet", "--allow-empty", "--only", "--no-verify", "--cleanup=whitespace", "--message=" + message}, run.Args...)
	// Mark the message as UTF-8, whatever i18n.commitEncoding says. Git converts it for display.
	return r.retryCommit([]string{commitEncoding + "=" + utf8Name}, run)
}

// trailerOptions returns the settings and flags that make "git commit" add the trailers. Each trailer goes by an
// alias, such as gsd-state-0, so that the user's trailer.* settings cannot rewrite, move or drop it.
func (r *Repo) trailerOptions(trailers []Trailer, amend bool) (settings, flags []string, err error) {
	if len(trailers) == 0 {
		return nil, nil, nil
	}
	ifExists := "addIfDifferentNeighbor"
	if amend {
		ifExists = "replace"
	}
	for i, trailer := range trailers {
		value, err := r.encode(trailer.Value)
		if err != nil {
			return nil, nil, err
		}
		alias := fmt.Sprintf("gsd-state-%d", i)
		for _, setting := range []string{"key=" + trailer.Name + ": ", "where=end", "ifMissing=add", "ifExists=" + ifExists} {
			settings = append(settings, "trailer."+alias+"."+setting)
		}
		flags = append(flags, "--trailer="+alias+"="+value)
	}
	if separators := r.Config("trailer.separators"); separators != "" && !strings.Contains(separators, ":") {
		settings = append(settings, "trailer.separators="+separators+":")
	}
	return settings, flags, nil
}

// retryCommit runs "git commit", and again if another process, such as an editor's git status,
// held the index lock. That is safe, because git takes the lock before it runs a hook or an
// editor, or reads the message.
func (r *Repo) retryCommit(settings []string, run CommitRun) error {
	_, inputIsFile := run.Stdin.(*os.File) // a reader that is not a file is used up by the first try
	repeatable := (run.Stdin == nil || inputIsFile) && !ReadCommitOptions(run.Args).pathsFromFile
	message := filepath.Join(r.Dir, "COMMIT_EDITMSG")
	call := Call{Env: run.Env, Stdin: run.Stdin, Stdout: run.Stdout, settings: settings}
	for try := 1; ; try++ {
		free := r.WaitForIndex() == nil // if index.lock stays, let git report it
		cmd := r.userClient().command(call, append([]string{"commit"}, run.Args...))
		cmd.Stderr = run.Stderr
		if !repeatable || !free || try == maxLockRaces || isTerminal(run.Stderr) {
			return cmd.Run()
		}
		drafted := modified(message)
		stderr := &complaintFilter{to: run.Stderr, about: filepath.Base(r.index) + ".lock"}
		err := stderr.run(cmd)
		if stderr.held == nil || cmd.ProcessState.ExitCode() != statusFatal || modified(message) != drafted {
			stderr.release()
			return err
		}
		time.Sleep(time.Duration(try) * time.Millisecond)
	}
}

// modified returns a file's modification time in nanoseconds, or 0 if the file is missing.
func modified(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
