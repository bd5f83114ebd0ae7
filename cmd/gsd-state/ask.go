package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
)

func askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask [--task ID] -m QUESTION",
		Short: "Ask what only a person knows; the step then waits for `answer`",
		Long: "Ask, rather than guess or weaken a test. It counts as no failure. It commits the question\n" +
			"and nothing else, and prints the commit's hash.",
		Example: "gsd-state ask -m 'Should the export be CSV or JSON?'",
	}
	flags := cmd.Flags()
	task := flags.String("task", "", "the task's `ID` (default: $GSD_TASK, else the next plan)")
	paragraphs := flags.StringArrayP("message", "m", nil, "the `QUESTION`, with all that is needed to answer it")
	cmd.RunE = func(*cobra.Command, []string) error {
		if len(*paragraphs) == 0 {
			return usageError("give the question with -m")
		}
		return inRepo(func(repo *gitstate.Repo) error {
			step, commit, err := repo.Ask(*task, strings.Join(*paragraphs, "\n\n"))
			printHash(commit)
			if err != nil {
				return err
			}
			say(step + " waits for an answer; leave it open, and stop working on it")
			return nil
		})
	}
	return cmd
}

func answerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "answer TASK -m TEXT",
		Short: "Answer an agent's question, or leave a note on any step",
		Long: "The next agent at that step is told the text, and the step's count of failures starts anew.\n" +
			"It commits the answer and nothing else, and prints the commit's hash.",
		Example: "gsd-state answer 02-01 -m 'CSV, with a header line'",
		Args:    argCount(1, 1),
	}
	paragraphs := cmd.Flags().StringArrayP("message", "m", nil, "the answer's `TEXT`")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(*paragraphs) == 0 {
			return usageError("give the answer with -m")
		}
		return inRepo(func(repo *gitstate.Repo) error {
			step, commit, err := repo.Answer(args[0], strings.Join(*paragraphs, "\n\n"))
			printHash(commit)
			if err != nil {
				return err
			}
			say("the next agent at " + step + " is told your answer")
			return nil
		})
	}
	return cmd
}
