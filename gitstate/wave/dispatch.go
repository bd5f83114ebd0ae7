package wave

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A dispatch is a markdown file with a heading for each wave, and under it a
// table of the wave's tasks.
type dispatch struct {
	schedule
	path      string
	sections  map[int]*waveSection // by the wave's number
	rowsByKey map[string]*plannedTask
	faults    Problems
}

// A waveSection is the heading of one wave in a dispatch file, and all that is below it.
type waveSection struct {
	number, line, level int
	// gate is the text after "Gate:", in lower case. It names the waves that this wave waits for.
	gate     string
	gateLine int
	// sequential is set by the line "Parallel: NO". Each task then waits for the task above it.
	sequential bool
	tasks      []*plannedTask
}

// readDispatch parses a Markdown file of waves and their tasks. path names the file in messages.
func readDispatch(path string, content []byte) (schedule, error) {
	content, err := textfile.Decode(content)
	if unreadable, ok := errors.AsType[*textfile.Error](err); ok {
		return schedule{}, Problems{{path, 1, Unusable, unreadable.What, unreadable.Fix}}
	}
	if err != nil {
		return schedule{}, err
	}
	d := dispatch{path: path, sections: map[int]*waveSection{}, rowsByKey: map[string]*plannedTask{}}
	var section *waveSection
	var columns []string
	lines := markdown.ProseLines(content)
	for i, line := range lines {
		cells := markdown.Cells(line)
		switch level := len(line) - len(strings.TrimLeft(line, "#")); {
		case level > 0 && strings.HasPrefix(line[level:], " "):
			section, columns = d.readHeading(section, level, line[level:], i+1), nil
		case cells != nil && i+1 < len(lines) && markdown.IsRule(markdown.Cells(lines[i+1])):
			columns = columnNames(cells)
		case cells != nil && !markdown.IsRule(cells):
			d.readRow(section, columns, cells, i+1)
		case cells == nil && line != "":
			columns = nil
			if section != nil && len(section.tasks) == 0 {
				section.readField(line, i+1)
			}
		}
	}
	d.readGates()
	d.readDependencies()
	if len(d.tasks) == 0 && d.faults == nil {
		d.refuse(1, "put a table with a `Task ID` column under a heading such as `## Wave 1`", "there are no tasks")
	}
	if d.faults != nil {
		return schedule{}, d.faults
	}
	d.title = fmt.Sprintf("Execute the %d-wave dispatch", len(d.waves))
	return d.schedule, nil
}

// refuse records an error at a line of the dispatch file, with advice on how to fix it.
func (d *dispatch) refuse(line int, fix, format string, args ...any) {
	d.faults = append(d.faults, Problem{d.path, line, Unusable, fmt.Sprintf(format, args...), fix})
}

// note records a remark for the user about a line of the dispatch file that is ignored.
func (d *dispatch) note(line int, format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf("line %d: %s", line, fmt.Sprintf(format, args...)))
}

// readHeading returns the wave that the lines below a dispatch file's heading belong to. "## Wave 2" starts a
// wave, a subheading stays in the current wave, and any other heading gives nil.
func (d *dispatch) readHeading(current *waveSection, level int, title string, line int) *waveSection {
	title = strings.TrimLeftFunc(title, func(r rune) bool { return !unicode.IsLetter(r) })
	rest, isWave := strings.CutPrefix(strings.ToLower(title), "wave")
	digits, rest := plan.CutNumber(strings.TrimLeft(rest, " _-"))
	number, numbered := waveNumber(string(digits))
	switch {
	case current != nil && level > current.level:
		return current
	case !isWave || digits == "":
		return nil
	case !numbered || strings.IndexFunc(rest, unicode.IsLetter) == 0:
		d.refuse(line, "give each wave a whole number", "%q is not a wave's heading", shortLine(title))
		return nil
	}
	section := d.section(number, line)
	section.level = level
	return section
}

// section returns the dispatch file's section for a wave, and adds one that starts at line if there is none.
func (d *dispatch) section(number, line int) *waveSection {
	if d.sections[number] == nil {
		d.sections[number] = &waveSection{number: number, line: line}
	}
	return d.sections[number]
}

// readField reads a line such as "Gate: wave 2" or "Parallel: NO".
func (s *waveSection) readField(line string, number int) {
	field, _ := markdown.ParseField(line)
	switch value := strings.ToLower(withoutEmphasis(field.Value)); strings.ToLower(field.Name) {
	case "gate", "depends on", "dependencies":
		if s.gateLine == 0 {
			s.gate, s.gateLine = value, number
		}
	case "parallel", "parallel execution":
		s.sequential = value == "no" || strings.HasPrefix(value, "no ")
	}
}

