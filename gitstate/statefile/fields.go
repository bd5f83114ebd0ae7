package statefile

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A fieldName is one of the lines of STATE.md's Current Position: Phase, Plan, Status, Last activity or Progress.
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

// label returns a field's label in the file. With task lists, "List" and "Task" stand for "Phase"
// and "Plan".
func (n fieldName) label(ofLists bool) string {
	if ofLists && n <= planField {
		return [...]string{"List", "Task"}[n]
	}
	return n.String()
}

// A field is a line of STATE.md's Current Position, such as "Phase: 2 of 4".
type field struct {
	markdown.Field
	line  int
	found bool
	// usual is set if the field is not indented, is in no table, and its label starts with a
	// capital.
	usual    bool
	indented bool
}

// anyFieldName returns which field of Current Position a line is. It accepts "Phase" and "Plan" as well as "List"
// and "Task".
func anyFieldName(line markdown.Line) (fieldName, bool) {
	name, _, ok := parseField(false, line)
	if !ok {
		name, _, ok = parseField(true, line)
	}
	return name, ok
}

// parseField reads a line as a field of Current Position, such as "Status: …". If lists is set, it expects the
// labels "List" and "Task" in place of "Phase" and "Plan".
func parseField(lists bool, line markdown.Line) (fieldName, field, bool) {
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

// cutPrefixFold is strings.CutPrefix in any letter case. It cuts nothing if no text follows the
// prefix.
func cutPrefixFold(text, prefix string) (rest string, found bool) {
	if len(text) > len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
		return text[len(prefix):], true
	}
	return text, false
}

func isIndented(line markdown.Line) bool { return line.Text[0] == ' ' || line.Text[0] == '\t' }

// findFields finds each field's first line in Current Position, and prefers a line that is capitalised, not
// indented and in no table. An indented "Plan: …" is taken for a remark, unless Phase is indented too. The search
// ends at a second Phase line, which starts someone's prose, such as the record of an earlier position.
func (f *File) findFields() {
	f.fieldsEnd = f.position.End
	f.ofLists = slices.ContainsFunc(f.doc.Lines[f.position.Body:f.position.End], isListField)
	for i := f.position.Body; i < f.position.End; i++ {
		name, found, ok := parseField(f.ofLists, f.doc.Lines[i])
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

// isListField reports whether a line is a "List:" field that gsd-state wrote, such as "List: TODO (1 of 3 done)".
// A person's own "List:" line has another kind of value.
func isListField(line markdown.Line) bool {
	name, found, ok := parseField(true, line)
	return ok && name == phaseField && (found.Value == noList || strings.HasSuffix(found.Value, " done)"))
}

// isTableHeader reports whether a row such as "| Phase | Status |" is the header of a table, and
// so is no field.
func (f *File) isTableHeader(line int) bool {
	return line+1 < len(f.doc.Lines) && markdown.IsRule(markdown.Cells(f.doc.Lines[line+1].Text))
}

func (f *File) isField(line int) bool {
	return slices.ContainsFunc(f.fields[:], func(field field) bool { return field.found && field.line == line })
}
