package main

import (
	"fmt"
	"io"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/markdown"
)

func printReportWork(out io.Writer, r *report.Report) {
	work := r.UntoldWork()
	completed := work.CompletedItems
	if len(completed) > 0 {
		fmt.Fprintln(out, "\nCompleted on the board:")
	}
	if hidden := len(completed) - reportRows; hidden > 1 && r.Since.IsZero() {
		fmt.Fprintln(out, faint.paint(fmt.Sprintf("  (%d earlier ones: use --since, --json or --html)", hidden)))
		completed = completed[hidden:]
	}
	now := time.Now()
	for _, item := range completed {
		item.Description = markdown.Shorten(item.Description, 64)
		fmt.Fprintf(out, "  %12s  %s\n", item.CompletedAt.Local().Format(reportTime), itemLine(item, now))
	}
	if len(work.Claims) > 0 {
		fmt.Fprintf(out, "\n%s\n", yellow.paint("Claimed:"))
	}
	for _, item := range work.Claims {
		item.Description = markdown.Shorten(item.Description, 64)
		fmt.Fprintf(out, "  %s\n", itemLine(item, now))
	}
}
