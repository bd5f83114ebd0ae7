package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// maxTypos is by how many letters a mistyped command or flag may differ from a name that is suggested.
const maxTypos = 2

// unknownCommand returns the error for a mistyped command, with suggestions. For "claim" it suggests "work claim".
func unknownCommand(parent *cobra.Command, typed string) error {
	var names []string
	for _, cmd := range parent.Commands() {
		for _, sub := range cmd.Commands() {
			if sub.Name() == typed {
				names = append(names, cmd.Name()+" "+typed)
			}
		}
	}
	if names == nil {
		parent.SuggestionsMinimumDistance = maxTypos
		names = parent.SuggestionsFor(typed)
	}
	path := parent.CommandPath()
	return usageError(fmt.Sprintf("%q is not a command of %s%s", typed, path, didYouMean(path+" ", names)))
}

// suggestFlags adds to an unknown flag's error the flags that it may mean.
func suggestFlags(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	// Cobra can suggest only commands, so make a dummy command of each flag.
	standIns := &cobra.Command{SuggestionsMinimumDistance: maxTypos}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		standIns.AddCommand(&cobra.Command{Use: flag.Name, Hidden: flag.Hidden, RunE: cmd.RunE})
	})
	return fmt.Errorf("%w%s", err, didYouMean("--", standIns.SuggestionsFor(unknown.GetSpecifiedName())))
}

// didYouMean returns a hint line, with its leading line break, or "".
func didYouMean(prefix string, suggestions []string) string {
	if len(suggestions) == 0 {
		return ""
	}
	return "\nhint: did you mean `" + prefix + strings.Join(suggestions, "` or `"+prefix) + "`?"
}
