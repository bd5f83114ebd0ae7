package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
)

// An action is the function that runs a cobra command.
type action = func(cmd *cobra.Command, args []string) error

// applyConventions gives cmd and the commands below it what they all share:
//   - The help starts with Short, so Long holds only what there is to add.
//   - Examples are indented, and flags are listed in the order of their definition.
//   - A command takes no arguments unless it sets Args.
//   - A command that only holds others is wrong usage without one of them.
func applyConventions(cmd *cobra.Command) {
	cmd.Long = strings.TrimSpace(cmd.Short + ".\n\n" + cmd.Long)
	if cmd.Example != "" {
		cmd.Example = "  " + strings.ReplaceAll(cmd.Example, "\n", "\n  ")
	}
	cmd.DisableFlagsInUseLine = true
	cmd.Flags().SortFlags = false
	completeFlagValues(cmd)
	switch {
	case cmd.HasSubCommands():
		// Stop at the subcommand's name, so that a mistyped name is reported, and not its flags.
		cmd.Flags().SetInterspersed(false)
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = requireSubcommand
	case cmd.Args == nil:
		cmd.Args = argCount(0, 0)
	}
	for _, sub := range cmd.Commands() {
		applyConventions(sub)
	}
}

const unlimited = math.MaxInt

// argCount is cobra.RangeArgs with errors that name what is missing or extra.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return errors.New("missing an argument: " + cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q", args[most])
		}
		return nil
	}
}

func requireSubcommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError("name a command\n\n" + strings.TrimSpace(parent.UsageString()))
	}
	return unknownCommand(parent, args[0])
}

// addHelpCommand adds cobra's help command, and has it refuse an unknown name.
func addHelpCommand(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	commands := root.Commands()
	help := commands[len(commands)-1]
	help.Args = func(_ *cobra.Command, args []string) error {
		found, rest, err := root.Find(args)
		if err != nil {
			return err
		}
		if len(rest) > 0 && found.HasSubCommands() {
			return unknownCommand(found, rest[0])
		}
		return nil
	}
}

// inRepo runs work on the repository of the working directory.
func inRepo(work func(*gitstate.Repo) error) error {
	repo, err := gitstate.Open(".", say)
	if err != nil {
		return err
	}
	defer repo.Close()
	err = work(repo)
	if errors.Is(err, history.ErrUnknownOutcome) {
		return usageError(err.Error())
	}
	return err
}

// onRepo returns the action that calls work with the repository and the command's arguments.
func onRepo(work func(repo *gitstate.Repo, args []string) error) action {
	return func(_ *cobra.Command, args []string) error {
		return inRepo(func(repo *gitstate.Repo) error { return work(repo, args) })
	}
}

func defineJSON(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

// inGit runs work on the working directory's git repository, without reading gsd-state's settings or a project.
func inGit(work func(*git.Repo) error) error {
	repo, err := git.Open(".")
	if err != nil {
		return err
	}
	defer repo.Close()
	return work(repo)
}
