package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	completeFiles       = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	completeDirectories = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

// completeFlagValues has the shell complete each flag of cmd by the placeholder
// in its usage: `FILE`, `DIR`, or a choice such as `text|json`.
func completeFlagValues(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		var complete cobra.CompletionFunc
		switch placeholder, _ := pflag.UnquoteUsage(flag); {
		case placeholder == "FILE":
			complete = completeFiles
		case strings.HasSuffix(placeholder, "DIR"):
			complete = completeDirectories
		case strings.Contains(placeholder, "|"):
			complete = cobra.FixedCompletions(strings.Split(placeholder, "|"), cobra.ShellCompDirectiveNoFileComp)
		default:
			return
		}
		// This fails only if the flag has a completion of its own, which is then kept.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete)
	})
}
