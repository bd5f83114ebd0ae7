package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

const namingItems = "TEXT is the item's description, a part of it that fits no other item, or its plan's id."

func workCommand() command {
	return command{
		name:    "work",
		args:    "list|add|claim|complete|release",
		summary: "Share out work among agents, so that each item has one owner",
		details: "The board is .hfs/state.md in the main working tree. All worktrees share it, and you may edit it.",
		example: "gsd-state work add 'Build auth'\ngsd-state work claim auth --agent agent-1\ngsd-state work complete auth --agent agent-1",
		sub: []command{
			workListCommand(),
			{
				name:    "add",
				args:    "TEXT",
				summary: "Add an item that anyone may claim",
				example: "gsd-state work add 'Build auth'",
				minArgs: 1, maxArgs: unlimited,
				define: defineWorkChange(board.Add, "reopen the item if it is completed"),
			},
			{
				name:    "claim",
				args:    "TEXT --agent ID | --next [--any] --agent ID",
				summary: "Become the one owner of an item, or of the next ready plan",
				details: namingItems + "\nA claim never expires. Exit status 1 means that the work is not yours.",
				example: "gsd-state work claim 'Build auth' --agent agent-1\ngsd-state work claim --next --agent agent-2",
				maxArgs: unlimited,
				define:  defineWorkClaim,
			},
			{
				name:    "complete",
				args:    "TEXT --agent ID",
				summary: "Mark an item that you own as done",
				details: namingItems + "\nThe commit that completes a plan completes its item by itself.",
				example: "gsd-state work complete 'Build auth' --agent agent-1",
				minArgs: 1, maxArgs: unlimited,
				define: defineWorkChange(board.Complete, "complete it whoever owns it"),
			},
			{
				name:    "release",
				args:    "TEXT --agent ID",
				summary: "Give an item back for others to claim",
				details: namingItems,
				example: "gsd-state work release 'Build auth' --agent agent-1\ngsd-state work release 02-01 --force",
				minArgs: 1, maxArgs: unlimited,
				define: defineWorkChange(board.Release, "release it whoever owns it"),
			},
		},
	}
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

func onBoard[T any](remote string, use func(*board.Board) (T, error)) (none T, err error) {
	repo, err := git.Open(".")
	if err != nil {
		return none, err
	}
	defer repo.Close()
	b, err := board.Open(repo, remote)
	if err != nil {
		return none, err
	}
	return use(b)
}

func defineWorkChange(what board.Action, forceUsage string) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		f := defineBoardFlags(flags)
		force := flags.Bool("force", false, forceUsage)
		return func(args []string) error { return f.change(what, args, *force) }
	}
}

func defineWorkClaim(flags *pflag.FlagSet) action {
	next := flags.Bool("next", false, "claim the next ready plan that nobody holds")
	anyItem := flags.Bool("any", false, "as --next, and then an item that was added by hand")
	f := defineBoardFlags(flags)
	force := flags.Bool("force", false, "take the item over from its owner")
	return func(args []string) error {
		*next = *next || *anyItem
		switch {
		case *next && (len(args) > 0 || *force):
			return usageError("--next chooses a free plan itself, and takes neither TEXT nor --force")
		case !*next && len(args) == 0:
			return usageError("name the item to claim, or pass --next")
		case !*next:
			return f.change(board.Claim, args, *force)
		}
		var result board.Result
		err := inRepo(func(repo *gitstate.Repo) (err error) {
			claim := repo.ClaimNextPlan
			if *anyItem {
				claim = repo.ClaimNextWork
			}
			result, err = claim(f.agent(), f.remote())
			return err
		})
		return f.report(result, err)
	}
}

func (f boardFlags) change(what board.Action, words []string, force bool) error {
	return f.report(onBoard(f.remote(), func(b *board.Board) (board.Result, error) {
		return b.Apply(board.Change{Action: what, Text: strings.Join(words, " "), Agent: f.agent(), Force: force})
	}))
}

// report prints how a change ended.
func (f boardFlags) report(result board.Result, err error) error {
	switch {
	case err != nil && *f.json:
		return cmp.Or(printJSON(board.Failure(err)), invalidAsUsage(err))
	case err != nil:
		return invalidAsUsage(err)
	case *f.json:
		return printJSON(result.Reply())
	}
	if owner := result.Was.ClaimedBy; owner != "" && owner != f.agent() {
		say("ended the claim of " + owner)
	}
	_, err = fmt.Println(result)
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
