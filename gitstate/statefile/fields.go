package statefile

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A fieldName is one of the five fields of Current Position.
type fieldName int

const (
	phaseField fieldName = iota
	planField
	statusField
	activityField
	progressField
	fieldCount
)

func (n fieldName) String() string {
	return [...]string{"Phase", "Plan", "Status", "Last activity", "Progress"}[n]
}

// label returns a field's name in the words of the project's format.
func (n fieldName) label(ofLists bool) string {
	if ofLists && n <= planField {
		return [...]string{"List", "Task"}[n]
	}
	return n.String()
}

type field struct {
	markdown.Field
	line  int
	found bool
	// usual is set for a line of its own in the usual letter case.
	usual    bool
	indented bool
}

func parseField(line markdown.Line) (fieldName, field, bool) { return parseFieldOf(false, line) }

func parseFieldOf(lists bool, line markdown.Line) (fieldName, field, bool) {
	if line.Literal {
		return 0, field{}, false
	}
	parsed, ok := markdown.ParseField(line.Text)
	label, _ := cutPrefixFold(parsed.Name, "current ")
	for name := range fieldCount {
		if ok && strings.EqualFold(label, name.label(lists)) {
			usual := !parsed.InTable && label[0] == name.label(lists)[0] && !isIndented(line)
			return name, field{Field: parsed, found: true, usual: usual, indented: !parsed.InTable && isIndented(line)}, true
		}
	}
	return 0, field{}, false
}

// cutPrefixFold is strings.CutPrefix in any letter case, if something follows.
func cutPrefixFold(text, prefix string) (rest string, found bool) {
	if len(text) > len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
		return text[len(prefix):], true
	}
	return text, false
}

func isIndented(line markdown.Line) bool { return line.Text[0] == ' ' || line.Text[0] == '\t' }

// findFields finds the first line for each field, preferring one of its own in the usual
// letter case. An indented "Plan: …" is taken for a note on something else, unless Phase
// is indented too. The search ends at a second Phase line, which starts someone's prose,
// such as the record of an earlier position.
func (f *File) findFields() {
	f.fieldsEnd = f.position.End
	f.ofLists = slices.ContainsFunc(f.doc.Lines[f.position.Body:f.position.End], isListField)
	for i := f.position.Body; i < f.position.End; i++ {
		name, found, ok := parseFieldOf(f.ofLists, f.doc.Lines[i])
		if !ok || f.inRegion(i) || found.InTable && f.isTableHeader(i) {
			continue
		}
		if name == phaseField && found.usual && f.fields[name].usual {
			f.fieldsEnd = i
			break
		}
		found.line = i
		if !f.fields[name].found || found.usual && !f.fields[name].usual {
			f.fields[name] = found
		}
	}
	for name := range fieldCount {
		if f.fields[name].indented && !f.fields[phaseField].indented {
			f.fields[name] = field{}
		}
	}
}

// isListField tells our List line from someone's own by its value.
func isListField(line markdown.Line) bool {
	name, found, ok := parseFieldOf(true, line)
	return ok && name == phaseField && (found.Value == noList || strings.HasSuffix(found.Value, " done)"))
}

// isTableHeader tells "| Phase | Status |" above a rule from a field.
func (f *File) isTableHeader(line int) bool {
	return line+1 < len(f.doc.Lines) && markdown.IsRule(markdown.Cells(f.doc.Lines[line+1].Text))
}

// Activity is the two fields that people and GSD write too.
type Activity struct{ Status, Last string }

// Activity returns those fields' values.
func (f *File) Activity() Activity {
	fields := f.unjoined().fields
	return Activity{fields[statusField].Value, fields[activityField].Value}
}
