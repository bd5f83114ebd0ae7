package markdown

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Field is a line that gives a name a value, in any usual spelling:
// "Name: value", "**Name:** value", "- **Name**: value" or "| Name | value |".
type Field struct {
	Name, Value string
	InTable     bool

	before, after string // the text of the line around the value
}

// ParseField reads a line as a Field.
func ParseField(line string) (Field, bool) {
	if strings.HasPrefix(strings.TrimSpace(line), "|") {
		return parseTableField(line)
	}
	label, rest, ok := strings.Cut(line, ":")
	if !ok {
		return Field{}, false
	}
	label = strings.TrimLeft(textfile.Spaces(label), blanks)
	for _, bullet := range []string{"- ", "* ", "+ "} {
		label = strings.TrimPrefix(label, bullet)
	}
	end := len(strings.TrimRight(line, blanks))
	if strings.Count(label, "**") == 1 {
		// The closing "**" follows the colon, as in "**Name:** value", or the value, as in "**Name: value**".
		if strings.HasPrefix(rest, "**") {
			rest = rest[2:]
		} else if strings.HasSuffix(line[:end], "**") && strings.Count(rest, "**") == 1 {
			end -= 2
		}
	}
	start := min(len(line)-len(strings.TrimLeft(rest, blanks)), end)
	name := strings.Trim(label, "*"+blanks)
	return Field{Name: name, Value: textfile.Spaces(line[start:end]), before: line[:start], after: line[end:]}, name != ""
}

func parseTableField(line string) (Field, bool) {
	bars := cellBars(line)
	if len(bars) != 3 {
		return Field{}, false
	}
	cell := line[bars[1]+1 : bars[2]]
	value := strings.TrimSpace(cell)
	start := bars[1] + 1 + strings.Index(cell, value)
	name := strings.Trim(textfile.Spaces(line[bars[0]+1:bars[1]]), "*:"+blanks)
	return Field{Name: name, Value: textfile.Spaces(value), InTable: true, before: line[:start], after: line[start+len(value):]}, name != ""
}

// With returns the field's line with another value, and its bullet, bold and other formatting unchanged.
func (f Field) With(value string) string {
	if f.Value == "" && value != "" {
		value = " " + value
	}
	return f.before + value + f.after
}
