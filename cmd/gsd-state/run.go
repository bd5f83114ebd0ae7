package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// exitStopped is the status of a run that --for, --budget or a signal ended.
const exitStopped = 4

// maxJobs is far more than a machine can run. The limit only catches a typing error.
const maxJobs = 256

// presetIdle is how long a program named by --agent may print nothing before its attempt is ended, unless --idle
// is given. It is long, since some programs are silent while a subagent works.
const presetIdle = 30 * time.Minute

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FLAGS] [--agent NAME [-- ARGUMENTS] | -- PROGRAM [ARGUMENTS]]",
		Short: "Have an agent work through the project, and let git and your checks judge it",
		Long: "The agent is started once for each attempt, and reads what to do from standard input. It works in a\n" +
			"clone beside your checkout, and your branch moves only to work that keeps the rules and passes the checks.\n" +
			"Limits and outages are waited out, hangs are ended, and a stuck step is parked while the rest goes on.\n" +
			"The first Ctrl-C lets the attempt end, and the second ends it.\n" +
			"Exit status: 0 all done, 1 only parked work or a person's is left, or the agent cannot work,\n" +
			"4 stopped by --for, --budget, stop or a signal.",
		Example:           "gsd-state run --agent claude --check 'make test'\ngsd-state run --save --agent claude --agent codex --onto night\ngsd-state run --dry-run",
		Args:              argCount(0, unlimited),
		ValidArgsFunction: completeFiles,
	}
	flags := cmd.Flags()
	var o gitstate.RunOptions
	flags.SetInterspersed(false) // flags after the agent's program belong to that program
	agents := flags.StringArray("agent", nil, "start `NAME` so that it may commit: "+agent.Names+"; a second one works when the first cannot")
	flags.StringVar(&o.Onto, "onto", "", "land the work on `BRANCH`, which starts from HEAD if it is new")
	flags.StringArrayVar(&o.Checks, "check", nil, "land work only if the shell command `CMD` succeeds (default: the project's own test command)")
	flags.BoolVar(&o.NoCheck, "no-check", false, "land work without the project's own test command")
	flags.BoolVar(&o.PlanChecks, "plan-checks", false, "also run the plan's own <automated> commands")
	flags.DurationVar(&o.Timeout, "timeout", time.Hour, "end an attempt after `TIME`")
	flags.DurationVar(&o.Idle, "idle", 0, "end an attempt that prints nothing for `TIME` (default: 30m with --agent)")
	flags.DurationVar(&o.CheckTimeout, "check-timeout", 0, "end each check, and the setup, after `TIME` (default: as --timeout)")
	flags.DurationVar(&o.For, "for", 12*time.Hour, "end the run after `TIME`")
	flags.Float64Var(&o.BudgetUSD, "budget", 0, "let all attempts together spend `USD` dollars")
	flags.IntVar(&o.MaxFailures, "max-failures", 3, "park a step after `N` failures in a row")
	flags.IntVar(&o.MaxAttempts, "max-attempts", 10, "park a step after `N` attempts, waits aside")
	flags.DurationVar(&o.Pause, "pause", 30*time.Second, "wait `TIME` after a failure, and at first for a limit or an outage")
	waitOn := flags.String("wait-on", "", "know a rate or usage limit by `REGEX`, in place of the usual wording")
	flags.IntVar(&o.Jobs, "jobs", 1, "work on `N` plans at once")
	flags.StringVar(&o.Setup, "setup", "", "prepare each new workspace with the shell command `CMD`; '' for none (default: what the lock file calls for)")
	flags.BoolVar(&o.Worktree, "worktree", false, "copy only the ignored files that .worktreeinclude names, as for a worktree")
	flags.StringArrayVar(&o.Only, "only", nil, "work only on the list, phase or task `X`")
	flags.StringArrayVar(&o.Protect, "protect", nil, "refuse work that changes or deletes a file that matches `GLOB`")
	flags.BoolVar(&o.Strict, "strict", false, "refuse work that the report would flag")
	flags.StringVar(&o.Notify, "notify", "", "give the shell command `CMD` each parked, needs_person and end event, as JSON")
	dryRun := flags.Bool("dry-run", false, "print the first prompt, and stop")
	asJSON := flags.Bool("json", false, "print each event as a line of JSON")
	save := flags.Bool("save", false, "keep the other flags for later runs in this clone, and start nothing")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(*agents) > 0 && len(args) > 0 && flags.ArgsLenAtDash() != 0 {
			return usageError(fmt.Sprintf("unexpected %q; with --agent, give only more arguments for the program, after --", args[0]))
		}
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		defer repo.Close()
		given := givenSettings(flags, args)
		saved := slices.DeleteFunc(savedSettings(repo), func(s setting) bool { return given.replaces(s.name) })
		if err := saved.requireOwnFolder(repo); err != nil {
			return err
		}
		savedProgram, err := saved.apply(flags)
		if err != nil {
			return err
		}
		o.Agent, o.NoSetup = slices.Concat(savedProgram, args), flags.Changed("setup") && o.Setup == ""
		o.Settings = describeSettings(flags, saved, given)
		if err := completeAgent(&o, *agents, flags, *dryRun || *save); err != nil {
			return err
		}
		if err := completeRunOptions(&o, *waitOn); err != nil {
			return err
		}
		switch {
		case *save && *dryRun:
			return usageError("--save and --dry-run exclude each other")
		case *save:
			return saveSettings(repo, flags, given)
		case *dryRun:
			return printFirstPrompt(o, *asJSON)
		}
		return runAgents(o, *asJSON)
	}
	return cmd
}

