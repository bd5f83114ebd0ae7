//go:build gendoc

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/internal/cli"
)

// With the build tag gendoc, this package is a program that writes the man pages
// and completion scripts into a directory. The tag keeps the libraries for that
// out of gsd-state, which starts in every commit.
func main() {
	if len(os.Args) != 2 {
		say("usage: go run -tags gendoc ./cmd/gsd-state DIR")
		os.Exit(exitUsage)
	}
	root := rootCommand()
	os.Exit(exitCode(errors.Join(
		writeCompletions(root, filepath.Join(os.Args[1], "completions")),
		writeManPages(root, filepath.Join(os.Args[1], "man")),
	)))
}

func writeCompletions(root *cobra.Command, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	base := filepath.Join(dir, programName)
	return errors.Join(
		root.GenBashCompletionFileV2(base+".bash", true),
		root.GenZshCompletionFile(base+".zsh"),
		root.GenFishCompletionFile(base+".fish", true),
	)
}

func writeManPages(root *cobra.Command, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	escapeMarkdown(root)
	root.DisableAutoGenTag = true
	header := &doc.GenManHeader{Source: programName + " " + cli.Version(), Manual: "gsd-state Manual"}
	if err := doc.GenManTree(root, header, dir); err != nil {
		return fmt.Errorf("cannot write the man pages: %w", err)
	}
	return nil
}

// escapeMarkdown keeps words such as <automated> and [FLAGS] in the pages. Cobra
// reads the help as Markdown, and would take them for HTML and links.
func escapeMarkdown(cmd *cobra.Command) {
	escape := strings.NewReplacer("<", `\<`, "*", `\*`, "[", `\[`).Replace
	cmd.Use = escape(cmd.Use)
	if cmd.Example != "" { // only cobra's built-in commands lack an example, and their help is Markdown already
		cmd.Long = escape(cmd.Long)
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Usage = escape(flag.Usage) })
	for _, sub := range cmd.Commands() {
		escapeMarkdown(sub)
	}
}
