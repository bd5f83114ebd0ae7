package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/markdown"
)

const (
	maxSectionedFile = 1 << 30
	namingSections   = "HEADING is a title or its first words, in any letter case. Narrow it with its hashes\n('### Rule') or its parent ('IV.A > Rule'). A section includes its subsections."
)

func sectionCommand() command {
	return command{
		name:    "section",
		args:    "list|get|put",
		summary: "Read or replace one section of a markdown file that is too large to read",
		example: "gsd-state section list memo.md\ngsd-state section get memo.md IV.A > part.md\ngsd-state section put memo.md IV.A < part.md",
		sub:     []command{sectionListCommand(), sectionGetCommand(), sectionPutCommand()},
	}
}

func sectionListCommand() command {
	type entry struct {
		Level     int    `json:"level"`
		Heading   string `json:"heading"`
		FirstLine int    `json:"first_line"`
		LastLine  int    `json:"last_line"`
		Bytes     int    `json:"bytes"`
	}
	return command{
		name:    "list",
		args:    "FILE",
		summary: "List the headings, with their line ranges and sizes",
		example: "gsd-state section list memo.md --depth 2",
		minArgs: 1, maxArgs: 1,
		define: func(flags *pflag.FlagSet) action {
			depth := flags.Int("depth", 6, "list the headings down to level `N`")
			asJSON := flags.Bool("json", false, "print JSON")
			return func(args []string) error {
				src, err := readSectioned(args[0])
				if err != nil {
					return err
				}
				sections := slices.DeleteFunc(markdown.Outline(src), func(s markdown.Section) bool { return s.Level > *depth })
				if *asJSON {
					entries := make([]entry, len(sections))
					for i, s := range sections {
						entries[i] = entry{s.Level, s.Title, s.First, s.Last, s.End - s.Start}
					}
					return printJSON(entries)
				}
				out := bufio.NewWriter(os.Stdout)
				for _, section := range sections {
					fmt.Fprintln(out, sectionLine(section))
				}
				return out.Flush()
			}
		},
	}
}

func sectionGetCommand() command {
	return command{
		name:    "get",
		args:    "FILE [HEADING | --lines FIRST-LAST]",
		summary: "Print one section, with its heading, or a range of lines",
		details: namingSections,
		example: "gsd-state section get memo.md IV.A > part.md\ngsd-state section get memo.md --lines 500-700",
		minArgs: 1, maxArgs: 2,
		define: func(flags *pflag.FlagSet) action {
			return onPart(flags, func(p part) error {
				src, err := readSectioned(p.path)
				if err != nil {
					return err
				}
				section, err := p.find(src)
				if err == nil {
					_, err = os.Stdout.Write(src[section.Start:section.End])
				}
				return err
			})
		},
	}
}

func sectionPutCommand() command {
	return command{
		name:    "put",
		args:    "FILE [HEADING | --lines FIRST-LAST]",
		summary: "Replace one section or a range of lines with standard input",
		details: namingSections + "\nThe heading stays unless the input starts with one of its rank or higher. The write is\natomic, and every other byte stays.",
		example: "gsd-state section put memo.md IV.A < part.md\ngsd-state section put memo.md --lines 500-700 --delete",
		minArgs: 1, maxArgs: 2,
		define: func(flags *pflag.FlagSet) action {
			deleting := flags.Bool("delete", false, "remove the section or the lines, and read no input")
			return onPart(flags, func(p part) (err error) {
				var text []byte
				if !*deleting {
					if text, err = readReplacement(); err != nil {
						return err
					}
				}
				return p.replace(text)
			})
		},
	}
}
