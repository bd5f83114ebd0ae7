package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/runenv"
	"github.com/gsd-state/gsd-state/markdown"
)

// A shellCommand is a check, or one command of a setup.
type shellCommand struct {
	// line is the command for "sh -c". dir is where it runs, relative to the top of the workspace.
	line, dir string
	// masked is the line without its secrets. Only that is shown or committed.
	masked string
}

func (r *run) command(line, dir string) shellCommand {
	return shellCommand{line: line, dir: dir, masked: r.branch.Secrets.Mask(line)}
}

func (c shellCommand) String() string {
	return "`" + markdown.Shorten(markdown.OneLine(c.masked), 60) + "`"
}

// runAll runs checks or a setup's commands in a workspace, up to the first that fails.
func (r *run) runAll(ctx context.Context, a *attempt, w *workspace.Workspace, kind runlog.Kind, commands []shellCommand) (*gate.Refusal, error) {
	for _, c := range commands {
		if !ospath.IsDir(w.Path(c.dir)) {
			return &gate.Refusal{Kind: gate.BrokenRule, Reason: fmt.Sprintf("the commit has no %s, where the %s %s runs", c.dir, kind, c)}, nil
		}
		a.logs++
		event := a.event(kind, c.masked)
		event.Log = fmt.Sprintf("%s.%s-%d.log", r.logName(a), kind, a.logs)
		result, err := r.runOne(ctx, a, w, c, event)
		switch {
		case err != nil:
			return nil, err
		case result.Cut != nil && ctx.Err() != nil:
			return &gate.Refusal{Kind: gate.Interrupted, Reason: result.Cut.Error() + " before the checks had passed"}, nil
		case result.Cut != nil || !result.OK:
			return &gate.Refusal{
				Kind: gate.CheckFailed, Reason: fmt.Sprintf("the %s %s failed (%s)", kind, c, howEnded(result)),
				Output: agent.LastLines(result.Tail), Log: event.Log, InSetup: kind == runlog.Setup,
			}, nil
		}
		if kind == runlog.Check {
			a.CheckLog = event.Log
		}
	}
	return nil, nil
}

func (r *run) runOne(ctx context.Context, a *attempt, w *workspace.Workspace, c shellCommand, event runlog.Event) (process.Result, error) {
	if ctx.Err() != nil {
		return process.Result{Cut: context.Cause(ctx)}, nil
	}
	sh, err := r.shell()
	if err != nil {
		return process.Result{}, err
	}
	r.Emit(event)
	ctx, cancel := withTimeout(ctx, r.CheckTimeout)
	defer cancel()
	return r.processes.Run(ctx, process.Command{Args: []string{sh, "-c", c.line}, Dir: w.Path(c.dir), Env: r.environment(a, w), Log: event.Log})
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, errors.New("timed out after "+runlog.Span(limit)))
}

func howEnded(result process.Result) string {
	if result.Cut != nil {
		return result.Cut.Error()
	}
	return result.Status
}

// environment returns the variables that the run adds for an attempt's agent, setup commands and checks.
func (r *run) environment(a *attempt, w *workspace.Workspace) []string {
	env := append(w.Env(),
		runenv.Task+"="+a.step.ID,
		board.AgentVariable+"="+a.Agent,
		"GSD_ATTEMPT="+strconv.Itoa(a.Number),
		runenv.Workspace+"="+w.Git.Top)
	if p := r.branch.Project; p.IsWorkstream() {
		env = append(env, "GSD_WORKSTREAM="+p.Name())
	}
	return withOwnProgram(env)
}

// withOwnProgram adds this executable's folder to PATH if agents would not find "gsd-state" otherwise.
func withOwnProgram(env []string) []string {
	const name = "gsd-state"
	if _, err := exec.LookPath(name); err == nil {
		return env
	}
	own, _ := os.Executable()
	if strings.TrimSuffix(filepath.Base(own), ".exe") != name {
		return env // this executable is not gsd-state, but another program that imports the package
	}
	path := os.Getenv("PATH")
	for _, variable := range env {
		if value, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			path = value
		}
	}
	return append(env, "PATH="+path+string(os.PathListSeparator)+filepath.Dir(own))
}

// findShell returns the sh for the checks, the setup and --notify.
func findShell() (string, error) {
	sh, err := exec.LookPath("sh")
	if err != nil && runtime.GOOS == "windows" {
		// Git for Windows has Git/bin/sh, which is not on PATH. Its helpers are in Git/mingw64/libexec/git-core.
		helpers, _ := git.Client{}.Run("--exec-path") // after a failure no sh is found
		sh, err = exec.LookPath(filepath.Join(helpers, "..", "..", "..", "bin", "sh"))
	}
	if err != nil {
		return "", fmt.Errorf("%w the checks, the setup or --notify: there is no sh; put one on PATH", process.ErrStart)
	}
	return sh, nil
}
