package markdown

import "strings"

// A Marker is a line that holds only <!-- NAME_START --> or <!-- NAME_END -->.
type Marker struct {
	Name  string // in upper case
	Start bool
	Line  int
}

// String returns the marker as it is written.
func (m Marker) String() string {
	if m.Start {
		return "<!-- " + m.Name + "_START -->"
	}
	return "<!-- " + m.Name + "_END -->"
}

// Markers returns the markers outside code fences, in order.
func (d *Doc) Markers() []Marker {
	var markers []Marker
	for i, line := range d.Lines {
		if marker, ok := parseMarker(line.Text); ok && !line.Literal {
			marker.Line = i
			markers = append(markers, marker)
		}
	}
	return markers
}

func parseMarker(line string) (Marker, bool) {
	word, opened := strings.CutPrefix(strings.TrimSpace(line), "<!--")
	word, closed := strings.CutSuffix(word, "-->")
	if !opened || !closed {
		return Marker{}, false
	}
	word = strings.ToUpper(strings.TrimSpace(word))
	if strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
		return Marker{}, false
	}
	if name, ok := strings.CutSuffix(word, "_START"); ok {
		return Marker{Name: name, Start: true}, name != ""
	}
	name, ok := strings.CutSuffix(word, "_END")
	return Marker{Name: name}, ok && name != ""
}

// A Region is the text between <!-- NAME_START --> and <!-- NAME_END -->. Start and End are their line numbers.
type Region struct{ Start, End int }

// Holds reports whether a line is in the region, its markers included.
func (r Region) Holds(line int) bool { return r.End > r.Start && r.Start <= line && line <= r.End }

// Region finds the first text between <!-- NAME_START --> and <!-- NAME_END -->.
func (d *Doc) Region(name string) (Region, bool) {
	start := -1
	for _, marker := range d.Markers() {
		switch {
		case marker.Name != name:
		case marker.Start:
			start = marker.Line
		case start >= 0:
			return Region{start, marker.Line}, true
		}
	}
	return Region{}, false
}

// Marked returns the lines with <!-- NAME_START --> before them and <!-- NAME_END --> after.
func Marked(name string, lines ...string) []string {
	marked := append([]string{Marker{Name: name, Start: true}.String()}, lines...)
	return append(marked, Marker{Name: name}.String())
}
