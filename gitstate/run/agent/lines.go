package agent

const (
	// An agent's output may quote a whole file, so each JSON string and each line is cut at these sizes in bytes.
	// A string is cut so that it stays valid JSON.
	maxString = 32 << 10
	maxLine   = 1 << 20
)

// A splitter cuts a stream into lines, in bounded memory.
type splitter struct {
	each func(line []byte)
	line []byte
	// inString is set while inside a JSON string. escaped is set just after a backslash in one.
	inString, escaped bool
	// kept is the current JSON string's length so far. digits counts the hex digits left in a \u escape.
	kept, digits int
}

func (s *splitter) Write(data []byte) (int, error) {
	for _, b := range data {
		if b == '\n' {
			s.flush()
		} else if s.keeps(b) && len(s.line) < maxLine {
			s.line = append(s.line, b)
		}
	}
	return len(data), nil
}

// keeps reports whether to keep the next byte b. It drops what a JSON string has beyond maxString.
func (s *splitter) keeps(b byte) bool {
	if b == '"' && !s.escaped {
		s.inString, s.kept, s.digits = !s.inString, 0, 0
		return true
	}
	if !s.inString {
		return true
	}
	switch {
	case s.escaped && b == 'u':
		s.digits = 4
	case s.escaped:
	case s.digits > 0:
		s.digits--
	default:
		s.kept++ // an escape counts as one byte, so it is never cut in half
	}
	s.escaped = b == '\\' && !s.escaped
	return s.kept <= maxString
}

func (s *splitter) flush() {
	if len(s.line) > 0 {
		s.each(s.line)
	}
	*s = splitter{each: s.each, line: s.line[:0]}
}
