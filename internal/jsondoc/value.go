package jsondoc

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Value is an object, array or scalar in a Doc. A nil *Value stands for a missing one, and reads as null.
type Value struct {
	// Name is the value's key, if it is in an object.
	Name string

	doc    *Doc
	parent *Value
	// raw is the value's text. before is the text since the last comma or opening bracket, key included, and after
	// is the white space up to the next comma or closing bracket.
	before, raw, after string
	offset             int
	members            []*Value
	isSplit            bool // raw has been parsed into members
	isNew              bool // raw was set by an edit, and is not in the source
}

// IsObject reports whether v is an object.
func (v *Value) IsObject() bool { return v != nil && v.raw[0] == '{' }

// IsArray reports whether v is an array.
func (v *Value) IsArray() bool { return v != nil && v.raw[0] == '[' }

// IsNull reports whether v is null or missing.
func (v *Value) IsNull() bool { return v == nil || v.raw == "null" }

// Text returns a string's text, a number or truth value as it is written, and
// "" for anything else.
func (v *Value) Text() string {
	switch {
	case v.IsNull(), v.isContainer():
		return ""
	case v.raw[0] == '"':
		return unquote(v.raw)
	}
	return v.raw
}

// Texts returns the Text of each member.
func (v *Value) Texts() []string { return seq.Map(v.Members(), (*Value).Text) }

// Members returns what an object or array holds, in order.
func (v *Value) Members() []*Value {
	if !v.isContainer() {
		return nil
	}
	if !v.isSplit {
		v.isSplit = true
		v.Visit(func(m Value) { v.members = append(v.members, &m) })
	}
	return v.members
}

func (v *Value) isContainer() bool { return v.IsObject() || v.IsArray() }

// Get returns an object's member, or nil. If a key is repeated the last wins, as in JavaScript. Get searches
// linearly, so for a large object range over Members instead.
func (v *Value) Get(name string) *Value {
	if v.IsObject() {
		for _, m := range slices.Backward(v.Members()) {
			if m.Name == name {
				return m
			}
		}
	}
	return nil
}

// Parent returns the object or array that holds v, or nil for the root.
func (v *Value) Parent() *Value { return v.parent }

// Repeated returns the first two members of an object that have the same key.
func (v *Value) Repeated() (first, second *Value) {
	if !v.IsObject() {
		return nil, nil
	}
	seen := make(map[string]*Value, len(v.Members()))
	for _, m := range v.Members() {
		if earlier := seen[m.Name]; earlier != nil {
			return earlier, m
		}
		seen[m.Name] = m
	}
	return nil, nil
}

// Line returns the line of the source on which v starts, from 1. A value added by an edit has its parent's line.
func (v *Value) Line() int { return v.doc.line(v.offset) }

// Span returns v's byte offsets in the source. It is valid only if v was not set by an edit.
func (v *Value) Span() (from, to int) { return v.offset, v.offset + len(v.raw) }

// Path returns the keys that lead to v, joined by dots.
func (v *Value) Path() string {
	if v.parent == nil {
		return ""
	}
	return strings.Trim(v.parent.Path()+"."+v.Name, ".")
}

// lead returns the white space before v and its key.
func (v *Value) lead() string { return v.before[:skipSpace(v.before, 0)] }

func (v *Value) startsLine() bool { return v.parent == nil || strings.Contains(v.lead(), "\n") }

func (v *Value) indent() string {
	if v.parent == nil || !v.startsLine() {
		return ""
	}
	lead := v.lead()
	return lead[strings.LastIndexByte(lead, '\n')+1:]
}

// Bytes returns the document with its edits.
func (d *Doc) Bytes() []byte {
	out := append(make([]byte, 0, len(d.src)+len(d.src)/16+1024), d.Root.before...)
	return append(d.Root.appendTo(out), d.Root.after...)
}

func (v *Value) appendTo(out []byte) []byte {
	if len(v.members) == 0 {
		return append(out, v.raw...)
	}
	separator := v.raw[0]
	for _, m := range v.members {
		out = append(out, separator)
		out = append(out, m.before...)
		out = m.appendTo(out)
		out = append(out, m.after...)
		separator = ','
	}
	return append(out, v.raw[len(v.raw)-1])
}

// MarshalJSON returns v's text, so that a Value can be passed to Set or Append.
func (v *Value) MarshalJSON() ([]byte, error) { return v.appendTo(nil), nil }
