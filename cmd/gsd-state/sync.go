package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

func syncCommand() command {
	return command{
		name:    "sync",
		summary: "Bring the working STATE.md up to HEAD",
		details: "It changes only the text that gsd-state owns, and stages and commits nothing.",
		example: "gsd-state sync\ngsd-state sync --check",
		define: func(flags *pflag.FlagSet) action {
			check := flags.Bool("check", false, "only print the diff, and exit 1 if there is one")
			return func([]string) error {
				if *check {
					return inRepo(checkSync)
				}
				return inRepo(func(repo *gitstate.Repo) error {
					updated, err := repo.Sync()
					printUpdated(updated)
					return err
				})
			}
		},
	}
}

func checkSync(repo *gitstate.Repo) error {
	diff, err := repo.Diff()
	fmt.Print(printable(strings.ReplaceAll(diff, "\r\n", "\n")))
	if err == nil && diff != "" {
		return exitStatus(exitRefused)
	}
	return err
}

func printUpdated(paths []string) {
	for _, path := range paths {
		fmt.Println("Updated " + textfile.Visible(path))
	}
}
