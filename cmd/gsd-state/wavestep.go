package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/markdown"
)

func waveStepCommands() []command {
	return []command{
		{
			name: "start", args: "ID", minArgs: 1, maxArgs: 1,
			summary: "Begin a pending task, or retry a failed one",
			example: "gsd-state wave start W2-001",
			define:  defineWaveStep(wave.Start, nil),
		},
		{
			name: "complete", args: "ID", minArgs: 1, maxArgs: 1,
			summary: "Say that a task's work is done, and ready to verify",
			example: "gsd-state wave complete W2-001",
			define:  defineWaveStep(wave.Complete, nil),
		},
		waveVerifyCommand(),
		{
			name: "fail", args: "ID [-m WHY]", minArgs: 1, maxArgs: 1,
			summary: "Say that a task in progress failed",
			example: "gsd-state wave fail W2-001 -m 'The source report is missing'",
			define:  defineWaveStep(wave.Fail, defineWhy),
		},
		{
			name: "block", args: "ID [-m WHY]", minArgs: 1, maxArgs: 1,
			summary: "Say that a task in progress cannot go on",
			example: "gsd-state wave block W2-001 --type FILE_SIZE_LIMIT -m 'The memo has 1.2 MB' --resolution 'Edit it by section'",
			define: defineWaveStep(wave.Block, func(flags *pflag.FlagSet, step *wave.Step) {
				defineWhy(flags, step)
				flags.StringVar(&step.IssueType, "type", "", "the `KIND` of block, such as FILE_SIZE_LIMIT, SCRIPT_FAILURE or VALIDATION_FAILED")
				flags.StringVar(&step.Resolution, "resolution", "", "say `HOW` it could be resolved")
			}),
		},
		{
			name: "unblock", args: "[ID] [-m HOW]", maxArgs: 1,
			summary: "Resolve a block, and put its task in progress again",
			details: "Leave out ID for a blocking issue that names no task.",
			example: "gsd-state wave unblock W2-001 -m 'Edited it by section' --workaround",
			define: defineWaveStep(wave.Unblock, func(flags *pflag.FlagSet, step *wave.Step) {
				flags.StringVarP(&step.Message, "message", "m", "", "say `HOW` it was resolved")
				flags.BoolVar(&step.Workaround, "workaround", false, "the cause is still there")
			}),
		},
		{
			name: "skip", args: "ID [-m WHY]", minArgs: 1, maxArgs: 1,
			summary: "Give up a task, so that nothing waits for it",
			example: "gsd-state wave skip W2-001 -m 'The section was dropped'",
			define:  defineWaveStep(wave.Skip, defineWhy),
		},
		{
			name: "reopen", args: "ID [-m WHY]", minArgs: 1, maxArgs: 1,
			summary: "Make a completed, verified or skipped task pending again",
			details: "The waves after it wait for it again. What they have done stays done.",
			example: "gsd-state wave reopen W2-001 -m 'Its source has changed'",
			define:  defineWaveStep(wave.Reopen, defineWhy),
		},
	}
}

func defineWhy(flags *pflag.FlagSet, step *wave.Step) {
	flags.StringVarP(&step.Message, "message", "m", "", "say `WHY`")
}

func defineWaveStep(what wave.Action, particulars func(*pflag.FlagSet, *wave.Step)) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		step := wave.Step{Action: what}
		if particulars != nil {
			particulars(flags, &step)
		}
		asJSON := flags.Bool("json", false, "print JSON")
		return onSession(flags, func(session *wave.Session, args []string) error {
			step.Task = strings.Join(args, "")
			result, err := session.Apply(step)
			if err != nil {
				return err
			}
			return printWaveResult(result, *asJSON)
		})
	}
}

func waveRunCommand() command {
	return command{
		name:    "run",
		args:    "ID -- PROGRAM [ARGUMENT...]",
		summary: "Run a task's script, and record how it ended",
		details: "It starts the task if need be, and runs the program here, without a shell. Exit code 0 completes\n" +
			"the task. Any other fails it, and the exit status is 1. A run that is killed stays in progress,\nand `wave resume` reports it.",
		example: "gsd-state wave run W3-SCAN --output gaps.json -- python3 scan.py memo.md",
		minArgs: 2, maxArgs: unlimited,
		define: func(flags *pflag.FlagSet) action {
			outputs := flags.StringArray("output", nil, "record `FILE` as an output (default: the session's files that change)")
			alsoGood := flags.IntSlice("allow-exit", nil, "let the exit `CODE` complete the task too")
			return onSession(flags, func(session *wave.Session, args []string) error {
				if flags.ArgsLenAtDash() != 1 {
					return usageError("put -- between the task's id and the program")
				}
				cmd := exec.Command(args[1], args[2:]...)
				cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
				result, err := session.Run(wave.Script{Task: args[0], Cmd: cmd, Outputs: *outputs, AlsoGood: *alsoGood})
				if err != nil {
					return err
				}
				// Standard output is the script's.
				say(waveResultLine(result) + "\nNext: " + result.Next.String())
				if result.Status != wave.Completed && result.Status != wave.Verified {
					return exitStatus(exitRefused)
				}
				return nil
			})
		},
	}
}

func printWaveResult(result wave.Result, asJSON bool) error {
	if asJSON {
		return printJSON(result)
	}
	fmt.Println(waveResultLine(result))
	printCheckOutput(result.Output)
	if result.Next.Task == result.Task {
		result.Next.LastOutput = "" // it has just been shown
	}
	printWaveNext(result.Next)
	return nil
}

func waveResultLine(result wave.Result) string {
	line := result.Task + ": " + statusWords(result.Status)
	if result.Task == "" {
		line = "The issue is resolved"
	} else if result.Error != "" {
		line += " (" + result.Error + ")"
	}
	return markdown.OneLine(line + ". " + result.Progress)
}
