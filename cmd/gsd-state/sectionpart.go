package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A part is what the user named of a file: a heading, or lines if first is set.
type part struct {
	path, heading string
	first, last   int
}

func onPart(flags *pflag.FlagSet, use func(part) error) action {
	lines := flags.String("lines", "", "the lines `FIRST-LAST`, counted from 1; FIRST- runs to the end")
	return func(args []string) error {
		if (len(args) == 2) == (*lines != "") {
			return usageError("give either a HEADING or --lines")
		}
		if len(args) == 2 {
			return use(part{path: args[0], heading: args[1]})
		}
		from, to, isRange := strings.Cut(strings.NewReplacer(",", "-", ":", "-").Replace(*lines), "-")
		if !isRange {
			to = from
		} else if to == "" {
			to = strconv.Itoa(math.MaxInt)
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || first < 1 || last < first {
			return usageError(fmt.Sprintf("%q is not a range of lines, such as 500-700", *lines))
		}
		return use(part{path: args[0], first: first, last: last})
	}
}

// find returns the section, which for lines has only its Span.
func (p part) find(src []byte) (markdown.Section, error) {
	if p.first > 0 {
		span, err := markdown.LineSpan(src, p.first, p.last)
		if err != nil {
			err = fmt.Errorf("%s: %w", p.path, err)
		}
		return markdown.Section{Span: span}, err
	}
	sections := markdown.Outline(src)
	found := markdown.FindSections(sections, p.heading)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return markdown.Section{}, fmt.Errorf("%s: %q fits %d headings:%s\nhint: name more of it, put its parent first as in 'Parent > Child', or use --lines",
			p.path, p.heading, len(found), candidateLines(found))
	}
	near := slices.DeleteFunc(sections, func(s markdown.Section) bool {
		return !strings.Contains(strings.ToLower(s.Title), strings.ToLower(p.heading))
	})
	if len(near) > 0 {
		return markdown.Section{}, fmt.Errorf("%s: no heading starts with %q; these hold it:%s", p.path, p.heading, candidateLines(near))
	}
	return markdown.Section{}, fmt.Errorf("%s: there is no heading %q\nhint: `gsd-state section list` lists them", p.path, p.heading)
}

// replace removes the part if there is no text.
func (p part) replace(text []byte) error {
	queue := git.FileQueue(p.path)
	lock, err := queue.Acquire()
	if err != nil {
		return err
	}
	defer lock.Release()
	if filepath.Base(p.path) == "STATE.md" {
		// The hooks and gsd-tools take turns at that file by this lock.
		release, err := queue.HoldPIDFile(p.path + lockedfile.PIDSuffix)
		if err != nil {
			return err
		}
		defer release()
	}
	src, err := readSectioned(p.path)
	if err != nil {
		return err
	}
	section, err := p.find(src)
	if err != nil {
		return err
	}
	var pieces [][]byte
	if text == nil || p.first > 0 {
		pieces = section.Splice(src, text)
	} else if pieces, err = section.Put(src, text); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	if pieces == nil {
		return nil
	}
	return lock.Write(p.path, pieces...)
}

func candidateLines(sections []markdown.Section) string {
	const most = 20
	var text strings.Builder
	for _, section := range sections[:min(most, len(sections))] {
		text.WriteString("\n" + sectionLine(section))
	}
	if len(sections) > most {
		fmt.Fprintf(&text, "\nand %d more", len(sections)-most)
	}
	return text.String()
}

func sectionLine(s markdown.Section) string {
	size := fmt.Sprintf("%d B ", s.End-s.Start)
	if s.End-s.Start >= 1000 {
		size = fmt.Sprintf("%.1f kB", float64(s.End-s.Start)/1000)
	}
	return fmt.Sprintf("%13s %10s  %s %s", fmt.Sprintf("%d-%d", s.First, s.Last), size, strings.Repeat("#", s.Level), markdown.OneLine(s.Title))
}

func readSectioned(path string) ([]byte, error) {
	src, err := lockedfile.Read(path, maxSectionedFile)
	if err != nil {
		return nil, err
	}
	return src, checkSectioned(path, src)
}

func checkSectioned(path string, src []byte) error {
	switch {
	case src == nil:
		return fmt.Errorf("there is no file %s; check its name", path)
	case bytes.IndexByte(src[:min(len(src), 1024)], 0) >= 0:
		return fmt.Errorf("%s is binary or UTF-16; save it as UTF-8", path)
	}
	return nil
}

// readReplacement refuses an empty input, which is how a failed command before
// the pipe looks.
func readReplacement() ([]byte, error) {
	const missing = usageError("give the new text on standard input, or use --delete")
	info, err := os.Stdin.Stat()
	if err != nil || isTerminal(os.Stdin) {
		return nil, missing
	}
	text := bytes.NewBuffer(make([]byte, 0, min(info.Size(), maxSectionedFile)+bytes.MinRead))
	switch n, err := text.ReadFrom(io.LimitReader(os.Stdin, maxSectionedFile+1)); {
	case err != nil:
		return nil, err
	case n == 0:
		return nil, missing
	case n > maxSectionedFile:
		return nil, fmt.Errorf("the new text is over the limit of %d MB", maxSectionedFile>>20)
	}
	return text.Bytes(), checkSectioned("standard input", text.Bytes())
}
