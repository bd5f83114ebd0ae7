package main

import (
	"fmt"
	"io"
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
	asJSON := defineJSON(cmd)
	all := cmd.Flags().Bool("all", false, "include the archive")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error {
		rows, err := repo.History(*all)
		if err != nil {
			return err
		}
		return printResult(rows, *asJSON, printRows)
	})
	return cmd
}

func printRows(out io.Writer, rows []status.Row) {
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
}
