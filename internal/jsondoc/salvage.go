package jsondoc

import (
	"errors"
	"strings"
)

// Salvage parses a JSON object up to its first syntax error. It keeps the members before the error, and the
// complete children of the member that has the error. It returns nil if nothing is complete.
func Salvage(content []byte) *Doc {
	d, err := Parse(content)
	damage, ok := errors.AsType[*SyntaxError](err)
	if !ok {
		return d
	}
	// Find where the last complete member ends (whole), and the brackets still to close there (closers).
	src, whole, closers := string(content[:damage.offset]), 0, ""
	var open []byte
	for i := 0; i < len(src); i++ {
		end := 0
		switch c := src[i]; c {
		case '"':
			i = skipString(src, i) - 1
		case '{', '[':
			open = append(open, c+2) // in ASCII, "}" is two after "{", and "]" two after "["
		case '}', ']':
			open, end = open[:len(open)-1], i+1
		case ',':
			end = i
		}
		if end > 0 && len(open) <= 2 {
			whole, closers = end, ""
			for depth, closer := range open {
				closers = "\n" + strings.Repeat("  ", depth) + string(closer) + closers
			}
		}
	}
	d, _ = Parse([]byte(src[:whole] + closers + "\n"))
	return d
}

// Fragments searches broken JSON for valid objects that follow a key, as in "a": {…}. It skips an object with more
// than depth levels of brackets, counting its own.
func Fragments(content []byte, depth int) (fragments []*Value) {
	type bracket struct {
		key           string
		start, height int // height is 1 for {}, 2 for {"a": []}, and so on
	}
	var open []bracket
	src, key := string(content), ""
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '"':
			// End a string at the line's end, so that a missing quote spoils only that line.
			start := i
			for i++; i < len(src) && src[i] != '"' && src[i] != '\n'; i++ {
				if src[i] == '\\' {
					i++
				}
			}
			key = ""
			if i < len(src) && src[i] == '"' {
				key = unquote(src[start : i+1])
			}
		case '{', '[':
			open = append(open, bracket{key, i, 1})
			key = ""
		case '}', ']':
			if len(open) == 0 {
				continue
			}
			b := open[len(open)-1]
			open = open[:len(open)-1]
			if len(open) > 0 {
				open[len(open)-1].height = max(open[len(open)-1].height, b.height+1)
			}
			if c != '}' || b.key == "" || b.height > depth {
				continue
			}
			if d, err := Parse(content[b.start : i+1]); err == nil {
				d.Root.Name = b.key
				fragments = append(fragments, d.Root)
			}
		case ',':
			key = ""
		}
	}
	return fragments
}