// columnNames returns the standard name of each column, however the header spells it.
func columnNames(header []string) []string {
	names := make([]string, len(header))
	for i, cell := range header {
		switch names[i] = strings.ToLower(strings.ReplaceAll(withoutEmphasis(cell), "_", " ")); names[i] {
		case "task id", "taskid":
			names[i] = "id"
		case "target", "section":
			names[i] = "target section"
		case "output", "output files":
			names[i] = "output file"
		case "depends", "depends-on", "dependson", "dependencies", "dependency", "blocked by":
			names[i] = "depends on"
		}
	}
	if task := slices.Index(names, "task"); task >= 0 && slices.Contains(names, "id") {
		names[task] = "description"
	} else if task >= 0 && slices.Contains(names, "description") {
		names[task] = "id"
	}
	return names
}

// readRow adds the task in a table's row. Outside a wave's section, a "Wave" column may name
// the task's wave.
func (d *dispatch) readRow(section *waveSection, columns, cells []string, line int) {
	cell := func(name string) string {
		if i := slices.Index(columns, name); i >= 0 && i < len(cells) && strings.Trim(cells[i], "-–— ") != "" {
			return markdown.Unescape(cells[i])
		}
		return ""
	}
	id := withoutEmphasis(cell("id"))
	twin := d.rowsByKey[taskKey(id)]
	if id == "" || section == nil && twin != nil {
		return // the row has no id, or repeats a task in a summary table outside the waves
	}
	if number, ok := waveNumber(withoutEmphasis(cell("wave"))); ok && section == nil {
		section = d.section(number, line)
	}
	switch {
	case section == nil:
		d.note(line, "%s is under no wave's heading, and is left out", id)
	case strings.ContainsAny(id, "{}<>[]* "):
		d.note(line, "%q is not one task's id, and is left out; add a row for each task and run `wave init` again", id)
	case twin != nil:
		d.refuse(line, fixDuplicate, "duplicate task %s: it is on line %d too", id, twin.line)
	default:
		d.addTask(section, id, line, cell)
	}
}

// addTask adds the task in a table's row to the end of a wave. cell returns the row's text in a named column.
func (d *dispatch) addTask(section *waveSection, id string, line int, cell func(column string) string) {
	t := &plannedTask{id: id, taskEntry: newEntry(section.number, Pending), line: line, index: len(d.tasks), dependsOnCell: cell("depends on")}
	t.Priority = cmp.Or(parsePriority(cell("priority")), t.Priority)
	t.Description, t.TargetSection, t.OutputFile = cell("description"), cell("target section"), withoutEmphasis(cell("output file"))
	agent := strings.ToLower(strings.TrimLeft(cell("agent"), "("))
	if script := withoutEmphasis(cell("script")); script != "" || strings.HasPrefix(agent, "script") {
		t.IsScript, t.scriptEntry = true, &scriptEntry{Path: orNull(script)}
	}
	if section.sequential && len(section.tasks) > 0 {
		t.after = append(t.after, section.tasks[len(section.tasks)-1])
	}
	section.tasks = append(section.tasks, t)
	d.tasks = append(d.tasks, t)
	d.rowsByKey[taskKey(id)] = t
}

// readGates reads each wave's "Gate:" line, which names the waves that it waits for. A wave
// without one waits for the wave before it.
func (d *dispatch) readGates() {
	numbers := slices.Sorted(maps.Keys(d.sections))
	d.waves = map[int][]int{}
	for i, number := range numbers {
		s := d.sections[number]
		d.waves[number] = d.wavesInGate(s, numbers)
		if d.waves[number] == nil && !strings.HasPrefix(s.gate, "none") {
			d.waves[number] = numbers[max(i-1, 0):i]
		}
		if len(s.tasks) == 0 {
			d.note(s.line, "wave %d has no table of tasks, so it counts as complete", number)
		}
	}
	if _, cycle := sortAfter(numbers, func(number int) []int { return d.waves[number] }); cycle != nil {
		first := d.sections[cycle[0]]
		d.refuse(cmp.Or(first.gateLine, first.line), "change one of their gates", "%s",
			describeCycle(cycle, func(number int) string { return fmt.Sprint("wave ", number) }))
	}
}