func saveSettings(repo *git.Repo, flags *pflag.FlagSet, given settings) error {
	if err := given.save(repo); err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	all := savedSettings(repo)
	if len(all) == 0 {
		return usageError("--save needs flags to keep, such as --agent claude")
	}
	say("hint: a flag replaces the saved one of its name, and `git config --remove-section " + savedSection + "` forgets all")
	_, err := fmt.Printf("From now on `gsd-state run` uses: %s\n", printable(all.words(flags)))
	return err
}

// completeAgent adds the --agent flags to the options, and checks the flags that concern agents.
// startsNone is set if the command only prints or saves, and so needs no agent.
func completeAgent(o *gitstate.RunOptions, agents []string, flags *pflag.FlagSet, startsNone bool) error {
	for _, line := range agents {
		words := splitWords(line)
		if len(words) == 0 {
			return usageError(fmt.Sprintf("--agent %q: give a name and its arguments, as in 'claude --model opus'", line))
		}
		o.Presets = append(o.Presets, words)
	}
	if len(agents) > 0 && !flags.Changed("idle") {
		o.Idle = presetIdle
	}
	switch hasArgs := len(o.Agent) > 0; {
	case o.Idle < 0:
		return usageError("--idle cannot be negative; 0 turns it off")
	case flags.Changed("budget") && (!(o.BudgetUSD > 0) || math.IsInf(o.BudgetUSD, 0)):
		return usageError("--budget needs a sum of dollars above zero, such as 20 or 2.50")
	case len(agents) == 0 && !hasArgs && startsNone:
		return nil
	case len(agents) == 0 && !hasArgs:
		return usageError("name the agent with --agent (" + agent.Names + "), or any program after --")
	case len(agents) > 0 && hasArgs && o.Agent[0] == o.Presets[0][0]:
		return usageError(fmt.Sprintf("unexpected %q; with --agent, give only more arguments for the program, after --", o.Agent[0]))
	}
	if err := o.CheckAgents(); err != nil {
		return usageError(err.Error())
	}
	return nil
}

// splitWords splits a line as a shell would. It returns nothing if the line has an open quote, or
// syntax such as ; or |.
func splitWords(line string) []string {
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	if err != nil {
		return nil
	}
	if parser.Position >= 0 {
		return nil
	}
	return words
}

