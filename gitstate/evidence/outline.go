package evidence

import (
	"bytes"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// A clause is a line of code with all that is indented below it: a declaration, an
// import, a call. Its lead, head and body add up to its text.
type clause struct {
	// lead is the comments, blank lines and annotations before the clause. marks is the part
	// of lead that a compiler or a test runner acts on.
	lead, marks string
	head        string
	body        []string
}

func (c clause) text() string { return c.lead + c.head + strings.Join(c.body, "") }

// code returns the clause's text without its leading comments and blank lines.
func (c clause) code() string {
	return strings.TrimSpace(strings.Join(filledLines(c.marks+c.head+strings.Join(c.body, "")), "\n"))
}

var (
	closer     = lazyregexp.New(`^\s*([{})\]]|(end|where)\b)`)
	annotation = lazyregexp.New(`(?s)^((#?\[.*\])|@[\w.]+(\(.*\))?)(\s+(#|//)[^\n]*)?$`)
	directive  = lazyregexp.New(`@|^\s*//(go:| \+build)`)
	// container matches the head of a clause that holds declarations or tests.
	container = lazyregexp.New(`^\s*(\{|(const|var) \(|void main\(|if \(import\.meta\.vitest|(var _ = |RSpec\.|test\.)?(?i:describe|context|suite|group|feature)\b|` +
		`([\w()]+ )*(class|mod|module|namespace|struct|extension|impl|trait|object)\b)`)
	// oddQuote matches Rust's raw strings and the character literal '"', which would confuse
	// the search for ordinary strings.
	oddQuote = lazyregexp.New(`(?s)^('\\?"'|r"[^"]*"|r#".*?"#|r##".*?"##)`)
)

func (c clause) isContainer() bool { return container().MatchString(c.head) }

// outline splits a file into clauses, by indentation.
func (d *dialect) outline(content string) []clause {
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	return d.clausesOf(d.linesOf(content))
}

// linesOf cuts code at the line breaks that are in no string and no comment.
func (d *dialect) linesOf(content string) (lines []string) {
	s := scanner{dialect: d, code: []byte(content)}
	start := 0
	for at := 0; at < len(content); {
		if content[at] == '\n' {
			lines = append(lines, content[start:at+1])
			start = at + 1
		}
		at += max(s.unbrokenLength(at), 1)
	}
	if start < len(content) {
		lines = append(lines, content[start:])
	}
	return lines
}

// unbrokenLength returns the length of the name, comment or string that starts at an offset,
// or 0.
func (s *scanner) unbrokenLength(at int) int {
	rest := s.code[at:]
	if s.wrappingQuote == '"' && (rest[0] == '\'' || hasPrefix(rest, `r"`) || hasPrefix(rest, "r#")) {
		return len(oddQuote().Find(rest))
	}
	if !s.opens[rest[0]] {
		return nameLength(rest)
	}
	if rest[0] == s.wrappingQuote {
		for i := 1; i < len(rest); i++ {
			switch rest[i] {
			case rest[0]:
				return i + 1
			case '\\':
				i++
			}
		}
	}
	if length := s.commentLength(at); length > 0 {
		return length
	}
	return len(bytes.TrimSuffix(rest[:s.stringLength(rest)], []byte("\n")))
}

// clausesOf groups lines into clauses. Comments after the last clause form one more clause,
// with no head.
func (d *dialect) clausesOf(lines []string) (clauses []clause) {
	var next clause
	for i := 0; i < len(lines); i++ {
		if d.saysNothing(lines[i]) {
			next.lead += lines[i]
			if directive().MatchString(lines[i]) {
				next.marks += lines[i]
			}
			continue
		}
		end := d.endOfClause(lines, i)
		if text := strings.Join(lines[i:end], ""); annotation().MatchString(strings.TrimSpace(text)) {
			next.lead += text
			next.marks += text
		} else {
			next.head, next.body = lines[i], lines[i+1:end]
			clauses = append(clauses, next)
			next = clause{}
		}
		i = end - 1
	}
	if next.lead != "" {
		clauses = append(clauses, next)
	}
	return clauses
}

// endOfClause returns the index after the last line of the clause that starts at a line.
func (d *dialect) endOfClause(lines []string, start int) (end int) {
	own := indentOf(lines[start])
	end = start + 1
	for i := end; i < len(lines); i++ {
		switch indent := indentOf(lines[i]); {
		case d.saysNothing(lines[i]):
		case indent > own, indent == own && closer().MatchString(lines[i]) && !startsRow(lines[end-1], lines[i]):
			end = i + 1
		default:
			return end
		}
	}
	return end
}

// startsRow reports whether a line's opening brace starts the next item of a list, and not the
// body of the line before.
func startsRow(previous, line string) bool {
	previous, _, _ = strings.Cut(previous, " //")
	return strings.HasSuffix(strings.TrimSpace(previous), ",") && strings.HasPrefix(strings.TrimSpace(line), "{")
}

func (d *dialect) saysNothing(line string) bool {
	line = strings.TrimSpace(line)
	opens, closes := d.blockComment[0], strings.TrimSpace(d.blockComment[1])
	return line == "" || strings.HasPrefix(line, d.lineComment) || opens != "" && strings.HasPrefix(line, opens) && strings.HasSuffix(line, closes)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
