package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/cli"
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

// boardFlags are the flags that every work command has.
type boardFlags struct {
	agent, remote *string
	json          *bool
}

func defineBoardFlags(flags *pflag.FlagSet) boardFlags {
	return boardFlags{
		agent:  defineAgent(flags),
		remote: cli.EnvFlag(flags, "remote", board.RemoteVariable, "use the board on the git remote `NAME`"),
		json:   flags.Bool("json", false, "print JSON"),
	}
}

func defineAgent(flags *pflag.FlagSet) *string {
	return cli.EnvFlag(flags, "agent", board.AgentVariable, "act as the agent `ID`")
}

func workListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the items, with each claim's owner and age",
		Long:    "It never waits for a writer.",
		Example: "gsd-state work list\ngsd-state work list --status available --json",
	}
	flags := cmd.Flags()
	status := flags.String("status", "", "list only the items that are `available|in_progress|completed`")
	f := defineBoardFlags(flags)
	_ = flags.MarkHidden("agent") // list ignores --agent, but an agent may pass its id to every work command
	cmd.RunE = onBoardFiles(func(repo *git.Repo, _ []string) error {
		listing, err := board.Open(repo, *f.remote).List(*status)
		if err != nil {
			return err
		}
		if *f.json {
			return printJSON(listing)
		}
		return printListing(listing)
	})
	return cmd
}

func printListing(listing board.Listing) error {
	out := bufio.NewWriter(os.Stdout)
	now := time.Now()
	labels := map[board.Status]string{
		board.Available:  "available  ",
		board.InProgress: yellow.paint("in progress"),
		board.Completed:  green.paint("completed  "),
	}
	for _, item := range listing.Items {
		fmt.Fprintln(out, labels[item.Status]+"  "+itemLine(item, now))
	}
	fmt.Fprintln(out, faint.paint(listing.Counts.String()))
	for _, description := range listing.Unsent {
		fmt.Fprintf(out, "Completed here, and sent with this clone's next change: %s\n", description)
	}
	return out.Flush()
}

// itemLine names an item with the agent that holds or completed it, as in "Build auth  (agent-1, 4s)".
func itemLine(item board.Item, now time.Time) string {
	agent := cmp.Or(item.ClaimedBy, item.CompletedBy)
	switch age := item.Age(now); {
	case agent == "":
		return item.Description
	case age == "":
		return fmt.Sprintf("%s  (%s)", item.Description, agent)
	default:
		return fmt.Sprintf("%s  (%s, %s)", item.Description, agent, age)
	}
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
		result, err = repo.ClaimNext(*f.agent, *f.remote, anyItem)
		return err
	})
	return f.report(result, err)
}

func (f boardFlags) change(what board.Action, words []string, force bool) error {
	request := board.Request{Action: what, Text: strings.Join(words, " "), Agent: *f.agent, Force: force}
	var result board.Result
	err := inGit(func(repo *git.Repo) (err error) {
		result, err = board.Open(repo, *f.remote).Apply(request)
		return err
	})
	return f.report(result, err)
}

// report prints how a change to the board ended, and returns the error to exit with. With --json
// a failure is printed as JSON too.
func (f boardFlags) report(result board.Result, failure error) error {
	if failure != nil {
		if *f.json {
			return errors.Join(invalidAsUsage(failure), printJSON(board.Failure(failure)))
		}
		return invalidAsUsage(failure)
	}
	if *f.json {
		return printJSON(result.Reply())
	}
	if owner := result.Was.ClaimedBy; owner != "" && owner != *f.agent {
		say("ended the claim of " + owner)
	}
	_, err := fmt.Println(result)
	return err
}

// onBoardFiles returns a RunE for a command that uses the board or an agent's memory.
func onBoardFiles(use func(repo *git.Repo, args []string) error) action {
	return func(_ *cobra.Command, args []string) error {
		err := inGit(func(repo *git.Repo) error { return use(repo, args) })
		return invalidAsUsage(err)
	}
}

// invalidAsUsage gives bad arguments exit status 2, so that a script cannot mistake them for status 1, "another
// agent has the item".
func invalidAsUsage(err error) error {
	if refusal, ok := errors.AsType[*board.Refusal](err); ok && refusal.Reason == board.InvalidInput {
		return usageError(refusal.Message + "; " + refusal.Hint)
	}
	return err
}
