package main

import (
	"bufio"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/status"
)

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history",
		Short:   "List the iterations, newest first",
		Example: "gsd-state history\ngsd-state history --all --json",
	}
	flags := cmd.Flags()
	asJSON := flags.Bool("json", false, "print JSON")
	all := flags.Bool("all", false, "include the archive")
	cmd.RunE = func(*cobra.Command, []string) error {
		return inRepo(func(repo *gitstate.Repo) error {
			rows, err := repo.History(*all)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(rows)
			}
			return printRows(rows)
		})
	}
	return cmd
}

func printRows(rows []status.Row) error {
	out := bufio.NewWriter(os.Stdout)
	if len(rows) == 0 {
		fmt.Fprintln(out, "No iterations yet. A commit that completes a plan or has a GSD-Outcome trailer adds one.")
	}
	for _, row := range rows {
		look := red
		switch row.Outcome {
		case "SUCCESS":
			look = green
		case "RETRY", "SKIPPED":
			look = yellow
		}
		fmt.Fprintf(out, "%4d  %s UTC  %s  %s\n", row.N, row.Time.Format(time.DateTime), look.paint(fmt.Sprintf("%-7s", row.Outcome)), row.Task)
	}
	return out.Flush()
}
