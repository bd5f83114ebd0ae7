package evidence

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// A clause is a line of code with all that is indented below it, such as a function or an import. Its text is lead
// (the comments above), head (the first line) and body (the other lines).
type clause struct {
	// lead is the comments, blank lines and annotations before the clause. annotations is the part
	// of lead that a compiler or a test runner acts on.
	lead, annotations string
	head              string
	body              []string
}

func (c clause) text() string { return c.lead + c.head + strings.Join(c.body, "") }

// code returns the clause's text without its leading comments and blank lines.
func (c clause) code() string {
	return strings.TrimSpace(strings.Join(nonBlankLines(c.annotations+c.head+strings.Join(c.body, "")), "\n"))
}

var (
	// closer matches a line such as "}" or "end", which belongs to the block above although it is not indented.
	closer     = lazyregexp.New(`^\s*([{})\]]|(end|where)\b)`)
	annotation = lazyregexp.New(`(?s)^((#?\[.*\])|@[\w.]+(\(.*\))?)(\s+(#|//)[^\n]*)?$`)
	// directive matches a comment that a tool acts on, such as //go:build or /** @test */.
	directive = lazyregexp.New(`@|^\s*//(go:| \+build)`)
	// container matches the first line of a class, module or other block that holds declarations or tests.
	container = lazyregexp.New(`^\s*(\{|(const|var) \(|void main\(|if \(import\.meta\.vitest|(var _ = |RSpec\.|test\.)?(?i:describe|context|suite|group|feature)\b|` +
		`([\w()]+ )*(class|mod|module|namespace|struct|extension|impl|trait|object)\b)`)
	// oddQuote matches Rust's raw strings and the character literal '"', which would confuse
	// the search for ordinary strings.
	oddQuote = lazyregexp.New(`(?s)^('\\?"'|r"[^"]*"|r#".*?"#|r##".*?"##)`)
)

func (c clause) isContainer() bool { return container().MatchString(c.head) }

// outline splits a file into its top-level declarations and statements, by indentation.
func (l *language) outline(content string) []clause {
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	return l.clausesOf(l.linesOf(content))
}

// linesOf cuts code at the line breaks that are outside strings and comments.
func (l *language) linesOf(content string) (lines []string) {
	s := scanner{language: l, code: content}
	start := 0
	for at := 0; at < len(content); {
		if content[at] == '\n' {
			lines = append(lines, content[start:at+1])
			start = at + 1
		}
		at += max(s.tokenLength(at), 1)
	}
	if start < len(content) { // a string is still open at the end
		lines = append(lines, content[start:])
	}
	return lines
}

// tokenLength returns the length of the name, comment or string that starts at an offset,
// or 0.
func (s *scanner) tokenLength(at int) int {
	rest := s.code[at:]
	if s.multilineQuote == '"' && (rest[0] == '\'' || strings.HasPrefix(rest, `r"`) || strings.HasPrefix(rest, "r#")) {
		return len(oddQuote().FindString(rest))
	}
	if !s.opens[rest[0]] {
		return nameLength(rest)
	}
	if rest[0] == s.multilineQuote {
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
	return len(strings.TrimSuffix(rest[:s.stringLength(rest)], "\n"))
}

// clausesOf groups lines into declarations and statements, by indentation. Trailing comments form a last clause
// with no code.
func (l *language) clausesOf(lines []string) (clauses []clause) {
	var next clause
	for i := 0; i < len(lines); i++ {
		if l.isBlankOrComment(lines[i]) {
			next.lead += lines[i]
			if directive().MatchString(lines[i]) {
				next.annotations += lines[i]
			}
			continue
		}
		end := l.endOfClause(lines, i)
		if text := strings.Join(lines[i:end], ""); annotation().MatchString(strings.TrimSpace(text)) {
			next.lead += text
			next.annotations += text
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

// endOfClause returns the index after the last line of the declaration or statement that starts at lines[start].
func (l *language) endOfClause(lines []string, start int) (end int) {
	own := indentOf(lines[start])
	end = start + 1
	for i := end; i < len(lines); i++ {
		switch indent := indentOf(lines[i]); {
		case l.isBlankOrComment(lines[i]):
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

func (l *language) isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	opens, closes := l.blockComment[0], strings.TrimSpace(l.blockComment[1])
	return line == "" || strings.HasPrefix(line, l.lineComment) || opens != "" && strings.HasPrefix(line, opens) && strings.HasSuffix(line, closes)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
