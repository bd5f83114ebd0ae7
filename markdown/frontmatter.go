package markdown

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// maxYAML is the largest frontmatter that is given to the YAML parser, which needs 100 times the text's size in
// memory. A larger one is read line by line.
const maxYAML = 256 << 10

// These limit the length and number of frontmatter keys. Names such as "a.b.c" repeat their parents' names, so
// memory could otherwise grow fast.
const (
	maxKey  = 256
	maxKeys = 5000
)

// YAMLBlock finds a block between two "---" lines, starting at the first non-blank line at or after from. It
// returns the numbers of those two lines. The block must open with a key, or it is prose between horizontal rules.
func (d *Doc) YAMLBlock(from int) (start, end int, ok bool) {
	isDelimiter := func(i int) bool { return strings.TrimRight(d.Lines[i].Text, blanks) == "---" }
	for start = from; start < len(d.Lines) && d.Lines[start].Blank(); {
		start++
	}
	if start >= len(d.Lines) || !isDelimiter(start) {
		return 0, 0, false
	}
	keyed := false
	for end = start + 1; end < len(d.Lines); end++ {
		switch text := d.Lines[end].Text; {
		case isDelimiter(end):
			return start, end, keyed
		case keyed, d.Lines[end].Blank(), strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "##"):
		default:
			if _, keyed = parseKey(text); !keyed {
				return 0, 0, false
			}
		}
	}
	return 0, 0, false
}

// A Key is a "name: value" line of the frontmatter.
type Key struct {
	// Name is in lower case. A nested key's name starts with its parents': "progress.percent".
	Name string
	// Value is without quotes or comment.
	Value string
	Line  int
	// Continued is set if more deeply indented lines belong to the key.
	Continued bool

	// before and after are the text of the line around the value and its quotes.
	before, quote, after string
}

// Keys reads the frontmatter line by line, which works on invalid YAML too.
func (d *Doc) Keys() []Key {
	var keys, parents []Key
	for i, line := range d.Lines[:d.Body] {
		if len(keys) == maxKeys {
			break
		}
		key, ok := parseKey(line.Text)
		if !ok {
			continue
		}
		for len(parents) > 0 && d.indent(parents[len(parents)-1].Line) >= d.indent(i) {
			parents = parents[:len(parents)-1]
		}
		if len(parents) > 0 {
			key.Name = parents[len(parents)-1].Name + "." + key.Name
		}
		// Line i+1 exists, since the closing "---" comes after the last key.
		below := strings.TrimSpace(d.Lines[i+1].Text)
		key.Line, key.Continued = i, below != "" && below[0] != '#' && d.indent(i+1) > d.indent(i)
		keys = append(keys, key)
		if (key.Value == "" || d.indent(i) == 0) && len(parents) < maxNesting {
			parents = append(parents, key)
		}
	}
	return keys
}

func (d *Doc) indent(line int) int {
	text := textfile.Spaces(d.Lines[line].Text)
	return len(text) - len(strings.TrimLeft(text, blanks))
}

func parseKey(line string) (Key, bool) {
	name, rest, ok := strings.Cut(line, ":")
	name = strings.ToLower(strings.Trim(name, blanks+`"'`))
	if !ok || name == "" || len(name) > maxKey || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return Key{}, false
	}
	raw := strings.TrimLeft(rest, blanks)
	key := Key{Name: name, before: line[:len(line)-len(raw)]}
	if end := closingQuote(raw); end > 0 {
		key.quote, key.Value, key.after = raw[:1], raw[1:end], raw[end+1:]
		if key.quote == "'" {
			key.Value = strings.ReplaceAll(key.Value, "''", "'")
		} else if plain, err := strconv.Unquote(raw[:end+1]); err == nil {
			key.Value = plain
		}
		return key, true
	}
	value, _, _ := strings.Cut(raw, " #")
	key.Value = strings.TrimRight(value, blanks)
	key.after = raw[len(key.Value):]
	return key, true
}

// closingQuote returns the index of the quote that ends a quoted YAML value. It returns 0 if the
// value has no opening or no closing quote.
func closingQuote(raw string) int {
	if raw == "" || raw[0] != '"' && raw[0] != '\'' {
		return 0
	}
	for i := 1; i < len(raw); i++ {
		switch {
		case raw[0] == '"' && raw[i] == '\\', raw[0] == '\'' && strings.HasPrefix(raw[i:], "''"):
			i++
		case raw[i] == raw[0]:
			return i
		}
	}
	return 0
}

