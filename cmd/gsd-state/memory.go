package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

func memoryCommand() command {
	return command{
		name:    "memory",
		args:    "get|set",
		summary: "Keep an agent's notes across its sessions",
		details: "An agent's memory is .hfs/agents/ID.md, with the sections Scratchpad, Subtasks and Notes.",
		example: "gsd-state memory set notes 'The API needs a token' --agent agent-1\ngsd-state memory get --agent agent-1",
		sub:     []command{memoryGetCommand(), memorySetCommand()},
	}
}

func memoryGetCommand() command {
	return command{
		name:    "get",
		args:    "[scratchpad|subtasks|notes] --agent ID",
		summary: "Print an agent's memory, or one section of it",
		example: "gsd-state memory get --agent agent-1\ngsd-state memory get notes --agent agent-1",
		maxArgs: 1,
		define: func(flags *pflag.FlagSet) action {
			agent := defineAgent(flags)
			asJSON := flags.Bool("json", false, "print all sections as JSON")
			return onMemory(func(repo *git.Repo, args []string) error {
				memory, err := board.ReadMemory(repo, agent())
				switch {
				case err != nil:
					return err
				case *asJSON && len(args) > 0:
					return usageError("--json prints all sections; leave out " + args[0])
				case *asJSON:
					return printJSON(memory)
				case len(args) == 0:
					return printMemoryText(memory.String())
				}
				section, err := board.ParseMemorySection(args[0])
				if err != nil {
					return err
				}
				return printMemoryText(memory.Text(section))
			})
		},
	}
}

func memorySetCommand() command {
	return command{
		name:    "set",
		args:    "scratchpad|subtasks|notes [TEXT] --agent ID",
		summary: "Replace a section of an agent's memory, or add to it",
		details: "Without TEXT it reads standard input. Put -- before a TEXT that starts with a dash.",
		example: "gsd-state memory set scratchpad 'Trying the v2 API' --agent agent-1\ngsd-state memory set subtasks --append --agent agent-1 -- '- [ ] Write tests'",
		minArgs: 1, maxArgs: unlimited,
		define: func(flags *pflag.FlagSet) action {
			agent := defineAgent(flags)
			appending := flags.Bool("append", false, "add to the section's end")
			return onMemory(func(repo *git.Repo, args []string) error {
				section, err := board.ParseMemorySection(args[0])
				if err != nil {
					return err
				}
				text := strings.Join(args[1:], " ")
				if len(args) == 1 {
					if text, err = readMemoryText(*appending); err != nil {
						return err
					}
				}
				return board.WriteMemory(repo, board.MemoryChange{Agent: agent(), Section: section, Text: text, Append: *appending})
			})
		},
	}
}

func onMemory(use func(repo *git.Repo, args []string) error) action {
	return func(args []string) error {
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		defer repo.Close()
		return invalidAsUsage(use(repo, args))
	}
}

// readMemoryText reads standard input. An agent's shell often has none, and a
// forgotten argument must not empty a section.
func readMemoryText(appending bool) (string, error) {
	const missing = usageError("give the text as an argument or on standard input; the argument '' empties the section")
	if isTerminal(os.Stdin) {
		return "", missing
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, board.MaxFileSize+1))
	if err == nil && len(text) == 0 && !appending {
		err = missing
	}
	return string(text), err
}

func printMemoryText(text string) (err error) {
	if text != "" {
		_, err = fmt.Println(printable(text))
	}
	return err
}
