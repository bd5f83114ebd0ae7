package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/githooks"
)

func hookCommand() command {
	return command{
		name:     "hook",
		args:     "NAME [git's arguments]",
		summary:  "Run one of the git hooks",
		example:  `gsd-state hook post-rewrite "$@"`,
		hidden:   true,
		verbatim: true,
		define: func(*pflag.FlagSet) action {
			return func(args []string) error {
				if len(args) == 0 {
					return usageError("name a hook")
				}
				return githooks.Run(args[0], args[1:], os.Stdin, say)
			}
		},
	}
}
