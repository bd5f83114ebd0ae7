package main

import (
	"embed"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

//go:embed completions
var completionScripts embed.FS

func completionCommand() command {
	return command{
		name:    "completion",
		args:    "bash|zsh|fish",
		summary: "Print the script that completes commands in a shell",
		details: "The script asks the program what may come next, so it never needs renewing.",
		example: "eval \"$(gsd-state completion bash)\"  # in ~/.bashrc\n" +
			"eval \"$(gsd-state completion zsh)\"   # in ~/.zshrc, after compinit\n" +
			"gsd-state completion fish > ~/.config/fish/completions/gsd-state.fish",
		minArgs: 1,
		maxArgs: 1,
		define: func(*pflag.FlagSet) action {
			return func(args []string) error {
				script, err := completionScripts.ReadFile("completions/gsd-state." + args[0])
				if err != nil {
					return usageError(fmt.Sprintf("there is no completion for %q; name bash, zsh or fish", args[0]))
				}
				_, err = os.Stdout.Write(script)
				return err
			}
		},
	}
}

// completeCommand answers the scripts. It gets the command line up to and with
// the word at the cursor, and prints the kind of offer and then its words.
func completeCommand() command {
	return command{
		name:     "__complete",
		args:     "PROGRAM [WORD...] CURRENT",
		summary:  "List what may come next on a command line",
		hidden:   true,
		verbatim: true,
		define: func(*pflag.FlagSet) action {
			return func(args []string) error {
				if len(args) < 2 {
					return usageError("missing the word to complete")
				}
				next := completeLine(args[1:len(args)-1], args[len(args)-1])
				_, err := fmt.Println(strings.Join(append([]string{string(next.kind)}, next.words...), "\n"))
				return err
			}
		},
	}
}
