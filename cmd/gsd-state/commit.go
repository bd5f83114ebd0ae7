package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
)

func commitCommand() command {
	return command{
		name:    "commit",
		args:    "[--outcome OUTCOME] [--task ID] [git commit's arguments]",
		summary: "Commit in turn with other agents, update the state, and print the final hash",
		details: "Only those two flags, at the start, are its own; the rest goes to git as it is.\n" +
			"It works without hooks, and exits with git's status.",
		example:  "gsd-state commit -m 'feat(02-01): add the schema'\ngsd-state commit --outcome success --task 01-02 -am 'Add login'",
		verbatim: true,
		define: func(flags *pflag.FlagSet) action {
			var request gitstate.CommitRequest
			flags.StringVar(&request.Outcome, "outcome", "", "record an `OUTCOME`: success, failure, retry, skipped or aborted")
			flags.StringVar(&request.Task, "task", "", "the task's `ID`, or 'ID: text' (default: the subject's scope)")
			return func(args []string) error {
				own := leadingFlags(args, flags)
				if err := flags.Parse(args[:own]); err != nil {
					return usageError(err.Error())
				}
				request.Args, request.Stdin, request.Stdout, request.Stderr = args[own:], os.Stdin, os.Stdout, os.Stderr
				return inRepo(func(repo *gitstate.Repo) error { return commit(repo, request) })
			}
		},
	}
}

// leadingFlags counts the arguments at the start that belong to these flags.
func leadingFlags(args []string, flags *pflag.FlagSet) int {
	count := 0
	for count < len(args) {
		name, _, joined := strings.Cut(args[count], "=")
		if name, long := strings.CutPrefix(name, "--"); !long || flags.Lookup(name) == nil {
			break
		}
		count++
		if !joined {
			count++
		}
	}
	return min(count, len(args))
}

// gitUsage is git's exit status for arguments that it does not know.
const gitUsage = 129

func isOurFlag(arg string) bool {
	return strings.HasPrefix(arg, "--outcome") || strings.HasPrefix(arg, "--task")
}

func commit(repo *gitstate.Repo, request gitstate.CommitRequest) error {
	final, err := repo.Commit(request)
	if exit, ok := errors.AsType[gitstate.GitExit](err); ok {
		if exit == gitUsage && slices.ContainsFunc(request.Args, isOurFlag) {
			say("hint: put --outcome and --task before git's arguments")
		}
		return exitStatus(exit)
	}
	return printHash(final, err)
}

func printHash(final string, err error) error {
	if final != "" {
		fmt.Println(final)
	}
	return err
}
