package jsondoc

import (
	"errors"
	"strings"
)

// Salvage parses the intact start of a damaged object: the members before the damage, and the
// intact members of the one that is damaged. It returns nil if nothing is intact.
func Salvage(content []byte) *Doc {
	d, err := Parse(content)
	damage, ok := errors.AsType[*SyntaxError](err)
	if !ok {
		return d
	}
	// The text is cut after the last whole member, and closers ends the brackets that are open there.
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

// Fragments returns the intact objects that are the value of a key anywhere in a damaged text,
// and are nested no more than depth levels deep.
func Fragments(content []byte, depth int) (fragments []*Value) {
	type bracket struct {
		key           string
		start, height int // height counts the levels of brackets, its own included
	}
	var open []bracket
	src, key := string(content), ""
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '"':
			// A string ends with its line, so that a lost quote spoils no more.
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
