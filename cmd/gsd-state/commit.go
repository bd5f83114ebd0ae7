package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
)

func commitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "commit [--outcome OUTCOME] [--task ID] [git commit's arguments]",
		Short: "Commit in turn with other agents, update the state, and print the final hash",
		Long: "Only those two flags, at the start, are its own; the rest goes to git as it is.\n" +
			"It works without hooks, and exits with git's status.",
		Example:            "gsd-state commit -m 'feat(02-01): add the schema'\ngsd-state commit --outcome success --task 01-02 -am 'Add login'",
		DisableFlagParsing: true,
		Args:               cobra.ArbitraryArgs,
		ValidArgsFunction:  completeCommit,
	}
	flags := cmd.Flags()
	request := gitstate.CommitRequest{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	flags.StringVar(&request.Outcome, "outcome", "", "record an `OUTCOME`: success, failure, retry, skipped or aborted")
	flags.StringVar(&request.Task, "task", "", "the task's `ID`, or 'ID: text' (default: the subject's scope)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if slices.Equal(args, []string{"--help"}) || slices.Equal(args, []string{"-h"}) {
			return cmd.Help()
		}
		own := leadingFlags(args)
		if err := flags.Parse(args[:own]); err != nil {
			return usageError(err.Error())
		}
		request.Args = args[own:]
		return inRepo(func(repo *gitstate.Repo) error { return commit(repo, request) })
	}
	return cmd
}

// leadingFlags counts the arguments at the start that are --outcome, --task or their values.
func leadingFlags(args []string) int {
	count := 0
	for count < len(args) && isOurFlag(args[count]) {
		if strings.Contains(args[count], "=") {
			count++
		} else {
			count += 2
		}
	}
	return min(count, len(args))
}

func isOurFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return name == "--outcome" || name == "--task"
}

// completeCommit offers the outcomes itself, since cobra does not parse commit's flags.
func completeCommit(_ *cobra.Command, args []string, current string) ([]cobra.Completion, cobra.ShellCompDirective) {
	afterFlag := len(args) > 0 && args[len(args)-1] == "--outcome"
	if afterFlag || strings.HasPrefix(current, "--outcome=") {
		return outcomes, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

// gitUsage is git's exit status for arguments that it does not know.
const gitUsage = 129

func commit(repo *gitstate.Repo, request gitstate.CommitRequest) error {
	final, err := repo.Commit(request)
	if exit, ok := errors.AsType[gitstate.GitExit](err); ok {
		if exit == gitUsage && slices.ContainsFunc(request.Args, isOurFlag) {
			say("hint: put --outcome and --task before git's arguments")
		}
		return exitStatus(exit)
	}
	printHash(final)
	return err
}

// printHash prints the commit that was made, if any. Callers call it even after an error, since a commit stands if
// only the update of the state failed.
func printHash(commit string) {
	if commit != "" {
		fmt.Println(commit)
	}
}
