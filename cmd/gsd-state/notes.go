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
	task := cmd.Flags().String("task", "", "the task's `ID` (default: $GSD_TASK, else the next plan)")
	question := defineMessage(cmd, "question", "the `QUESTION`, with all that is needed to answer it")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error {
		step, commit, err := repo.Ask(*task, *question)
		printHash(commit)
		if err != nil {
			return err
		}
		say(step + " waits for an answer; leave it open, and stop working on it")
		return nil
	})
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
	answer := defineMessage(cmd, "answer", "the answer's `TEXT`")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, args []string) error {
		step, commit, err := repo.Answer(args[0], *answer)
		printHash(commit)
		if err != nil {
			return err
		}
		say("the next agent at " + step + " is told your answer")
		return nil
	})
	return cmd
}

func rejectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reject TASK -m WHY",
		Short: "Revert a task's work, and have it done again",
		Long: "One commit reverts the work and reopens the task. The next agent is told WHY, and where the old\n" +
			"work is. If later work is in the way, nothing changes. It prints the commit's hash.",
		Example: "gsd-state reject 02-01 -m 'Use the parser that we have'",
		Args:    argCount(1, 1),
	}
	why := defineMessage(cmd, "reason", "`WHY` it is wrong, and what to do instead")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, args []string) error {
		reopened, commit, err := repo.Reject(args[0], *why)
		if commit != "" {
			say("reverted and open again: " + strings.Join(reopened, ", ") + "; the next run tells its agent why")
		}
		printHash(commit)
		return err
	})
	return cmd
}

// defineMessage gives a command the required flag -m. As with git commit, each -m is a paragraph.
// noun is what the error calls a missing message.
func defineMessage(cmd *cobra.Command, noun, usage string) *string {
	paragraphs := cmd.Flags().StringArrayP("message", "m", nil, usage)
	var message string
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if len(*paragraphs) == 0 {
			return usageError("give the " + noun + " with -m")
		}
		message = strings.Join(*paragraphs, "\n\n")
		return nil
	}
	return &message
}
