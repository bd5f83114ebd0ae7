package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	byteOrderMark = "\uFEFF"
	jsonSpace     = " \t\r\n"
)

// A jsonValue is a value in the source of a JSON file. An edit splices that
// source and returns all of it, so the rest keeps its order and layout.
type jsonValue struct {
	src []byte
	key string
	// The value is src[from:to]. In an object, start is where its key starts.
	start, from, to int
}

// parseJSON returns the object that a file holds. A blank file holds an empty one.
func parseJSON(src []byte) (jsonValue, error) {
	body := bytes.TrimLeft(bytes.TrimPrefix(src, []byte(byteOrderMark)), jsonSpace)
	from := len(src) - len(body)
	if len(body) == 0 {
		return jsonValue{src: slices.Concat(src, []byte("{}\n")), start: from, from: from, to: from + len("{}")}, nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); ok {
		return jsonValue{}, problem{lineAt(src, from+int(syntax.Offset)-1),
			"not JSON: " + syntax.Error(), "correct it (JSON has no comments and no comma after the last item)"}
	}
	root := jsonValue{src: src, start: from, from: from, to: len(bytes.TrimRight(src, jsonSpace))}
	return root, root.expect('{')
}

func lineAt(src []byte, offset int) int { return 1 + bytes.Count(src[:offset], []byte("\n")) }

// expect checks that the value opens with a brace or a bracket.
func (v jsonValue) expect(open byte) error {
	if v.src[v.from] == open {
		return nil
	}
	subject, kind, empty := "the file", "an object", "{}"
	if v.key != "" {
		subject = fmt.Sprintf("%q", v.key)
	}
	if open == '[' {
		kind, empty = "a list", "[]"
	}
	return problem{lineAt(v.src, v.from), subject + " is not " + kind, "make it one, such as " + empty}
}

// is reports whether the value is that compact JSON text, white space aside.
func (v jsonValue) is(text string) bool {
	var compact bytes.Buffer
	return json.Compact(&compact, v.src[v.from:v.to]) == nil && compact.String() == text
}

// text returns the value if it is a string, and otherwise "".
func (v jsonValue) text() (text string) {
	_ = json.Unmarshal(v.src[v.from:v.to], &text)
	return text
}

// items returns the members of an object or the elements of a list.
func (v jsonValue) items() []jsonValue {
	// The source is known to be valid, so the decoder cannot fail.
	decoder := json.NewDecoder(bytes.NewReader(v.src[v.from:v.to]))
	open, _ := decoder.Token()
	if _, ok := open.(json.Delim); !ok {
		return nil
	}
	var items []jsonValue
	for end := v.from + 1; decoder.More(); {
		item := jsonValue{src: v.src, start: len(v.src) - len(bytes.TrimLeft(v.src[end:], jsonSpace+","))}
		if open == json.Delim('{') {
			key, _ := decoder.Token()
			item.key, _ = key.(string)
		}
		var raw json.RawMessage
		_ = decoder.Decode(&raw)
		end = v.from + int(decoder.InputOffset())
		item.from, item.to = end-len(raw), end
		items = append(items, item)
	}
	return items
}

// member finds a key of an object. Of two alike the last counts, as in JavaScript.
func (v jsonValue) member(key string) (jsonValue, bool) {
	for _, item := range slices.Backward(v.items()) {
		if item.key == key {
			return item, true
		}
	}
	return jsonValue{}, false
}

// with adds compact JSON text as the last item, under key if this is an object,
// and lays it out like its neighbours.
func (v jsonValue) with(key, text string) []byte {
	eol := "\n"
	if bytes.Contains(v.src, []byte("\r\n")) {
		eol = "\r\n"
	}
	label := ""
	if key != "" {
		label = `"` + key + `": `
	}
	step := indentStep(v.src)
	laidOut := func(indent string) string {
		var out bytes.Buffer
		_ = json.Indent(&out, []byte(text), indent, step)
		return eol + indent + label + strings.ReplaceAll(out.String(), "\n", eol)
	}

	items := v.items()
	if len(items) == 0 {
		indent := indentAt(v.src, v.start)
		return splice(v.src, v.from+1, v.to-1, laidOut(indent+step)+eol+indent)
	}
	last := items[len(items)-1]
	gap := v.src[len(bytes.TrimRight(v.src[:last.start], jsonSpace)):last.start]
	if bytes.ContainsRune(gap, '\n') {
		return splice(v.src, last.to, last.to, ","+laidOut(indentAt(v.src, last.start)))
	}
	return splice(v.src, last.to, last.to, ","+string(gap)+label+text)
}

// without takes out one of the items, with its comma.
func (v jsonValue) without(item jsonValue) []byte {
	items := v.items()
	switch i := slices.IndexFunc(items, func(other jsonValue) bool { return other.start == item.start }); {
	case i > 0:
		return splice(v.src, items[i-1].to, item.to, "")
	case len(items) > 1:
		return splice(v.src, item.start, items[1].start, "")
	}
	return splice(v.src, v.from+1, v.to-1, "")
}

// prune takes out the last value of a path from the root, and the values around
// it that held nothing else. It returns nil if that leaves nothing of the file.
func prune(path ...jsonValue) []byte {
	for i := len(path) - 2; i >= 0; i-- {
		if len(path[i].items()) > 1 {
			return path[i].without(path[i+1])
		}
	}
	return nil
}

// indentAt returns the indentation of the line that holds an offset.
func indentAt(src []byte, offset int) string {
	line := src[bytes.LastIndexByte(src[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// indentStep returns the indentation of the first indented key, else two spaces.
func indentStep(src []byte) string {
	for line := range bytes.Lines(src) {
		if rest := bytes.TrimLeft(line, " \t"); len(rest) < len(line) && bytes.HasPrefix(rest, []byte(`"`)) {
			return string(line[:len(line)-len(rest)])
		}
	}
	return "  "
}

func splice(src []byte, from, to int, text string) []byte {
	return slices.Concat(src[:from], []byte(text), src[to:])
}
