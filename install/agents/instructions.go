package agents

import (
	"bytes"
	_ "embed" // for the instructions
	"os"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

const regionName = "GSD_STATE"

//go:embed instructions.md
var instructions string

func instructionsIn(file string) part {
	return part{file, "the instructions", addInstructions, removeInstructions}
}

// instructionFiles returns those of AGENTS.md, CLAUDE.md and GEMINI.md that have our
// instructions. If none has, it returns the one to add them to.
func (p Project) instructionFiles() []string {
	candidates := append([]string{agentsFile}, claudeFiles...)
	var instructed []string
	for _, file := range append(candidates, geminiFile) {
		src, _ := p.read(file) // a file that cannot be read has no instructions
		isLink := slices.ContainsFunc(instructed, func(other string) bool { return p.sameFile(file, other) })
		if hasInstructions(src) && !isLink {
			instructed = append(instructed, file)
		}
	}
	if instructed != nil {
		return instructed
	}
	for _, file := range candidates {
		src, err := p.read(file)
		if err != nil {
			return []string{file} // the file exists but is unreadable; editing it will report that
		}
		if src != nil {
			return []string{file}
		}
	}
	return []string{agentsFile}
}

// sameFile reports whether two names lead to one file, as when CLAUDE.md is a link to AGENTS.md.
func (p Project) sameFile(a, b string) bool {
	infoA, _ := os.Stat(p.path(a))
	infoB, _ := os.Stat(p.path(b))
	return os.SameFile(infoA, infoB)
}

func hasInstructions(src []byte) bool { return len(ourMarkers(markdown.Parse(src))) > 0 }

func addInstructions(src []byte) ([]byte, error) {
	doc, region, err := findInstructions(src)
	if err != nil {
		return nil, err
	}
	// Drop any CR, since instructions.md may have been checked out with CRLF before the build.
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(instructions, "\r", "")), "\n")
	lines = slices.Concat([]string{markdown.IgnoreStart}, lines, []string{"", markdown.IgnoreEnd})
	edit := doc.Edit()
	if region != nil {
		edit.Replace(region.Start+1, region.End, lines...)
		return edit.Bytes(), nil
	}
	lines = markdown.Marked(regionName, lines...)
	if len(doc.Lines) > 0 {
		lines = slices.Insert(lines, 0, "")
	}
	edit.Insert(len(doc.Lines), lines...)
	return edit.Bytes(), nil
}

func removeInstructions(src []byte) ([]byte, error) {
	doc, region, err := findInstructions(src)
	if err != nil {
		return src, err
	}
	if region == nil {
		return src, nil
	}
	from := region.Start
	if from > 0 && doc.Lines[from-1].Blank() {
		from--
	}
	edit := doc.Edit()
	edit.Replace(from, region.End+1)
	if removed := edit.Bytes(); len(removed) > 0 {
		return removed, nil
	}
	return nil, nil
}

// findInstructions parses a file, and returns the region between our GSD_STATE markers, or nil if there are none.
func findInstructions(src []byte) (*markdown.Doc, *markdown.Region, error) {
	if bytes.IndexByte(src, 0) >= 0 {
		return nil, nil, problem.Problem{Line: 1, What: "the file is not UTF-8 text", Fix: "save it as UTF-8"}
	}
	doc := markdown.Parse(src)
	markers := ourMarkers(doc)
	for i, marker := range markers {
		if i > 1 || marker.Start != (i == 0) || len(markers) == 1 {
			return nil, nil, problem.Problem{Line: marker.Line + 1, What: marker.String() + " is not part of a single pair",
				Fix: "leave one START marker above the instructions and one END marker below them"}
		}
	}
	if len(markers) == 0 {
		return doc, nil, nil
	}
	return doc, &markdown.Region{Start: markers[0].Line, End: markers[1].Line}, nil
}

func ourMarkers(doc *markdown.Doc) []markdown.Marker {
	return seq.Filter(doc.Markers(), func(marker markdown.Marker) bool { return marker.Name == regionName })
}
