package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
)

func recordCommand() command {
	return command{
		name:    "record",
		args:    "OUTCOME",
		summary: "Record an outcome in a commit of the state alone",
		details: "OUTCOME is success, failure, retry, skipped or aborted. Half-done work stays uncommitted,\n" +
			"and staged work stays staged. It prints the commit's hash.",
		example: "gsd-state record failure -m 'tests time out'",
		minArgs: 1,
		maxArgs: 1,
		define: func(flags *pflag.FlagSet) action {
			task := flags.String("task", "", "the task's `ID` (default: $GSD_TASK, else the next plan)")
			why := flags.StringArrayP("message", "m", nil, "what happened, in a few `WORDS`")
			return func(args []string) error {
				// In a run, the agent's step need not be the next one.
				id := cmp.Or(*task, os.Getenv("GSD_TASK"))
				message := strings.Join(*why, " ")
				return inRepo(func(repo *gitstate.Repo) error { return printHash(repo.Record(args[0], id, message)) })
			}
		},
	}
}
