package evidence

import (
	"slices"
	"strings"
)

// A testCase is one test in one version of a file.
type testCase struct {
	name string
	// state says whether the test is skipped, or focused as by it.only.
	state role
}

// A block is a test, or a group of tests, that the scanner is inside of. Its end is found by indentation, which
// works for all known languages and is not thrown off by an unmatched bracket.
type block struct {
	role   role
	indent int
	// first is the index in scanner.cases of the block's first test.
	first int
	// line is the offset of the line on which the block starts, and brackets the number of brackets open there.
	line, brackets int
}

// A scanner finds the tests in a file. It does not parse the language: it only skips comments and strings, and
// looks for the patterns in languages.go, such as "func Test*".
type scanner struct {
	*language
	code  string
	cases []testCase
	// open is the stack of tests and groups of tests around the scanner's position. The first entry is the whole
	// file.
	open []block

	// lineStart is the offset of the current line's first non-blank, and indent the number of blanks before that.
	lineStart, indent int
	// brackets counts the open brackets. An unmatched one throws it off, so only the
	// difference between two nearby places is reliable.
	brackets int
	// needsAnnotations is set if a function's name does not make it a test in this file.
	needsAnnotations bool
	// pending is what annotations such as @Test have said about the next declaration. depth counts the open
	// brackets within those annotations.
	pending role
	depth   int
}

// scan returns the tests in a file's text.
func (l *language) scan(content string) []testCase {
	s := scanner{language: l, code: content, open: []block{{role: group, indent: -1}}}
	s.needsAnnotations = slices.ContainsFunc(l.annotationImports, func(sign string) bool { return strings.Contains(s.code, sign) })
	for at := s.startLine(0); at < len(s.code); {
		switch s.code[at] {
		case '\n':
			at = s.startLine(at + 1)
		case ' ':
			at++
		default:
			at = s.token(at)
		}
	}
	for len(s.open) > 0 {
		s.closeBlock()
	}
	return s.cases
}

// startLine ends the tests and groups that the line at an offset is not indented under, and returns the offset
// after the line's indentation.
func (s *scanner) startLine(at int) int {
	s.lineStart = at
	for s.lineStart < len(s.code) && (s.code[s.lineStart] == ' ' || s.code[s.lineStart] == '\t') {
		s.lineStart++
	}
	s.indent = s.lineStart - at
	rest := s.code[s.lineStart:]
	if len(rest) == 0 || isSpace(rest[0]) || strings.HasPrefix(rest, s.lineComment) {
		return s.lineStart
	}
	// A line that starts with a bracket still belongs to the test or group above, even if it is not indented.
	indent := s.indent
	if strings.IndexByte("{})]", rest[0]) >= 0 {
		indent++
	}
	for s.innermost().indent >= indent {
		s.closeBlock()
	}
	return s.lineStart
}

// token reads the name, string, comment or character at an offset, and returns the offset after it.
func (s *scanner) token(at int) (next int) {
	rest := s.code[at:]
	// A method call such as "regexp.test(" is no test.
	isMember := at > 0 && s.code[at-1] == '.' && isName(rest[0])
	if !isMember && s.byFirstByte[rest[0]] != nil {
		if found, length := s.spellingAt(rest); length > 0 && s.counts(found, at) {
			s.take(found, at, length)
			if found.role == nothing || found.role&test != 0 && isName(rest[length-1]) {
				return at + length
			}
		}
	}
	length := max(nameLength(rest), 1)
	if s.opens[rest[0]] {
		if length := s.commentLength(at); length > 0 {
			return at + length
		}
		length = max(s.stringLength(rest), 1)
	}
	switch rest[0] {
	case '(', '[', '{':
		s.brackets++
	case ')', ']', '}':
		s.brackets--
	}
	if s.pending != nothing {
		s.awaitDeclaration(at, length)
	}
	return at + length
}

// counts reports whether test syntax found at an offset is in a valid position: "it(", for one, must start a line.
func (s *scanner) counts(found spelling, at int) bool {
	switch {
	case found.role&statement != 0:
		return at == s.lineStart
	case found.role&attribute != 0:
		return s.pending&marked != 0 && s.depth > 0
	case found.role&argument != 0:
		return s.isArgument(at)
	case found.isByName():
		return !s.needsAnnotations
	}
	return true
}

// isArgument reports whether the code at an offset starts an argument of the enclosing it(…), describe(…) or the
// like.
func (s *scanner) isArgument(at int) bool {
	before := strings.TrimRight(s.code[:at], " \t\r\n")
	switch {
	case len(s.open) == 1, !strings.HasSuffix(before, ",") && !strings.HasSuffix(before, "{"):
		return false
	case s.argumentDepth == 0:
		return s.innermost().line == s.lineStart
	}
	return s.brackets-s.innermost().brackets == s.argumentDepth
}