// With returns the key's line with another value, which is quoted if the old
// one was or if YAML would otherwise misread it.
func (k Key) With(value string) string {
	switch {
	// Like prettier, use single quotes if that needs fewer escapes.
	case k.quote == "'" && !strings.Contains(value, "'"), strings.Count(value, `"`) > strings.Count(value, "'"):
		value = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case k.quote != "", value == "", strings.ContainsAny(value, ":#\"'\\"), strings.ContainsAny(value[:1], "-?,[]{}&*!|>%@`"):
		value = strconv.Quote(value)
	}
	if strings.HasSuffix(k.before, ":") {
		value = " " + value
	}
	return k.before + value + k.after
}

// Frontmatter is the top-level values of a document's frontmatter.
type Frontmatter struct {
	// Invalid says why the frontmatter is not YAML, and InvalidLine where. The
	// values were then read line by line.
	Invalid     string
	InvalidLine int

	values map[string][]string
}

// ParseFrontmatter reads the frontmatter alone, without parsing the body.
func ParseFrontmatter(src []byte) Frontmatter { return split(src).Frontmatter() }

// Frontmatter reads the frontmatter as YAML, or failing that line by line.
func (d *Doc) Frontmatter() Frontmatter {
	f := Frontmatter{values: map[string][]string{}}
	start, end, ok := d.YAMLBlock(0)
	if !ok {
		return f
	}
	var root yaml.Node
	err := fmt.Errorf("it is over the limit of %d kB", maxYAML>>10)
	if text := d.src[d.offset(start+1):d.offset(end)]; len(text) <= maxYAML {
		err = yaml.Unmarshal(textfile.Spaces([]byte(text)), &root)
	}
	switch {
	case err != nil:
		line, why := SplitYAMLError(err)
		f.Invalid, f.InvalidLine = why, start+line
	case len(root.Content) != 1 || root.Content[0].Kind != yaml.MappingNode:
		f.Invalid, f.InvalidLine = "it holds no keys", start+1
	default:
		for pair := root.Content[0].Content; len(pair) >= 2; pair = pair[2:] {
			f.add(strings.ToLower(pair[0].Value), scalars(pair[1]))
		}
		return f
	}
	for _, key := range d.Keys() {
		f.add(key.Name, d.looseValues(key))
	}
	return f
}

// SplitYAMLError returns the line, from 1, and the cause of a syntax error.
func SplitYAMLError(err error) (line int, why string) {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	where, why, _ := strings.Cut(text, ": ")
	if line, err := strconv.Atoi(strings.TrimPrefix(where, "line ")); err == nil {
		return line, why
	}
	return 1, text
}

func (f Frontmatter) add(name string, values []string) {
	if _, repeated := f.values[name]; !repeated {
		f.values[name] = values
	}
}

// scalars returns a node's value, or the values of its list, as they are written: "01" and
// "2.10" are not turned into numbers.
func scalars(node *yaml.Node) []string {
	var values []string
	for _, item := range append([]*yaml.Node{node}, node.Content...) {
		if item.Kind == yaml.ScalarNode && item.Tag != "!!null" && node.Kind != yaml.MappingNode {
			values = append(values, item.Value)
		}
	}
	return values
}

// looseValues reads a key's value, "[a, b]" list or "- item" lines without the YAML parser, for invalid
// frontmatter.
func (d *Doc) looseValues(key Key) []string {
	var items []string
	switch {
	case key.quote == "" && strings.HasPrefix(key.Value, "["):
		items = strings.SplitN(strings.Trim(key.Value, "[]"), ",", maxCells)
	case key.Value != "":
		return []string{key.Value}
	default:
		for _, line := range d.Lines[key.Line+1 : d.Body] {
			item, ok := strings.CutPrefix(strings.TrimSpace(textfile.Spaces(line.Text)), "- ")
			if !ok && !line.Blank() {
				break
			}
			item, _, _ = strings.Cut(item, " #")
			items = append(items, item)
		}
	}
	var values []string
	for _, item := range items {
		if item = strings.Trim(item, blanks+`"'`); item != "" {
			values = append(values, item)
		}
	}
	return values
}

// Value returns the value of a key, which must be in lower case, or "".
func (f Frontmatter) Value(name string) string {
	if values := f.values[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// List returns the items of a key's list; a single value is a list of one.
func (f Frontmatter) List(name string) []string { return f.values[name] }
