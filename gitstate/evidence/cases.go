package evidence

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

var (
	// table matches the line that declares a table of test cases. rows matches a later line
	// that opens its rows.
	table = lazyregexp.New(`(?i)^\s*(\w+ )?(tests|\w*cases|table|tcs)\b[^=]*=[^=]*[\[{]\s*$|range (\[\]|map\[\w+\])struct|\.each\(\[|parametrize\(`)
	rows  = lazyregexp.New(`^\s*(\}\{|\[)\s*$`)
	// tableRow and assertion match a new case. leaves matches code, such as a return or a
	// skip, that could keep the other cases from running.
	tableRow  = lazyregexp.New(`^([{(\["']|pytest\.param\()`)
	assertion = lazyregexp.New(`(?s)^((self\.|t\.)?[aA]ssert|(await )?expect\(|require\.|t\.Run\(|if .*\bt\.(Error|Fatal))`)
	leaves    = lazyregexp.New(`(?i)\b(return|continue|break|goto|_?exit|goexit|only|focus|skip\w*)\b`)
)

// A depth says where some lines are in relation to a table of cases. The inside of a row
// counts as outsideTables, since adding to a row changes what it expects.
type depth int

const (
	outsideTables depth = iota
	beforeRows
	amongRows
)

// depthBelow returns the depth of the lines that are indented below a head.
func depthBelow(head string, outer depth) depth {
	switch {
	case outer == beforeRows && rows().MatchString(head):
		return amongRows
	case !table().MatchString(head):
		return outsideTables
	case strings.Contains(head, "struct") || strings.HasSuffix(head, "(\n"):
		return beforeRows
	}
	return amongRows
}

// addsCases reports whether the inside of a test has gained nothing but assertions,
// or rows of a table.
func (d *dialect) addsCases(before, after []clause, at depth) bool {
	isCode := func(c clause) bool { return c.head != "" || c.marks != "" }
	missing := seq.Filter(before, isCode)
	for _, c := range seq.Filter(after, isCode) {
		isCase := assertion().MatchString(c.code()) || at == amongRows && tableRow().MatchString(c.code())
		switch {
		case len(missing) > 0 && d.keepsCases(missing[0], c, at):
			missing = missing[1:]
		case !isCase || leaves().MatchString(c.code()):
			return false
		}
	}
	return len(missing) == 0 && expectedOutput(before) == expectedOutput(after)
}

func (d *dialect) keepsCases(before, after clause, outer depth) bool {
	if before.marks+before.head != after.marks+after.head {
		return false
	}
	return d.addsCases(d.clausesOf(before.body), d.clausesOf(after.body), depthBelow(before.head, outer))
}

// expectedOutput returns the comments with which one of Go's examples ends.
func expectedOutput(clauses []clause) string {
	var comments strings.Builder
	for _, c := range clauses {
		comments.WriteString(c.lead)
	}
	_, output, _ := strings.Cut(strings.ReplaceAll(comments.String(), "Output:", "output:"), "output:")
	return output
}
