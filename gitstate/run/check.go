package run

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

// A check is a shell command, and its directory from the top of the tree.
type check struct{ command, dir string }

func (c check) String() string { return "`" + markdown.Shorten(markdown.OneLine(c.command), 60) + "`" }

// checksWith returns the run's checks, after those of some plans if it has asked for them.
func (r *run) checksWith(ofPlans []string) []check {
	var checks []check
	add := func(commands []string, dir string) {
		for _, command := range commands {
			if c := (check{command, dir}); !slices.Contains(checks, c) {
				checks = append(checks, c)
			}
		}
	}
	if r.PlanChecks {
		add(ofPlans, r.site.Root)
	}
	add(r.Checks, r.site.Here)
	return checks
}

// runChecks runs them in an attempt's place, up to the first that fails.
func (r *run) runChecks(ctx context.Context, a *attempt, checks []check) (*objection, error) {
	for i, c := range checks {
		if !isDir(filepath.Join(r.treeOf(a).Top, c.dir)) && c.dir != "." {
			return &objection{reason: fmt.Sprintf("it deletes %s, where the check %s runs", c.dir, c)}, nil
		}
		a.CheckLog = fmt.Sprintf("%s.check-%d.log", r.logName(a), i+1)
		result, err := r.shell(ctx, a, runlog.Check, c, a.CheckLog)
		switch {
		case err != nil:
			return nil, err
		case result.Cut != nil && ctx.Err() != nil:
			return &objection{kind: unchecked, reason: result.Cut.Error() + " before the checks had passed"}, nil
		case result.Cut != nil || !result.OK:
			return &objection{checkFailed, fmt.Sprintf("the check %s failed (%s)", c, ending(result)), agent.LastLines(result.Tail)}, nil
		}
	}
	return nil, nil
}

// shell runs a check or the setup in the attempt's place.
func (r *run) shell(ctx context.Context, a *attempt, kind runlog.Kind, c check, log string) (process.Result, error) {
	if ctx.Err() != nil {
		return process.Result{Cut: context.Cause(ctx)}, nil
	}
	event := a.event(kind, markdown.OneLine(c.command))
	event.Log = log
	r.emit(event)
	ctx, cancel := withTimeout(ctx, r.CheckTimeout)
	defer cancel()
	return r.processes.Run(ctx, process.Command{
		Args: []string{r.sh, "-c", c.command}, Dir: filepath.Join(r.treeOf(a).Top, c.dir), Env: r.environment(a), Log: log,
	})
}

func ending(result process.Result) string {
	if result.Cut != nil {
		return result.Cut.Error()
	}
	return result.Status
}

// findShell returns the sh for the checks, the setup and --notify, if there are any.
func findShell(o Options) (string, error) {
	if len(o.Checks) == 0 && !o.PlanChecks && o.Setup == "" && o.Notify == "" {
		return "", nil
	}
	sh, err := exec.LookPath("sh")
	if err != nil && runtime.GOOS == "windows" {
		helpers, _ := exec.Command("git", "--exec-path").Output() // without it nothing is found
		sh, err = exec.LookPath(shellOfGitForWindows(strings.TrimSpace(string(helpers))))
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