// wavesInGate returns the waves that a "Gate:" line names: "wave 2 must complete", "waves 4 and 5" or "waves 2-5".
// numbers has all the file's waves, in order.
func (d *dispatch) wavesInGate(s *waveSection, numbers []int) (earlier []int) {
	gate, _, _ := strings.Cut(s.gate, "(")
	inList := true // outside a list of waves a number means something else, as in "within 5 hours"
	for _, word := range strings.FieldsFunc(strings.ReplaceAll(gate, "–", "-"), func(r rune) bool { return strings.ContainsRune(" ,;&+.", r) }) {
		low, high, _ := strings.Cut(word, "-")
		first, isWave := waveNumber(low)
		if !isWave || !inList && !strings.HasPrefix(word, "wave") {
			inList = word == "wave" || word == "waves" || inList && word == "and"
			continue
		}
		inList = true
		last, isRange := waveNumber(high)
		if !isRange {
			last = first
		}
		from, hasFirst := slices.BinarySearch(numbers, first)
		to, hasLast := slices.BinarySearch(numbers, last)
		if !hasFirst || !hasLast {
			d.refuse(s.gateLine, "correct the number, or add that wave", "the gate of wave %d names wave %s, which the dispatch lacks", s.number, word)
			continue
		}
		earlier = append(earlier, numbers[from:max(from, to+1)]...)
	}
	return earlier
}

// readDependencies reads the "Depends on" cells, once all tasks are known.
func (d *dispatch) readDependencies() {
	for _, t := range d.tasks {
		d.readDependsOnCell(t)
		slices.SortFunc(t.after, func(a, b *plannedTask) int { return a.index - b.index })
		t.after = slices.Compact(t.after)
		for _, earlier := range t.after {
			if earlier.Wave > t.Wave {
				d.refuse(t.line, "move one of them", "%s depends on %s of the later wave %d", t.id, earlier.id, earlier.Wave)
			}
			t.DependsOn = append(t.DependsOn, earlier.id)
		}
	}
	if _, cycle := sortAfter(d.tasks, func(t *plannedTask) []*plannedTask { return t.after }); cycle != nil {
		d.refuse(cycle[0].line, fixCycle, "%s", describeCycle(cycle, func(t *plannedTask) string { return t.id }))
	}
}

var (
	// remarks matches the parts of a "Depends on" cell that name no task: text in parentheses,
	// and <br>.
	remarks = lazyregexp.New(`\([^)]*\)|(?i:<br\s*/?>)`)
	// dependencyWords splits a "Depends on" cell into "wave 2", range marks such as "..", and words that may be
	// ids.
	dependencyWords = lazyregexp.New(`(?i)\bwave[ _]?\d+\b|\.\.+|–|[\pL\pN_-]+(?:[./][\pL\pN_-]+)*`)
)

// readDependsOnCell adds to t.after the tasks that t's "Depends on" cell names: "A-1, A-2", "A-1 to A-4" or "wave
// 2".
func (d *dispatch) readDependsOnCell(t *plannedTask) {
	before, inRange := len(t.after), false
	var unknown []string
	for _, word := range dependencyWords().FindAllString(remarks().ReplaceAllString(t.dependsOnCell, " "), -1) {
		lower := strings.ToLower(word)
		named := d.rowsByKey[taskKey(word)]
		number, isWave := waveNumber(word)
		switch {
		case named != nil && inRange:
			from := min(t.after[len(t.after)-1].index+1, named.index)
			t.after = append(t.after, d.tasks[from:named.index+1]...)
		case named != nil:
			t.after = append(t.after, named)
		case isWave && strings.HasPrefix(lower, "wave") && d.sections[number] != nil:
			t.after = append(t.after, d.sections[number].tasks...)
		case strings.ContainsAny(word, "0123456789"):
			unknown = append(unknown, word)
		}
		inRange = len(t.after) > 0 && slices.Contains([]string{"to", "through", "..", "...", "–"}, lower)
	}
	saysNone := slices.Contains([]string{"", "none", "nothing", "no", "n/a", "na"}, strings.ToLower(withoutEmphasis(t.dependsOnCell)))
	if len(t.after) == before && len(unknown) == 0 && !saysNone {
		unknown = []string{t.dependsOnCell}
	}
	if len(unknown) > 0 {
		d.note(t.line, "%s depends on %q, which is no task, and does not wait for that", t.id, shortLine(strings.Join(unknown, ", ")))
	}
}

// parsePriority returns CRITICAL, HIGH, MEDIUM or LOW, which may also be written as P0 to P3.
// It returns "" for any other text.
func parsePriority(text string) string {
	priorities := []string{"CRITICAL", "HIGH", "MEDIUM", "LOW"}
	words := strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, word := range words {
		if slices.Contains(priorities, word) {
			return word
		}
	}
	if len(words) > 0 && len(words[0]) == 2 && words[0][0] == 'P' && unicode.IsDigit(rune(words[0][1])) {
		return priorities[min(int(words[0][1]-'0'), len(priorities)-1)]
	}
	return ""
}

// withoutEmphasis strips the asterisks and backticks around a cell.
func withoutEmphasis(cell string) string { return strings.Trim(cell, "*` ") }
