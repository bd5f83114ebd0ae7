package setup

import (
	"bytes"
	_ "embed" // for the instructions
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	agentsFile = "AGENTS.md"
	regionName = "GSD_STATE"
)

// claudeFiles are where Claude Code looks for a project's instructions.
var claudeFiles = []string{"CLAUDE.md", ".claude/CLAUDE.md"}

//go:embed instructions.md
var instructions string

func instructionsIn(file string) part {
	return part{file, "the instructions", addInstructions, removeInstructions}
}

// instructionFiles returns the usual files that hold the instructions, else the
// one that should.
func (p Project) instructionFiles() []string {
	var present, taught []string
	for _, file := range append([]string{agentsFile}, claudeFiles...) {
		src, err := p.read(file)
		if src != nil || err != nil {
			present = append(present, file)
		}
		isLink := slices.ContainsFunc(taught, func(other string) bool { return p.sameFile(file, other) })
		if hasInstructions(src) && !isLink {
			taught = append(taught, file)
		}
	}
	if taught != nil {
		return taught
	}
	return append(present, agentsFile)[:1]
}

func (p Project) sameFile(a, b string) bool {
	infoA, _ := os.Stat(p.path(a))
	infoB, _ := os.Stat(p.path(b))
	return os.SameFile(infoA, infoB)
}

// UntaughtClaudeFile returns a file that Claude Code reads, if none of those
// holds the instructions or imports AGENTS.md, and the line that would import it.
func (p Project) UntaughtClaudeFile() (file, importLine string) {
	for _, name := range slices.Backward(claudeFiles) {
		src, _ := p.read(name)
		if src == nil {
			continue
		}
		file, importLine = name, "@"+agentsFile
		if path.Dir(name) != "." {
			importLine = "@../" + agentsFile
		}
		if hasInstructions(src) || bytes.Contains(bytes.ReplaceAll(src, []byte("@./"), []byte("@")), []byte(importLine)) {
			return "", ""
		}
	}
	return file, importLine
}

func hasInstructions(src []byte) bool { return len(ourMarkers(markdown.Parse(src))) > 0 }

func addInstructions(src []byte) ([]byte, error) {
	doc, region, err := findInstructions(src)
	if err != nil {
		return nil, err
	}
	// A checkout may have given the embedded file either line ending.
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(instructions, "\r", "")), "\n")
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
	if region == nil {
		return src, err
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

// findInstructions returns the region, or nil if the file has none.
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
	if markers == nil {
		return doc, nil, nil
	}
	return doc, &markdown.Region{Start: markers[0].Line, End: markers[1].Line}, nil
}

func ourMarkers(doc *markdown.Doc) (markers []markdown.Marker) {
	for _, marker := range doc.Markers() {
		if marker.Name == regionName {
			markers = append(markers, marker)
		}
	}
	return markers
}