// completeRunOptions checks the flags of "run" that do not concern agents, and sets o.CheckTimeout and o.WaitOn.
func completeRunOptions(o *gitstate.RunOptions, waitOn string) (err error) {
	if o.CheckTimeout == 0 {
		o.CheckTimeout = o.Timeout
	}
	switch {
	case o.Timeout <= 0 || o.CheckTimeout <= 0 || o.For <= 0:
		return usageError("--timeout, --check-timeout and --for need a time above zero, such as 90s, 45m or 8h")
	case o.Pause < 0 || o.MaxFailures < 0 || o.MaxAttempts < 0:
		return usageError("--pause, --max-failures and --max-attempts cannot be negative; 0 turns each off")
	case o.Jobs < 1 || o.Jobs > maxJobs:
		return usageError(fmt.Sprintf("--jobs needs a number from 1 to %d", maxJobs))
	case slices.ContainsFunc(o.Checks, func(check string) bool { return strings.TrimSpace(check) == "" }):
		return usageError("--check needs a command, and an empty one would pass any work")
	case o.NoCheck && len(o.Checks) > 0:
		return usageError("--check and --no-check exclude each other")
	case waitOn == "":
		return nil
	}
	if o.WaitOn, err = regexp.Compile(waitOn); err != nil {
		return usageError("--wait-on: " + err.Error())
	}
	return nil
}

func printFirstPrompt(o gitstate.RunOptions, asJSON bool) error {
	var last runlog.Event
	o.Observe = func(e runlog.Event) {
		last = e
		if e.Kind.IsLeft() || e.Kind == runlog.Note {
			say(eventText(e))
		}
	}
	return inRepo(func(repo *gitstate.Repo) error {
		prompt, err := repo.FirstPrompt(o)
		switch {
		case errors.Is(err, run.ErrOption):
			return usageError(err.Error())
		case err != nil:
			return err
		case prompt == "":
			say("there is no prompt: " + last.Message)
			return runStatus(last.Ending)
		case asJSON:
			return printJSONLine(struct {
				Event  string `json:"event"`
				Prompt string `json:"prompt"`
			}{"prompt", prompt})
		}
		_, err = fmt.Print(printable(prompt))
		return err
	})
}

func runAgents(o gitstate.RunOptions, asJSON bool) error {
	ctx, drain := watchSignals()
	view := newRunView(asJSON)
	view.isOnto = o.Onto != ""
	o.Drain, o.Observe, o.Watch = drain, view.show, view.watch
	err := inRepo(func(repo *gitstate.Repo) error { return repo.Run(ctx, o) })
	switch {
	case err == nil:
	case errors.Is(err, process.ErrStart), errors.Is(err, run.ErrOption):
		return usageError(err.Error())
	case view.run.Ending == runlog.Stopped:
		say(err.Error())
	default:
		return err
	}
	return runStatus(view.run.Ending)
}

func runStatus(ending runlog.Ending) error {
	switch ending {
	case runlog.Done:
		return nil
	case runlog.Stopped:
		return exitStatus(exitStopped)
	}
	return exitStatus(exitRefused)
}

// watchSignals returns a channel that is closed at the first Ctrl-C, and a context that ends at
// the second Ctrl-C, or at SIGTERM or SIGHUP.
func watchSignals() (context.Context, <-chan struct{}) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores SIGHUP, and the run must then ignore it too
		signal.Notify(signals, syscall.SIGHUP)
	}
	// The first Ctrl-C also ends the tee in "gsd-state run | tee log". The broken pipe must not end
	// the attempt.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, cancel := context.WithCancelCause(context.Background())
	drain := make(chan struct{})
	go func() {
		if <-signals == os.Interrupt {
			close(drain)
			<-signals
		}
		cancel(errors.New("the run was interrupted"))
	}()
	return ctx, drain
}
