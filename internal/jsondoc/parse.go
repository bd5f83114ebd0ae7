// Package jsondoc reads and edits JSON files that people also edit. Unknown keys, the order of keys and the layout
// of unchanged values are kept byte for byte.
package jsondoc

import (
	"encoding/json"
	"errors"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	bom   = "\uFEFF"
	space = " \t\r\n"
)

// A Doc is a parsed document.
type Doc struct {
	Root *Value

	src        string
	eol, step  string // the line ending, and one level of indentation
	lineStarts []int
}

// A SyntaxError is the place where a text stops being JSON.
type SyntaxError struct {
	Line, Column int
	Cause        string

	offset int
}

func (e *SyntaxError) Error() string { return e.Cause }

// Parse reads a document. Its error is a *SyntaxError.
func Parse(content []byte) (*Doc, error) {
	d := &Doc{src: string(content), eol: "\n", step: "  "}
	start := len(d.src) - len(strings.TrimPrefix(d.src, bom))
	if !json.Valid(content[start:]) {
		return nil, d.syntaxError(content[start:], start)
	}
	start = skipSpace(d.src, start)
	end := len(strings.TrimRight(d.src, space))
	d.Root = &Value{doc: d, before: d.src[:start], raw: d.src[start:end], after: d.src[end:], offset: start}
	if first, _, _ := strings.Cut(d.src, "\n"); strings.HasSuffix(first, "\r") {
		d.eol = "\r\n"
	}
	if members := d.Root.Members(); len(members) > 0 && members[0].indent() != "" {
		d.step = members[0].indent()
	}
	return d, nil
}

func (d *Doc) syntaxError(content []byte, base int) *SyntaxError {
	e := &SyntaxError{Cause: "it ends too soon", offset: len(strings.TrimRight(d.src, space))}
	// Truncated JSON and a bad last character give the same error offset. An added space tells them apart.
	err := json.Unmarshal(append(content[:len(content):len(content)], ' '), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && int(syntax.Offset) <= len(content) {
		e.Cause, e.offset = syntax.Error(), base+int(syntax.Offset)-1
	}
	e.Line = d.line(e.offset)
	e.Column = e.offset - d.lineStarts[e.Line-1] + 1
	return e
}

// line returns the number, from 1, of the line that holds a byte of the source.
func (d *Doc) line(offset int) int {
	if d.lineStarts == nil {
		d.lineStarts = make([]int, 1, 1+strings.Count(d.src, "\n"))
		for i := range len(d.src) {
			if d.src[i] == '\n' {
				d.lineStarts = append(d.lineStarts, i+1)
			}
		}
	}
	return sort.SearchInts(d.lineStarts, offset+1)
}

// Visit calls visit with each member of an object or array, ignoring edits to the members. Unlike Members it
// caches nothing, which saves memory in a large document.
func (v *Value) Visit(visit func(member Value)) {
	if !v.isContainer() {
		return
	}
	src := v.raw // valid JSON, so the loop need not check for errors
	if skipSpace(src, 1) == len(src)-1 {
		return // there is nothing between the brackets
	}
	for at := 1; at < len(src); {
		m := Value{doc: v.doc, parent: v, offset: v.offset}
		start := skipSpace(src, at)
		if v.IsObject() {
			end := skipString(src, start)
			m.Name = unquote(src[start:end])
			start = skipSpace(src, skipSpace(src, end)+1)
		}
		end := skipValue(src, start)
		next := skipSpace(src, end)
		m.before, m.raw, m.after, m.isNew = src[at:start], src[start:end], src[end:next], v.isNew
		if !v.isNew {
			m.offset += start
		}
		visit(m)
		at = next + 1
	}
}

func skipSpace(src string, at int) int {
	for at < len(src) && src[at] <= ' ' {
		at++
	}
	return at
}

func skipString(src string, at int) int {
	for at++; at < len(src) && src[at] != '"'; at++ {
		if src[at] == '\\' {
			at++
		}
	}
	return at + 1
}

// skipValue returns where the value that starts at an offset ends.
func skipValue(src string, at int) int {
	switch src[at] {
	case '"':
		return skipString(src, at)
	case '{', '[':
	default:
		return at + strings.IndexAny(src[at:], ",]}"+space)
	}
	for depth := 0; ; at++ {
		switch src[at] {
		case '"':
			at = skipString(src, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
}

func unquote(literal string) (text string) {
	if !strings.Contains(literal, `\`) && utf8.ValidString(literal) {
		return literal[1 : len(literal)-1]
	}
	_ = json.Unmarshal([]byte(literal), &text) // an invalid literal gives ""
	return text
}
