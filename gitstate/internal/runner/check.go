package runner

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/process"
	"github.com/gsd-state/gsd-state/internal/gate"
	"github.com/gsd-state/gsd-state/internal/runlog"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A check is a shell command, and its directory from the top of the tree.
type check struct{ command, dir string }

func (c check) String() string { return "`" + markdown.Shorten(markdown.OneLine(c.command), 60) + "`" }

// checksFor returns what must pass for these steps to count. It reads the plans
// as they were before the attempt, so that an agent cannot ease its own checks.
func (r *run) checksFor(steps []Step, before git.ID) ([]check, error) {
	var checks []check
	add := func(commands []string, dir string) {
		for _, command := range commands {
			if c := (check{command, dir}); !slices.Contains(checks, c) {
				checks = append(checks, c)
			}
		}
	}
	for _, step := range steps {
		if !r.PlanChecks || step.File == "" {
			continue
		}
		text, err := r.tree.File(before, step.File)
		if text == nil && err == nil {
			text, err = gate.Tree(r.site.Top).Read(step.File, textfile.MaxSize)
		}
		if err != nil {
			return nil, err
		}
		add(automatedCommands(string(text)), r.site.Root)
	}
	add(r.Checks, r.site.Here)
	return checks, nil
}

var automatedTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<(/?)automated(?:\s[^<>]*)?>`) })

// automatedCommands returns the commands in a plan's <automated> elements.
func automatedCommands(plan string) []string {
	var commands []string
	start := -1
	for _, tag := range automatedTag().FindAllStringSubmatchIndex(plan, -1) {
		if closes := tag[3] > tag[2]; !closes {
			start = tag[1] // an earlier one that is never closed is prose
		} else if start >= 0 {
			// GSD writes MISSING where a test is yet to be made.
			if command := unwrap(plan[start:tag[0]]); command != "" && !strings.HasPrefix(command, "MISSING") {
				commands = append(commands, command)
			}
			start = -1
		}
	}
	return commands
}

// unwrap takes a command out of the XML and markdown that planners put around it.
func unwrap(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if data, ok := strings.CutPrefix(text, "<![CDATA["); ok {
		return strings.TrimSpace(strings.TrimSuffix(data, "]]>"))
	}
	if strings.HasPrefix(text, "```") {
		_, text, _ = strings.Cut(strings.TrimSuffix(text, "```"), "\n")
	} else if strings.Count(text, "`") == 2 && strings.HasPrefix(text, "`") && strings.HasSuffix(text, "`") {
		text = strings.Trim(text, "`")
	}
	return strings.TrimSpace(strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'").Replace(text))
}

// check runs the checks for completed steps, up to the first that fails.
func (r *run) check(ctx context.Context, a *attempt, steps []Step) (*objection, error) {
	checks, err := r.checksFor(steps, a.Base)
	if err != nil {
		return nil, err
	}
	for i, c := range checks {
		a.CheckLog = r.logFile(a, fmt.Sprintf(".check-%d", i+1))
		result, err := r.shell(ctx, a, runlog.Check, c, a.CheckLog)
		switch {
		case err != nil:
			return nil, err
		case result.Cut != nil && ctx.Err() != nil:
			return &objection{kind: unchecked, reason: result.Cut.Error() + " before the checks had passed"}, nil
		case result.Cut != nil || !result.OK:
			return &objection{rejected, fmt.Sprintf("the check %s failed (%s)", c, ending(result)), lastLines(result.Tail)}, nil
		}
	}
	return nil, nil
}

// shell runs a check or the setup in the attempt's tree.
func (r *run) shell(ctx context.Context, a *attempt, kind runlog.Kind, c check, log string) (process.Result, error) {
	event := a.event(kind, markdown.OneLine(c.command))
	event.Log = log
	r.emit(event)
	ctx, cancel := withTimeout(ctx, r.CheckTimeout)
	defer cancel()
	return r.processes.Run(ctx, process.Command{
		Args: []string{"sh", "-c", c.command}, Dir: filepath.Join(r.treeOf(a).Top, c.dir), Env: r.environment(a), Log: log,
	})
}

func ending(result process.Result) string {
	if result.Cut != nil {
		return result.Cut.Error()
	}
	return result.Status
}
