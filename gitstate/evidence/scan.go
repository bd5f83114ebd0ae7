package evidence

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A testCase is one test in one version of a file.
type testCase struct {
	name string
	// state is skipped, focused, both or nothing.
	state role
}

// A block is a test or a group that the scanner is inside of. Its end is found by indentation,
// which works for all these languages and is not thrown off by an unmatched bracket.
type block struct {
	role   role
	indent int
	// first is the index of its first case.
	first int
	// line and brackets are the scanner's lineStart and brackets where it begins.
	line, brackets int
}

// A scanner finds the tests in a file. It does not parse the language: it only skips comments
// and strings, and looks for the spellings in languages.go.
type scanner struct {
	*dialect
	code  []byte
	cases []testCase
	// open is the stack of blocks that the scanner is in. The first is the whole file.
	open []block

	// lineStart is where the code of the current line starts, after indent blanks.
	lineStart, indent int
	// brackets counts the open brackets. An unmatched one throws it off, so only the
	// difference between two nearby places is reliable.
	brackets int
	// needsMarks is set if a function's name does not make it a test in this file.
	needsMarks bool
	// pending is the role that annotations have given the next declaration. depth counts the
	// open brackets within those annotations.
	pending role
	depth   int
}

func (d *dialect) scan(content []byte) []testCase {
	s := scanner{dialect: d, code: textfile.UTF8(content), open: []block{{role: group, indent: -1}}}
	s.needsMarks = slices.ContainsFunc(d.marksOnly, func(sign string) bool { return bytes.Contains(s.code, []byte(sign)) })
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

// startLine closes the blocks that end before the line at an offset, and returns the offset
// after the line's indentation.
func (s *scanner) startLine(at int) int {
	s.lineStart = at
	for s.lineStart < len(s.code) && (s.code[s.lineStart] == ' ' || s.code[s.lineStart] == '\t') {
		s.lineStart++
	}
	s.indent = s.lineStart - at
	rest := s.code[s.lineStart:]
	if len(rest) == 0 || isSpace(rest[0]) || hasPrefix(rest, s.lineComment) {
		return s.lineStart
	}
	// A bracket on a line of its own still belongs to its block.
	indent := s.indent
	if strings.IndexByte("{})]", rest[0]) >= 0 {
		indent++
	}
	for s.innermost().indent >= indent {
		s.closeBlock()
	}
	return s.lineStart
}

// token reads what starts at a place, and returns where the next thing does.
func (s *scanner) token(at int) (next int) {
	rest := s.code[at:]
	// "regexp.test(" is no test.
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

// counts reports whether a spelling is in a position where it has its meaning.
func (s *scanner) counts(found spelling, at int) bool {
	switch {
	case found.role&statement != 0:
		return at == s.lineStart
	case found.role&attribute != 0:
		return s.pending&marked != 0 && s.depth > 0
	case found.role&argument != 0:
		return s.isArgument(at)
	case found.isByName():
		return !s.needsMarks
	}
	return true
}

// isArgument reports whether an argument of the innermost test or group starts at a place.
func (s *scanner) isArgument(at int) bool {
	before := bytes.TrimRight(s.code[:at], " \t\r\n")
	switch {
	case len(s.open) == 1, !bytes.HasSuffix(before, []byte(",")) && !bytes.HasSuffix(before, []byte("{")):
		return false
	case s.argumentDepth == 0:
		return s.innermost().line == s.lineStart
	}
	return s.brackets-s.innermost().brackets == s.argumentDepth
}

func (s *scanner) take(found spelling, at, length int) {
	switch {
	case found.role&skips != 0:
		state := skipped
		if found.role&focused != 0 {
			state = focused
		}
		// Outside any test or group, only an unindented statement skips the whole file.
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

// awaitDeclaration looks for the function that annotations are about: the first
// name outside their brackets that has a parenthesis after it.
func (s *scanner) awaitDeclaration(at, length int) {
	token, after := s.code[at:at+length], s.code[at+length:]
	switch {
	case token[0] == '(' || token[0] == '[':
		s.depth++
	case token[0] == ')' || token[0] == ']':
		s.depth = max(s.depth-1, 0)
	case s.depth > 0, at == 0, !isSpace(s.code[at-1]), !hasPrefix(bytes.TrimLeft(after, " "), "("):
	case s.pending&marked != 0:
		s.beginTest(strings.Trim(string(token), "`"), test)
	default:
		s.pending = nothing
	}
}

func (s *scanner) beginTest(name string, r role) {
	if s.innermost().role&test != 0 && s.innermost().indent == s.indent {
		s.closeBlock() // two on one line
	}
	if s.pending&fixture != 0 || s.innermost().role&test != 0 {
		s.pending, s.depth = nothing, 0
		return
	}
	s.begin(r)
	s.cases = append(s.cases, testCase{name: name})
}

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

// nameAt returns the name of a test: that of its function, or its first string.
func (s *scanner) nameAt(found spelling, at, length int) string {
	spelled := s.code[at : at+length]
	if found.isByName() {
		return string(spelled[bytes.LastIndexAny(spelled, " \t\n)")+1:])
	}
	line, _, _ := bytes.Cut(s.code[at+length-1:], []byte("\n"))
	if quote := bytes.IndexAny(line, s.quotes); quote >= 0 {
		line = line[quote : quote+s.stringLength(line[quote:])]
		return strings.Trim(string(line), s.quotes)
	}
	return strings.TrimSpace(string(spelled[:length-1]) + string(line))
}

// commentLength returns the length of the comment that starts at an offset, or 0.
func (s *scanner) commentLength(at int) int {
	rest := s.code[at:]
	if hasPrefix(rest, s.lineComment) {
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		return len(line)
	}
	// With no blank before it, "/*" is more likely part of a pattern.
	opens, closes := s.blockComment[0], s.blockComment[1]
	if opens == "" || !hasPrefix(rest, opens) || at > 0 && !isSpace(s.code[at-1]) {
		return 0
	}
	comment, _, closed := bytes.Cut(rest, []byte(closes))
	if !closed {
		return 0
	}
	if _, after, found := bytes.Cut(comment, []byte(s.docMark)); found && s.docMark != "" && nameLength(after) == 0 {
		s.pending |= marked
	}
	return len(comment) + len(closes)
}

// stringLength returns the length of the string literal that code starts with, or 0.
func (s *scanner) stringLength(code []byte) int {
	for _, quote := range s.longQuotes {
		if hasPrefix(code, quote) {
			if end := bytes.Index(code[len(quote):], []byte(quote)); end >= 0 {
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

func hasPrefix(code []byte, prefix string) bool {
	return len(code) >= len(prefix) && string(code[:len(prefix)]) == prefix
}