// take records the test syntax found at an offset: it starts a test or group, marks it skipped, or notes an
// annotation.
func (s *scanner) take(found spelling, at, length int) {
	switch {
	case found.role&skips != 0:
		state := skipped
		if found.role&focused != 0 {
			state = focused
		}
		// Outside any test or group, a call such as pytest.skip() applies to the whole file only if it is not
		// indented.
		if len(s.open) > 1 || at == s.lineStart && s.indent == 0 {
			s.innermost().role |= state
		}
	case found.role&test != 0:
		s.beginTest(s.nameAt(found, at, length), found.role)
	case found.role&group != 0:
		s.begin(found.role)
	default:
		s.pending |= found.role
	}
}

// awaitDeclaration looks at a token after annotations such as @Test, and starts a test if the token names the
// annotated function. That is the first name outside the annotations' brackets with a parenthesis after it.
func (s *scanner) awaitDeclaration(at, length int) {
	token, after := s.code[at:at+length], s.code[at+length:]
	switch {
	case token[0] == '(' || token[0] == '[':
		s.depth++
	case token[0] == ')' || token[0] == ']':
		s.depth = max(s.depth-1, 0)
	case s.depth > 0, at == 0, !isSpace(s.code[at-1]), !strings.HasPrefix(strings.TrimLeft(after, " "), "("):
	case s.pending&marked != 0:
		s.beginTest(strings.Trim(token, "`"), test)
	default:
		s.pending = nothing
	}
}

func (s *scanner) beginTest(name string, r role) {
	if s.innermost().role&test != 0 && s.innermost().indent == s.indent {
		s.closeBlock() // the previous test is on the same line
	}
	if s.pending&fixture != 0 || s.innermost().role&test != 0 {
		s.pending, s.depth = nothing, 0
		return
	}
	s.begin(r)
	s.cases = append(s.cases, testCase{name: name})
}

// begin starts a test or a group of tests, and applies the annotations before it, such as @Disabled.
func (s *scanner) begin(r role) {
	s.open = append(s.open, block{role: r | s.pending, indent: s.indent, first: len(s.cases), line: s.lineStart, brackets: s.brackets})
	s.pending, s.depth = nothing, 0
}

func (s *scanner) innermost() *block { return &s.open[len(s.open)-1] }

func (s *scanner) closeBlock() {
	b := s.innermost()
	for i := b.first; i < len(s.cases); i++ {
		s.cases[i].state |= b.role & (skipped | focused)
	}
	s.open = s.open[:len(s.open)-1]
}

// nameAt returns a test's name: its function's name, or the first string in a call such as it("name").
func (s *scanner) nameAt(found spelling, at, length int) string {
	spelled := s.code[at : at+length]
	if found.isByName() {
		return spelled[strings.LastIndexAny(spelled, " \t\n)")+1:]
	}
	line, _, _ := strings.Cut(s.code[at+length-1:], "\n")
	if quote := strings.IndexAny(line, s.quotes); quote >= 0 {
		line = line[quote : quote+s.stringLength(line[quote:])]
		return strings.Trim(line, s.quotes)
	}
	return strings.TrimSpace(spelled[:length-1] + line)
}

// commentLength returns the length of the comment that starts at an offset, or 0.
func (s *scanner) commentLength(at int) int {
	rest := s.code[at:]
	if strings.HasPrefix(rest, s.lineComment) {
		line, _, _ := strings.Cut(rest, "\n")
		return len(line)
	}
	// With no blank before it, "/*" is more likely part of a glob or regular expression than a comment.
	opens, closes := s.blockComment[0], s.blockComment[1]
	if opens == "" || !strings.HasPrefix(rest, opens) || at > 0 && !isSpace(s.code[at-1]) {
		return 0
	}
	comment, _, closed := strings.Cut(rest, closes)
	if !closed {
		return 0
	}
	if _, after, found := strings.Cut(comment, s.docTag); found && s.docTag != "" && nameLength(after) == 0 {
		s.pending |= marked
	}
	return len(comment) + len(closes)
}

// stringLength returns the length of the string literal that code starts with, or 0.
func (s *scanner) stringLength(code string) int {
	for _, quote := range s.longQuotes {
		if strings.HasPrefix(code, quote) {
			if end := strings.Index(code[len(quote):], quote); end >= 0 {
				return end + 2*len(quote)
			}
		}
	}
	if !s.isQuote(code[0]) {
		return 0
	}
	for i := 1; i < len(code); i++ {
		switch code[i] {
		case code[0]:
			return i + 1
		case '\n':
			return i
		case '\\':
			i++
		}
	}
	return len(code)
}
