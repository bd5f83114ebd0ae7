package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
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
	text.WriteString(commandLines(c.visible()))
	if flags, _ := c.flags(); flags.HasAvailableFlags() {
		text.WriteString("\nflags:\n" + flagLines(flags))
	}
	if c.example != "" {
		fmt.Fprintf(&text, "\nexample:\n  %s\n", strings.ReplaceAll(c.example, "\n", "\n  "))
	}
	return text.String()
}

// commandLines takes those that have a topic after all that have none.
func commandLines(commands []command) string {
	var lines strings.Builder
	for i, c := range commands {
		switch {
		case i == 0:
			fmt.Fprintf(&lines, "\ncommands:\n  %-11s %s", c.name, c.summary)
		case c.topic == "":
			fmt.Fprintf(&lines, "\n  %-11s %s", c.name, c.summary)
		case c.topic == commands[i-1].topic:
			lines.WriteString(", " + c.name)
		case commands[i-1].topic == "":
			lines.WriteString("\n\nother commands:")
			fallthrough
		default:
			fmt.Fprintf(&lines, "\n  %-23s %s", c.topic+":", c.name)
		}
	}
	if len(commands) > 0 {
		lines.WriteString("\n")
	}
	return lines.String()
}

// flagLines is pflag's FlagUsages without "[=true|false]" after every switch.
func flagLines(flags *pflag.FlagSet) string {
	var names, usages []string
	width := 0
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "--" + flag.Name
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		value, usage := pflag.UnquoteUsage(flag)
		if flag.Value.Type() != "bool" {
			name += " " + value
		}
		if flag.Value.Type() == "string" && flag.DefValue != "" {
			usage += " (default: " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			names, usages, width = append(names, name), append(usages, usage), max(width, len(name))
		}
	})
	var lines strings.Builder
	for i, name := range names {
		fmt.Fprintf(&lines, "  %-*s   %s\n", width, name, usages[i])
	}
	return lines.String()
}
