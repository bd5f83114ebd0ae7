package main

import (
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/install"
)

func uninstallCommand() command {
	return command{
		name:    "uninstall",
		summary: "Take the hooks and the merge driver out of this clone",
		details: "Your own hooks and settings are put back as they were. STATE.md stays.",
		example: "gsd-state uninstall",
		define: func(*pflag.FlagSet) action {
			return func([]string) error {
				// Not inRepo: a broken settings file must not stand in the way.
				repo, err := git.Open(".")
				if err != nil {
					return err
				}
				defer repo.Close()
				result, err := install.Uninstall(repo)
				return reportInstall(result, err, "Removed the hooks and the merge driver.", "Nothing was installed.")
			}
		},
	}
}
