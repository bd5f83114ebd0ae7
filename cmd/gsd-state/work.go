package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

const namingItems = "TEXT is the item's description, a part of it that fits no other item, or its plan's id."

func workCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "work list|add|claim|complete|release",
		Short:   "Share out work among agents, so that each item has one owner",
		Long:    "The board is .hfs/state.md in the main working tree. All worktrees share it, and you may edit it.",
		Example: "gsd-state work add 'Build auth'\ngsd-state work claim auth --agent agent-1\ngsd-state work complete auth --agent agent-1",
	}
	cmd.AddCommand(
		workListCommand(),
		workChangeCommand(board.Add, "reopen the item if it is completed", &cobra.Command{
			Use:     "add TEXT",
			Short:   "Add an item that anyone may claim",
			Example: "gsd-state work add 'Build auth'",
		}),
		workClaimCommand(),
		workChangeCommand(board.Complete, "complete it whoever owns it", &cobra.Command{
			Use:     "complete TEXT --agent ID",
			Short:   "Mark an item that you own as done",
			Long:    namingItems + "\nThe commit that completes a plan completes its item by itself.",
			Example: "gsd-state work complete 'Build auth' --agent agent-1",
		}),
		workChangeCommand(board.Release, "release it whoever owns it", &cobra.Command{
			Use:     "release TEXT --agent ID",
			Short:   "Give an item back for others to claim",
			Long:    namingItems,
			Example: "gsd-state work release 'Build auth' --agent agent-1\ngsd-state work release 02-01 --force",
		}),
	)
	return cmd
}

// boardFlags are those of every work command.
type boardFlags struct {
	agent, remote func() string
	json          *bool
}

func defineBoardFlags(flags *pflag.FlagSet) boardFlags {
	return boardFlags{
		agent:  defineAgent(flags),
		remote: flagOrVariable(flags, "remote", board.RemoteVariable, "use the board on the git remote `NAME`"),
		json:   flags.Bool("json", false, "print JSON"),
	}
}

func defineAgent(flags *pflag.FlagSet) func() string {
	return flagOrVariable(flags, "agent", board.AgentVariable, "act as the agent `ID`")
}

func flagOrVariable(flags *pflag.FlagSet, name, variable, usage string) func() string {
	value := flags.String(name, "", usage+" (default $"+variable+")")
	return func() string {
		if flags.Changed(name) {
			return *value
		}
		return os.Getenv(variable)
	}
}

func onBoard(remote string, work func(*board.Board) error) error {
	return inGit(func(repo *git.Repo) error {
		b, err := board.Open(repo, remote)
		if err != nil {
			return err
		}
		return work(b)
	})
}

// workChangeCommand makes cmd apply one action to the item that its arguments name.
func workChangeCommand(what board.Action, forceUsage string, cmd *cobra.Command) *cobra.Command {
	f := defineBoardFlags(cmd.Flags())
	force := cmd.Flags().Bool("force", false, forceUsage)
	cmd.Args = argCount(1, unlimited)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return f.change(what, args, *force) }
	return cmd
}

func workClaimCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "claim TEXT --agent ID | --next [--any] --agent ID",
		Short:   "Become the one owner of an item, or of the next ready plan",
		Long:    namingItems + "\nA claim never expires. Exit status 1 means that the work is not yours.",
		Example: "gsd-state work claim 'Build auth' --agent agent-1\ngsd-state work claim --next --agent agent-2",
		Args:    argCount(0, unlimited),
	}
	flags := cmd.Flags()
	next := flags.Bool("next", false, "claim the next ready plan that nobody holds")
	anyItem := flags.Bool("any", false, "as --next, and then an item that was added by hand")
	f := defineBoardFlags(flags)
	force := flags.Bool("force", false, "take the item over from its owner")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if !*next && !*anyItem {
			if len(args) == 0 {
				return usageError("name the item to claim, or pass --next")
			}
			return f.change(board.Claim, args, *force)
		}
		if len(args) > 0 || *force {
			return usageError("--next chooses a free plan itself, and takes neither TEXT nor --force")
		}
		return f.claimNext(*anyItem)
	}
	return cmd
}

func (f boardFlags) claimNext(anyItem bool) error {
	var result board.Result
	err := inRepo(func(repo *gitstate.Repo) (err error) {
		claim := repo.ClaimNextPlan
		if anyItem {
			claim = repo.ClaimNextWork
		}
		result, err = claim(f.agent(), f.remote())
		return err
	})
	if err != nil {
		return f.reportFailure(err)
	}
	return f.printResult(result)
}

func (f boardFlags) change(what board.Action, words []string, force bool) error {
	change := board.Request{Action: what, Text: strings.Join(words, " "), Agent: f.agent(), Force: force}
	var result board.Result
	err := onBoard(f.remote(), func(b *board.Board) (err error) {
		result, err = b.Apply(change)
		return err
	})
	if err != nil {
		return f.reportFailure(err)
	}
	return f.printResult(result)
}

// reportFailure returns the error to exit with. With --json it prints it as a reply too.
func (f boardFlags) reportFailure(failure error) error {
	if *f.json {
		if err := printJSON(board.Failure(failure)); err != nil {
			return err
		}
	}
	return invalidAsUsage(failure)
}

func (f boardFlags) printResult(result board.Result) error {
	if *f.json {
		return printJSON(result.Reply())
	}
	if owner := result.Was.ClaimedBy; owner != "" && owner != f.agent() {
		say("ended the claim of " + owner)
	}
	_, err := fmt.Println(result)
	return err
}

// invalidAsUsage gives bad arguments the exit status of wrong usage, so that a
// script cannot take them for a lost claim.
func invalidAsUsage(err error) error {
	if refusal, ok := errors.AsType[*board.Refusal](err); ok && refusal.Reason == board.InvalidInput {
		return usageError(refusal.Message + "; " + refusal.Hint)
	}
	return err
}
