package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/section"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

const namingSections = "HEADING is a title or its first words, in any letter case. Narrow it with its hashes\n('### Rule') or its parent ('IV.A > Rule'). A section includes its subsections."

func sectionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "section list|get|put",
		Short:   "Read or replace one section of a markdown file that is too large to read",
		Example: "gsd-state section list memo.md\ngsd-state section get memo.md IV.A > part.md\ngsd-state section put memo.md IV.A < part.md",
	}
	cmd.AddCommand(sectionListCommand(), sectionGetCommand(), sectionPutCommand())
	return cmd
}

func sectionListCommand() *cobra.Command {
	type entry struct {
		Level     int    `json:"level"`
		Heading   string `json:"heading"`
		FirstLine int    `json:"first_line"`
		LastLine  int    `json:"last_line"`
		Bytes     int    `json:"bytes"`
	}
	cmd := &cobra.Command{
		Use:               "list FILE",
		Short:             "List the headings, with their line ranges and sizes",
		Example:           "gsd-state section list memo.md --depth 2",
		Args:              argCount(1, 1),
		ValidArgsFunction: completeFiles,
	}
	flags := cmd.Flags()
	depth := flags.Int("depth", 6, "list the headings down to level `N`")
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		src, err := section.Read(args[0])
		if err != nil {
			return err
		}
		sections := slices.DeleteFunc(markdown.Outline(src), func(s markdown.Section) bool { return s.Level > *depth })
		if *asJSON {
			return printJSON(seq.Map(sections, func(s markdown.Section) entry {
				return entry{s.Level, s.Title, s.First, s.Last, s.End - s.Start}
			}))
		}
		out := bufio.NewWriter(os.Stdout)
		for _, s := range sections {
			fmt.Fprintln(out, section.Describe(s))
		}
		return out.Flush()
	}
	return cmd
}

func sectionGetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "get FILE [HEADING | --lines FIRST-LAST]",
		Short:             "Print one section, with its heading, or a range of lines",
		Long:              namingSections,
		Example:           "gsd-state section get memo.md IV.A > part.md\ngsd-state section get memo.md --lines 500-700",
		Args:              argCount(1, 2),
		ValidArgsFunction: completeFiles,
	}
	cmd.RunE = onPart(cmd.Flags(), func(p section.Part) error {
		text, err := p.Get()
		if err != nil {
			return err
		}
		_, err = os.Stdout.Write(text)
		return err
	})
	return cmd
}

func sectionPutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "put FILE [HEADING | --lines FIRST-LAST]",
		Short:             "Replace one section or a range of lines with standard input",
		Long:              namingSections + "\nThe heading stays unless the input starts with one of its rank or higher. The write is\natomic, and every other byte stays.",
		Example:           "gsd-state section put memo.md IV.A < part.md\ngsd-state section put memo.md 'IV.A > Sources' --create --append < more.md\ngsd-state section put memo.md --lines 500-700 --delete",
		Args:              argCount(1, 2),
		ValidArgsFunction: completeFiles,
	}
	flags := cmd.Flags()
	deleting := flags.Bool("delete", false, "remove the section or the lines, and read no input")
	var edit section.Edit
	flags.BoolVar(&edit.Append, "append", false, "add the input at the end, and replace nothing")
	flags.BoolVar(&edit.Create, "create", false, "add the section if no heading has that whole title, and the file if it is missing")
	cmd.RunE = onPart(flags, func(p section.Part) error {
		switch {
		case *deleting && (edit.Append || edit.Create):
			return usageError("--delete takes neither --append nor --create")
		case edit.Create && p.First > 0:
			return usageError("--create needs a HEADING, not --lines")
		case !*deleting:
			text, err := readReplacement()
			if err != nil {
				return err
			}
			edit.Text = text
		}
		outcome, err := p.Put(edit)
		if err != nil {
			return err
		}
		if outcome.Created != "" {
			say("created " + outcome.Created)
		}
		if removed := outcome.Removed; len(removed) > 0 {
			say("removed " + notice.Counted(len(removed), "subsection") + ": " + notice.Abridge(removed, 8))
		}
		return nil
	})
	return cmd
}

// onPart defines --lines, and returns a command's function, which passes on the heading or lines that the user
// names.
func onPart(flags *pflag.FlagSet, use func(section.Part) error) action {
	lines := flags.String("lines", "", "the lines `FIRST-LAST`, counted from 1; FIRST- runs to the end")
	return func(_ *cobra.Command, args []string) error {
		hasHeading := len(args) == 2
		hasLines := *lines != ""
		if hasHeading == hasLines {
			return usageError("give either a HEADING or --lines")
		}
		if hasHeading {
			return use(section.Part{Path: args[0], Heading: args[1]})
		}
		first, last, ok := parseLineRange(*lines)
		if !ok {
			return usageError(fmt.Sprintf("%q is not a range of lines, such as 500-700", *lines))
		}
		return use(section.Part{Path: args[0], First: first, Last: last})
	}
}

// parseLineRange reads "500", "500-700" or "500-". A comma or a colon may stand for the dash.
func parseLineRange(text string) (first, last int, ok bool) {
	text = strings.NewReplacer(",", "-", ":", "-").Replace(text)
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	} else if to == "" {
		to = strconv.Itoa(math.MaxInt)
	}
	first, err := strconv.Atoi(from)
	if err != nil {
		return 0, 0, false
	}
	last, err = strconv.Atoi(to)
	if err != nil {
		return 0, 0, false
	}
	return first, last, 1 <= first && first <= last
}

// readReplacement reads the new text from standard input. It refuses an empty input, which
// usually means that the command before the pipe has failed.
func readReplacement() ([]byte, error) {
	const missing = usageError("give the new text on standard input, or use --delete")
	if isTerminal(os.Stdin) {
		return nil, missing
	}
	// If the input is a file, reserve room for all of it, so that the buffer is not copied as it grows.
	var text bytes.Buffer
	if info, err := os.Stdin.Stat(); err == nil {
		text.Grow(int(min(info.Size(), section.MaxSize)) + bytes.MinRead)
	}
	size, err := text.ReadFrom(io.LimitReader(os.Stdin, section.MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	if size == 0 {
		return nil, missing
	}
	if size > section.MaxSize {
		return nil, fmt.Errorf("the new text is over the limit of %d MB", section.MaxSize>>20)
	}
	return text.Bytes(), section.Check("standard input", text.Bytes())
}
