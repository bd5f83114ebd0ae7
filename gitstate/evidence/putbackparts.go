package evidence

import (
	"encoding/json"

	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Some files hold tests, or a test runner's settings, among other things. The code here
// restores only those parts, and keeps the rest of the work.

// example matches a code block in a Rust doc comment, which cargo runs as a test.
var example = lazyregexp.New("(?ms)^[ \t]*//[/!] ?```.*?//[/!] ?```")

func (l *language) isInlineTest(c clause) bool { return l.inlineTest.MatchString(c.code()) }

// inlineTests returns the tests that an ordinary source file has among its other code.
func (l *language) inlineTests(clauses []clause) (tests []clause) {
	for _, c := range clauses {
		switch {
		case l.isInlineTest(c):
			tests = append(tests, c)
		case c.isContainer():
			tests = append(tests, l.inlineTests(l.clausesOf(c.body))...)
		}
	}
	return tests
}

// losesExample reports whether a code block in a Rust doc comment, which is a test, is in before and not in after.
func losesExample(before, after string) bool {
	return slices.ContainsFunc(example().FindAllString(before, -1), func(text string) bool { return !strings.Contains(after, text) })
}

// withOldTests returns the text of an edited source file, with its tests restored to what they were before the
// edit.
func (l *language) withOldTests(before, after []clause) string {
	var texts []string
	for _, c := range after {
		var old clause
		old, before = cutFirst(before, func(old clause) bool { return old.head == c.head })
		if losesExample(old.lead, c.lead) {
			c.lead = old.lead
		}
		switch {
		case l.isInlineTest(old):
			texts = append(texts, old.text())
		case l.isInlineTest(c):
		case c.isContainer():
			texts = append(texts, c.lead+c.head+l.withOldTests(l.clausesOf(old.body), l.clausesOf(c.body)))
		default:
			texts = append(texts, c.text())
		}
	}
	// Put back the tests that the edit removed: at the end, but before a closing brace.
	end := len(texts)
	if end > 0 && closer().MatchString(after[len(after)-1].head) {
		end--
	}
	removed := seq.Map(seq.Filter(before, l.isInlineTest), clause.text)
	return strings.Join(slices.Insert(texts, end, removed...), "")
}

// cutFirst returns the first item for which fits is true, or else the zero value, and all the other items.
func cutFirst[T any](items []T, fits func(T) bool) (first T, others []T) {
	i := slices.IndexFunc(items, fits)
	if i < 0 {
		return first, items
	}
	return items[i], slices.Concat(items[:i], items[i+1:])
}

// A piece is some lines of a file such as pyproject.toml. If they are a test runner's setting, key is its name.
type piece struct{ key, text string }

var (
	section    = lazyregexp.New(`^\[`)
	settingKey = lazyregexp.New(`^\[.*\]|^[^=>{]*`)
)

func (f sharedFile) piecesOf(content string) (pieces []piece) {
	lines := slices.Collect(strings.Lines(strings.TrimSuffix(content, "\n") + "\n"))
	for start, end := 0, 0; start < len(lines); start = end {
		end = start + 1
		if !f.starts.MatchString(lines[start]) {
			pieces = append(pieces, piece{text: lines[start]})
			continue
		}
		for end < len(lines) && continuesSetting(lines[start], lines[end]) {
			end++
		}
		key, _, _ := strings.Cut(settingKey().FindString(lines[start]), ": ")
		pieces = append(pieces, piece{strings.TrimSpace(key), strings.Join(lines[start:end], "")})
	}
	return pieces
}

// continuesSetting reports whether a line still belongs to the setting that starts with first.
func continuesSetting(first, line string) bool {
	if section().MatchString(first) {
		return !section().MatchString(line)
	}
	bare := strings.TrimSpace(line)
	closes := closer().MatchString(line) || strings.HasPrefix(bare, "</")
	return bare == "" || indentOf(line) > indentOf(first) || closes && indentOf(line) == indentOf(first)
}

// withOldSettings returns the text of an edited file, with the test runner's settings as they were before the
// edit.
func (f sharedFile) withOldSettings(c change) (content string, differs bool) {
	before := seq.Filter(f.piecesOf(c.before), func(p piece) bool { return p.key != "" })
	var merged strings.Builder
	for _, p := range f.piecesOf(c.after) {
		if p.key == "" {
			merged.WriteString(p.text)
			continue
		}
		var old piece
		old, before = cutFirst(before, func(old piece) bool { return old.key == p.key })
		merged.WriteString(old.text)
		differs = differs || !slices.Equal(nonBlankLines(old.text), nonBlankLines(p.text))
	}
	for _, removed := range before {
		if !section().MatchString(removed.text) { // a deleted setting cannot just be appended, as a [section] can, so restore the whole file
			return c.before, true
		}
		merged.WriteString(removed.text)
	}
	return merged.String(), differs || len(before) > 0
}

// withOldScripts returns an edited package.json with the scripts named in changed restored. If withSettings is
// set, it also restores the test runners' keys, such as "jest".
func withOldScripts(c change, changed []string, withSettings bool) (content string, differs bool) {
	before, err := jsondoc.Parse([]byte(c.before))
	if err != nil {
		return "", false
	}
	after, err := jsondoc.Parse([]byte(c.after))
	if err != nil {
		return c.before, len(changed) > 0
	}
	if !after.Root.IsObject() || !after.Root.Ensure("scripts", struct{}{}).IsObject() {
		return c.before, len(changed) > 0
	}
	for _, name := range changed {
		copyMember(before.Root.Get("scripts"), after.Root.Get("scripts"), name)
		differs = true
	}
	for name := range strings.FieldsSeq(packageSettings) {
		if withSettings && compact(before.Root.Get(name)) != compact(after.Root.Get(name)) {
			copyMember(before.Root, after.Root, name)
			differs = true
		}
	}
	return string(after.Bytes()), differs
}

// copyMember copies one key from a JSON object to another. If from lacks the key, it is removed from to.
func copyMember(from, to *jsondoc.Value, name string) {
	if value := from.Get(name); value != nil {
		to.Set(name, value)
	} else if value := to.Get(name); value != nil {
		value.Remove()
	}
}

func compact(value *jsondoc.Value) string {
	text, _ := json.Marshal(value) // a value that was parsed from JSON always marshals
	return string(text)
}
