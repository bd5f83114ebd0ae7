package setup

import (
	"bytes"
	_ "embed" // for the instructions
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

const (
	agentsFile = "AGENTS.md"
	claudeFile = "CLAUDE.md"
	regionName = "GSD_STATE"
)

//go:embed instructions.md
var instructions string

func instructionsIn(file string) part {
	return part{file, "the instructions", addInstructions, removeInstructions}
}

// instructionFiles returns the usual files that hold the instructions, else the
// one that should.
func (p Project) instructionFiles() []string {
	var present, taught []string
	for _, file := range []string{agentsFile, claudeFile} {
		src, err := p.read(file)
		if src != nil || err != nil {
			present = append(present, file)
		}
		if len(ourMarkers(markdown.Parse(src))) > 0 && (len(taught) == 0 || !p.claudeIsAgents()) {
			taught = append(taught, file)
		}
	}
	if taught != nil {
		return taught
	}
	return append(present, agentsFile)[:1]
}

// claudeIsAgents reports whether one of the two files is a link to the other.
func (p Project) claudeIsAgents() bool {
	agents, _ := os.Stat(filepath.Join(p.Dir, agentsFile))
	claude, _ := os.Stat(filepath.Join(p.Dir, claudeFile))
	return os.SameFile(agents, claude)
}

// ClaudeMissesInstructions reports whether the project has a CLAUDE.md that
// neither holds the instructions nor leads to AGENTS.md.
func (p Project) ClaudeMissesInstructions() bool {
	src, _ := p.read(claudeFile)
	return src != nil && len(ourMarkers(markdown.Parse(src))) == 0 &&
		!bytes.Contains(src, []byte("@"+agentsFile)) && !bytes.Contains(src, []byte("@./"+agentsFile))
}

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
		return nil, nil, problem{1, "the file is not UTF-8 text", "save it as UTF-8"}
	}
	doc := markdown.Parse(src)
	markers := ourMarkers(doc)
	for i, marker := range markers {
		if i > 1 || marker.Start != (i == 0) || len(markers) == 1 {
			return nil, nil, problem{marker.Line + 1, marker.String() + " is not part of a single pair",
				"leave one START marker above the instructions and one END marker below them"}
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
