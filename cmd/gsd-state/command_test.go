package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// ourCommands returns cmd and the commands below it that the help lists, without
// the shells below cobra's completion command.
func ourCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() && cmd.Name() != "completion" {
			all = append(all, ourCommands(sub)...)
		}
	}
	return all
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range ourCommands(rootCommand()) {
		if cmd.Name() != "completion" && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
	}
}

// An answer ends with cobra's word to the shell on what else to offer.
func TestCompletion(t *testing.T) {
	const files, nothingElse, directories = ":0", ":4", ":16"
	const allOutcomes = "success failure retry skipped aborted " + nothingElse
	for line, want := range map[string]string{
		"wo":                      "work " + nothingElse,
		"hoo":                     nothingElse,
		"-C ":                     directories,
		"-C sub work cl":          "claim " + nothingElse,
		"work list --a":           nothingElse,
		"record ":                 allOutcomes,
		"record retry ":           nothingElse,
		"memory get n":            "notes " + nothingElse,
		"commit --outcome ":       allOutcomes,
		"commit --outcome=":       allOutcomes,
		"commit --ta":             "--task " + files,
		"commit -m why ":          files,
		"validate --format ":      "text json github " + nothingElse,
		"validate --rev ":         nothingElse,
		"validate --strict a.md ": files,
		"report --html ":          files,
		"wave status --dir ":      directories,
	} {
		var answer strings.Builder
		root := rootCommand()
		root.SetOut(&answer)
		root.SetErr(io.Discard)
		root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(line, " ")...))
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(strings.Fields(answer.String()), " "); got != want {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}
