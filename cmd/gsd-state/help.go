package main

import (
	"cmp"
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
	for i, sub := range c.visible() {
		if i == 0 || sub.heading != "" {
			fmt.Fprintf(&text, "\n%s:\n", cmp.Or(sub.heading, "commands"))
		}
		fmt.Fprintf(&text, "  %-11s %s\n", sub.name, sub.summary)
	}
	if flags, _ := c.flags(); flags.HasAvailableFlags() {
		text.WriteString("\nflags:\n" + flagLines(flags))
	}
	if c.example != "" {
		fmt.Fprintf(&text, "\nexample:\n  %s\n", strings.ReplaceAll(c.example, "\n", "\n  "))
	}
	return text.String()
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
