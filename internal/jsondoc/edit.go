package jsondoc

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Set sets a key of an object to value, encoded by encoding/json, and returns the member. A new key goes last.
func (v *Value) Set(name string, value any) *Value {
	m := v.Get(name)
	if m == nil {
		return v.Add(name, value)
	}
	m.Replace(value)
	return m
}

// Ensure returns an object's member. If that is missing or null, it is first set to value.
func (v *Value) Ensure(name string, value any) *Value {
	if m := v.Get(name); !m.IsNull() {
		return m
	}
	return v.Set(name, value)
}

// Append adds a value to the end of an array.
func (v *Value) Append(value any) *Value { return v.Add("", value) }

// Add appends a key to an object without checking that the key is new. It copies the indentation of the member
// before.
func (v *Value) Add(name string, value any) *Value {
	m := &Value{Name: name, doc: v.doc, parent: v, offset: v.offset}
	if members := v.Members(); len(members) > 0 {
		last := members[len(members)-1]
		m.before, m.after, last.after = last.lead(), last.after, ""
		if m.before == "" {
			m.before = " "
		}
	} else if v.startsLine() {
		m.after = v.doc.eol + v.indent()
		m.before = m.after + v.doc.step
	}
	if v.IsObject() {
		m.before += string(marshal(name)) + ": "
	}
	m.write(marshal(value), m.startsLine())
	v.members = append(v.members, m)
	return m
}

// Replace gives v another value. If the two are equal, v keeps its formatting.
func (v *Value) Replace(value any) {
	if text, ok := value.(string); ok && v.raw[0] == '"' && v.Text() == text {
		return
	}
	if v.Equals(value) {
		return
	}
	wasOneLine := len(v.Members()) > 0 && !v.members[0].startsLine()
	v.write(marshal(value), v.startsLine() && !wasOneLine)
}

// Join writes v on one line.
func (v *Value) Join() { v.write(v.appendTo(nil), false) }

// Spread puts each member of v on its own line, if a formatter such as Prettier has written v on one line, as in {
// "a": 1 }. Call it before adding to v, or the formatter would rewrite the longer line.
func (v *Value) Spread() {
	text := v.appendTo(nil)
	isFitted := bytes.HasPrefix(bytes.TrimPrefix(text, []byte("[")), []byte("{ ")) && !bytes.Contains(text, []byte("\n"))
	if !isFitted || len(v.Members()) == 0 {
		return
	}
	for _, m := range v.members {
		m.before, m.after = v.doc.eol+v.indent()+v.doc.step+strings.TrimLeft(m.before, space), ""
	}
	v.members[len(v.members)-1].after = v.doc.eol + v.indent()
}

// IndentAs makes new lines use another document's indentation, unless d has indented lines of
// its own.
func (d *Doc) IndentAs(other *Doc) {
	if members := d.Root.Members(); len(members) == 0 || !members[0].startsLine() {
		d.step = other.step
	}
}

// Equals reports whether v's text is the JSON encoding of value, white space aside.
func (v *Value) Equals(value any) bool {
	var compact bytes.Buffer
	return json.Compact(&compact, v.appendTo(nil)) == nil && bytes.Equal(compact.Bytes(), marshal(value))
}

// Remove takes v out of its object or array, with its comma.
func (v *Value) Remove() {
	parent := v.parent
	switch i := slices.Index(parent.members, v); {
	case i > 0:
		parent.members[i-1].after = v.after
	case len(parent.members) > 1:
		next := parent.members[1]
		next.before = v.lead() + strings.TrimPrefix(next.before, next.lead())
	default:
		parent.raw = parent.raw[:1] + parent.raw[len(parent.raw)-1:]
	}
	parent.members = slices.DeleteFunc(parent.members, func(m *Value) bool { return m == v })
}

// write gives v this JSON text, with a line for each member if spread is set, else on one line.
func (v *Value) write(encoded []byte, spread bool) {
	v.raw, v.members, v.isSplit, v.isNew = string(encoded), nil, false, true
	if !v.isContainer() {
		return
	}
	var laid bytes.Buffer
	if spread {
		_ = json.Indent(&laid, encoded, v.indent(), v.doc.step)
		v.raw = strings.ReplaceAll(laid.String(), "\n", v.doc.eol)
	} else {
		_ = json.Indent(&laid, encoded, "", "")
		v.raw = strings.ReplaceAll(strings.ReplaceAll(laid.String(), ",\n", ", "), "\n", "")
	}
}

func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a value of the wrong type, such as a func, can fail
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
