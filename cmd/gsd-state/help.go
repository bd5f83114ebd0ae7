package main

import (
	"fmt"
	"strings"
)

func (c command) printHelp(path string) error {
	_, err := fmt.Print(c.help(path))
	return err
}

func (c command) help(path string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "usage: %s\n\n%s.\n", strings.TrimSpace(path+" "+c.args), c.summary)
	if c.details != "" {
		fmt.Fprintf(&text, "\n%s\n", c.details)
	}
	if c.sub != nil {
		text.WriteString("\ncommands:\n")
		for _, sub := range c.visible() {
			fmt.Fprintf(&text, "  %-11s %s\n", sub.name, sub.summary)
		}
	}
	if flags, _ := c.flags(); flags.HasAvailableFlags() {
		fmt.Fprintf(&text, "\nflags:\n%s", flags.FlagUsages())
	}
	if c.example != "" {
		fmt.Fprintf(&text, "\nexample:\n  %s\n", strings.ReplaceAll(c.example, "\n", "\n  "))
	}
	return text.String()
}
