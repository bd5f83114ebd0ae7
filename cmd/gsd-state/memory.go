package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

var memorySections = []string{"scratchpad", "subtasks", "notes"}

func memoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "memory get|set",
		Short:   "Keep an agent's notes across its sessions",
		Long:    "An agent's memory is .hfs/agents/ID.md, with the sections Scratchpad, Subtasks and Notes.",
		Example: "gsd-state memory set notes 'The API needs a token' --agent agent-1\ngsd-state memory get --agent agent-1",
	}
	cmd.AddCommand(memoryGetCommand(), memorySetCommand())
	return cmd
}

func memoryGetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:       "get [scratchpad|subtasks|notes] --agent ID",
		Short:     "Print an agent's memory, or one section of it",
		Example:   "gsd-state memory get --agent agent-1\ngsd-state memory get notes --agent agent-1",
		Args:      argCount(0, 1),
		ValidArgs: memorySections,
	}
	flags := cmd.Flags()
	agent := defineAgent(flags)
	asJSON := flags.Bool("json", false, "print all sections as JSON")
	cmd.RunE = onBoardFiles(func(repo *git.Repo, args []string) error {
		if *asJSON && len(args) > 0 {
			return usageError("--json prints all sections; leave out " + args[0])
		}
		memory, err := board.ReadMemory(repo, *agent)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(memory)
		}
		if len(args) == 0 {
			return printMemoryText(memory.String())
		}
		section, err := board.ParseMemorySection(args[0])
		if err != nil {
			return err
		}
		return printMemoryText(memory.Text(section))
	})
	return cmd
}

func memorySetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:       "set scratchpad|subtasks|notes [TEXT] --agent ID",
		Short:     "Replace a section of an agent's memory, or add to it",
		Long:      "Without TEXT it reads standard input. Put -- before a TEXT that starts with a dash.",
		Example:   "gsd-state memory set scratchpad 'Trying the v2 API' --agent agent-1\ngsd-state memory set subtasks --append --agent agent-1 -- '- [ ] Write tests'",
		Args:      argCount(1, unlimited),
		ValidArgs: memorySections,
	}
	flags := cmd.Flags()
	agent := defineAgent(flags)
	appending := flags.Bool("append", false, "add to the section's end")
	cmd.RunE = onBoardFiles(func(repo *git.Repo, args []string) error {
		section, err := board.ParseMemorySection(args[0])
		if err != nil {
			return err
		}
		text := strings.Join(args[1:], " ")
		if len(args) == 1 {
			text, err = readMemoryText(*appending)
			if err != nil {
				return err
			}
		}
		return board.WriteMemory(repo, board.MemoryEdit{Agent: *agent, Section: section, Text: text, Append: *appending})
	})
	return cmd
}

// readMemoryText reads standard input. It refuses an empty input unless appending: an agent's
// shell often has no input, and a forgotten argument must not empty a section.
func readMemoryText(appending bool) (string, error) {
	const missing = usageError("give the text as an argument or on standard input; the argument '' empties the section")
	if isTerminal(os.Stdin) {
		return "", missing
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, board.MaxFileSize+1))
	if err != nil {
		return "", fmt.Errorf("cannot read standard input: %w", err)
	}
	if len(text) == 0 && !appending {
		return "", missing
	}
	return string(text), nil
}

func printMemoryText(text string) error {
	if text == "" {
		return nil
	}
	_, err := fmt.Println(printable(text))
	return err
}
