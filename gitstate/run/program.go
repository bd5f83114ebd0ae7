package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A program is started anew for each attempt, and reads its prompt from standard input.
type program struct {
	agent.Program
	// file is the program's, as it is found from any directory.
	file string
	// isPreset is set unless its command line is all the user's.
	isPreset bool
	waitOn   *regexp.Regexp
	idle     time.Duration
}

// CheckAgents says why the options' agents do not fit them, if they do not.
func (o Options) CheckAgents() error {
	_, err := o.knownPrograms()
	return err
}

func (o Options) knownPrograms() (programs []program, err error) {
	if len(o.Presets) > 1 && len(o.Agent) > 0 {
		return nil, errors.New("with several agents, give each its own arguments, as in --agent 'claude --model opus'")
	}
	if len(o.Presets) == 0 {
		programs = []program{{Program: agent.Typed(o.Agent), waitOn: o.WaitOn, idle: o.Idle}}
	}
	for _, words := range o.Presets {
		known, err := agent.Named(words[0], slices.Concat(words[1:], o.Agent))
		if err != nil {
			return nil, err
		}
		programs = append(programs, program{Program: known, isPreset: true, waitOn: o.WaitOn, idle: o.Idle})
	}
	for _, p := range programs {
		if o.BudgetUSD > 0 && !p.ReportsCost() {
			return nil, fmt.Errorf("--budget cannot be kept, since no cost is known for %s; bound the run with --for", p.Name())
		}
	}
	return programs, nil
}

// find looks for the program's file.
func (p *program) find() error {
	file, err := exec.LookPath(p.Command(agent.Job{}).Args[0])
	if err != nil {
		return fmt.Errorf("%w the agent: %w; install it, or put it on PATH", process.ErrStart, err)
	}
	p.file, err = filepath.Abs(file)
	return err
}

// withScriptPath gives the script in such as "sh agent.sh" its full path if git does
// not track it, since the workspaces then have no copy.
func withScriptPath(dir string, words []string) []string {
	if len(words) < 2 || !filepath.IsLocal(words[1]) {
		return words
	}
	script, _ := filepath.Abs(filepath.Join(dir, words[1]))
	if !ospath.Exists(script) || ospath.IsDir(script) {
		return words
	}
	if _, err := (git.Client{Top: dir}).Run("cat-file", "-e", "HEAD:./"+filepath.ToSlash(words[1])); err == nil {
		return words
	}
	return slices.Concat([]string{words[0], script}, words[2:])
}

// introduction says how a preset is started, or that there is one for a typed program.
func (p program) introduction(job agent.Job) string {
	if p.isPreset {
		return "the agent is: " + commandLine(p.Command(job))
	}
	if _, err := agent.Named(p.Name(), nil); err == nil {
		return fmt.Sprintf("%s is run as typed; with `--agent %[1]s` it would be allowed to commit, and its events would be read", p.Name())
	}
	return ""
}

func commandLine(c agent.Command) string {
	var words []string
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		words = append(words, name+"="+shell.Word(value))
	}
	for _, arg := range c.Args {
		words = append(words, shell.Word(arg))
	}
	return strings.Join(words, " ")
}

// A start is one of the program.
type start struct {
	agent.Job
	// Log is the file for its output.
	Log string
	// Watch is given a function that says what the agent is doing.
	Watch func(doing func() string)
	Warn  func(string)
}

// work returns once the agent has ended, by itself or with the context. Its
// error is for one that could not be started.
func (p program) work(ctx context.Context, processes *process.Supervisor, job start) (Exit, error) {
	command := p.Command(job.Job)
	if err := command.File.Write(); err != nil {
		return Exit{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ask := p.asker(processes, job, command)
	var reader *agent.Reader
	var counting sync.WaitGroup
	result, err := processes.Run(ctx, process.Command{
		Args: append([]string{p.file}, command.Args[1:]...), Dir: job.Dir, Env: slices.Concat(job.Env, command.Env),
		Input: job.Prompt, Log: job.Log, Idle: p.idle, Interrupt: command.Interrupt,
		Filter: func(log io.Writer) io.WriteCloser {
			if p.isPreset {
				fmt.Fprintln(log, "$", commandLine(command))
			}
			reader = agent.Read(p.Program, job.Job, log)
			reader.OnOverspent = func() { stop(errors.New("its share of --budget was spent")) }
			job.Watch(reader.Doing)
			if job.BudgetUSD > 0 {
				counting.Go(func() { keepCounting(ctx, reader, ask) })
			}
			return reader
		},
	})
	stop(nil)
	counting.Wait()
	if err != nil {
		return Exit{}, err
	}
	if err := reader.CountSubagents(ask); err != nil {
		job.Warn("the cost of an attempt leaves out its subagents: " + err.Error())
	}
	exit := Exit{Status: result.Status, Failed: !result.OK && result.Cut == nil}
	exit.Report = reader.Report(exit.Failed, p.waitOn)
	if result.Cut != nil {
		exit.Cut = result.Cut.Error()
	}
	return exit, nil
}

// countEvery bounds how long subagents can spend past the budget.
const countEvery = 20 * time.Second

// keepCounting has the reader learn what subagents cost while they work.
func keepCounting(ctx context.Context, reader *agent.Reader, ask agent.Asker) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(countEvery):
			_ = reader.CountSubagents(ask) // the count after the attempt reports a lasting fault
		}
	}
}

// asker starts the program once more, for a short answer. An attempt that was ended has cost something too.
func (p program) asker(processes *process.Supervisor, job start, command agent.Command) agent.Asker {
	return func(args ...string) ([]byte, error) {
		cmd := exec.Command(p.file, args...)
		var answer bytes.Buffer
		cmd.Dir, cmd.Env, cmd.Stdout = job.Dir, slices.Concat(os.Environ(), job.Env, command.Env), &answer
		err := processes.Bounded(context.Background(), time.Minute)(cmd)
		return answer.Bytes(), err
	}
}
