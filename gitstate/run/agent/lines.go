package agent

const (
	// An event may hold a whole file. Its strings are cut, so that it is still JSON.
	maxString = 32 << 10
	maxLine   = 1 << 20
)

// A splitter cuts a stream into lines, in bounded memory.
type splitter struct {
	each func(line []byte)
	line []byte
	// These are about the JSON string that the line is in: how much of it is kept,
	// whether the last byte began an escape, and how many digits of a \u are to come.
	inString, escaped bool
	kept, digits      int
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
		s.kept++ // the rest of an escape shares the fate of its backslash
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
