package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate/board"
)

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
	// An agent may pass its id to every work command.
	_ = flags.MarkHidden("agent")
	cmd.RunE = func(*cobra.Command, []string) error {
		only, err := board.ParseStatus(*status)
		if err != nil {
			return invalidAsUsage(err)
		}
		return onBoard(f.remote(), func(b *board.Board) error {
			listing, err := b.List(only)
			if err != nil {
				return err
			}
			if *f.json {
				return printJSON(listing)
			}
			return printListing(listing)
		})
	}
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

// itemLine names an item with the agent that holds or completed it.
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
