package run

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/markdown"
)

// A shellCommand is a check, or a step of a setup.
type shellCommand struct {
	// dir is from the top of the working tree.
	line, dir string
	// masked is the line without its secrets. Only that is shown or committed.
	masked string
}

func (r *run) command(line, dir string) shellCommand {
	return shellCommand{line: line, dir: dir, masked: r.secrets.Mask(line)}
}

func (c shellCommand) String() string {
	return "`" + markdown.Shorten(markdown.OneLine(c.masked), 60) + "`"
}

// runAll runs checks or the steps of a setup in a workspace, up to the first that fails.
func (r *run) runAll(ctx context.Context, a *attempt, w *workspace.Workspace, kind runlog.Kind, commands []shellCommand) (*objection, error) {
	for _, c := range commands {
		if !ospath.IsDir(w.Path(c.dir)) {
			return &objection{reason: fmt.Sprintf("the commit has no %s, where the %s %s runs", c.dir, kind, c)}, nil
		}
		a.logs++
		event := a.event(kind, c.masked)
		event.Log = fmt.Sprintf("%s.%s-%d.log", r.logName(a), kind, a.logs)
		result, err := r.runOne(ctx, a, w, c, event)
		switch {
		case err != nil:
			return nil, err
		case result.Cut != nil && ctx.Err() != nil:
			return &objection{kind: unchecked, reason: result.Cut.Error() + " before the checks had passed"}, nil
		case result.Cut != nil || !result.OK:
			reason := fmt.Sprintf("the %s %s failed (%s)", kind, c, ending(result))
			return &objection{kind: checkFailed, reason: reason, output: agent.LastLines(result.Tail), log: event.Log, isSetup: kind == runlog.Setup}, nil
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
	r.emit(event)
	ctx, cancel := withTimeout(ctx, r.CheckTimeout)
	defer cancel()
	return r.processes.Run(ctx, process.Command{Args: []string{sh, "-c", c.line}, Dir: w.Path(c.dir), Env: r.environment(a, w), Log: event.Log})
}

func ending(result process.Result) string {
	if result.Cut != nil {
		return result.Cut.Error()
	}
	return result.Status
}

// findShell returns the sh for the checks, the setup and --notify.
func findShell() (string, error) {
	sh, err := exec.LookPath("sh")
	if err != nil && runtime.GOOS == "windows" {
		helpers, _ := git.Client{}.Run("--exec-path") // without it nothing is found
		sh, err = exec.LookPath(shellOfGitForWindows(strings.TrimSpace(helpers)))
	}
	if err != nil {
		return "", fmt.Errorf("%w the checks, the setup or --notify: there is no sh; put one on PATH", process.ErrStart)
	}
	return sh, nil
}

// shellOfGitForWindows returns the sh that comes with git, which is not on PATH
// by default. Git's helpers are in such as Git/mingw64/libexec/git-core. The sh
// in Git/bin puts the usual Unix tools on its PATH.
func shellOfGitForWindows(helpers string) string {
	return filepath.Join(helpers, "..", "..", "..", "bin", "sh")
}
