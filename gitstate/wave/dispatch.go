package wave

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A dispatch is a markdown file with a heading for each wave, and under it a
// table of the wave's tasks.
type dispatch struct {
	schedule
	sections []*waveSection
	numbered map[int]*waveSection
	lines    map[string]int // of each task, by key
	rows     []taskRow      // of each task, in the schedule's order
	faults   Problems
}

// A taskRow is what a task waits for, as the dispatch says it.
type taskRow struct {
	dependsOn string
	// follows holds the index of the task before it, in a wave that is not parallel.
	follows []int
}

type waveSection struct {
	number, line, level int
	gate                string
	gateLine            int
	sequential          bool
	tasks               []int // indexes of the schedule's
}

func readDispatch(content []byte) (schedule, error) {
	content, err := textfile.Decode(content)
	if unreadable, ok := errors.AsType[*textfile.Error](err); ok {
		return schedule{}, Problems{{Line: 1, Kind: Unusable, What: unreadable.What, Fix: unreadable.Fix}}
	}
	if err != nil {
		return schedule{}, err
	}
	d := dispatch{numbered: map[int]*waveSection{}, lines: map[string]int{}}
	var section *waveSection
	var columns []string
	lines := markdown.ProseLines(content)
	for i, line := range lines {
		cells := markdown.Cells(line)
		switch level := len(line) - len(strings.TrimLeft(line, "#")); {
		case level > 0 && strings.HasPrefix(line[level:], " "):
			section, columns = d.heading(section, level, line[level:], i+1), nil
		case cells != nil && i+1 < len(lines) && markdown.IsRule(markdown.Cells(lines[i+1])):
			columns = columnNames(cells)
		case cells != nil && !markdown.IsRule(cells):
			d.row(section, columns, cells, i+1)
		case cells == nil && line != "":
			columns = nil
			if section != nil {
				section.field(line, i+1)
			}
		}
	}
	d.orderWaves()
	d.orderTasks()
	if len(d.tasks) == 0 && d.faults == nil {
		d.fault(1, "put a table with a `Task ID` column under a heading such as `## Wave 1`", "there are no tasks")
	}
	if d.faults != nil {
		return schedule{}, d.faults
	}
	d.title = fmt.Sprintf("Execute the %d-wave dispatch", len(d.waves))
	return d.schedule, nil
}

func (d *dispatch) fault(line int, fix, format string, args ...any) {
	d.faults = append(d.faults, Problem{Line: line, Kind: Unusable, What: fmt.Sprintf(format, args...), Fix: fix})
}

// heading returns the section that a heading opens or lies in.
func (d *dispatch) heading(current *waveSection, level int, title string, line int) *waveSection {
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
		d.fault(line, "give each wave a whole number", "%q is not a wave's heading", brief(title))
		return nil
	}
	section := d.section(number, line)
	section.level = level
	return section
}

func (d *dispatch) section(number, line int) *waveSection {
	if d.numbered[number] == nil {
		d.numbered[number] = &waveSection{number: number, line: line}
		d.sections = append(d.sections, d.numbered[number])
	}
	return d.numbered[number]
}

func (s *waveSection) field(line string, number int) {
	field, _ := markdown.ParseField(line)
	switch value := strings.ToLower(plain(field.Value)); strings.ToLower(field.Name) {
	case "gate", "depends on", "dependencies":
		if s.gateLine == 0 && len(s.tasks) == 0 {
			s.gate, s.gateLine = value, number
		}
	case "parallel", "parallel execution":
		if len(s.tasks) == 0 {
			s.sequential = value == "no" || strings.HasPrefix(value, "no ")
		}
	}
}

// columnNames returns the standard name of each column, however the header spells it.
func columnNames(header []string) []string {
	names := make([]string, len(header))
	for i, cell := range header {
		switch names[i] = strings.ToLower(strings.ReplaceAll(plain(cell), "_", " ")); names[i] {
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

func (d *dispatch) row(section *waveSection, columns, cells []string, line int) {
	cell := func(name string) string {
		if i := slices.Index(columns, name); i >= 0 && i < len(cells) && strings.Trim(cells[i], "-–— ") != "" {
			return markdown.Unescape(cells[i])
		}
		return ""
	}
	id := plain(cell("id"))
	if number, ok := waveNumber(plain(cell("wave"))); ok && id != "" && section == nil {
		if d.lines[plan.TaskKey(id)] > 0 {
			return // a summary of the tasks above
		}
		section = d.section(number, line)
	}
	switch key := plan.TaskKey(id); {
	case id == "":
		return
	case section == nil:
		if d.lines[key] == 0 {
			d.notes = append(d.notes, fmt.Sprintf("line %d: %s is under no wave's heading, and is left out", line, id))
		}
		return
	case strings.ContainsAny(id, "{}<>[]* "):
		d.notes = append(d.notes, fmt.Sprintf("line %d: %q is not one task's id, and is left out; add a row for each task and run `wave init` again", line, id))
		return
	case d.lines[key] > 0:
		d.fault(line, "rename or remove one", "duplicate task %s: it is on line %d too", id, d.lines[key])
		return
	default:
		d.lines[key] = line
	}
	entry := newEntry(section.number, Pending)
	entry.Priority = cmp.Or(parsePriority(cell("priority")), entry.Priority)
	entry.Description, entry.TargetSection, entry.OutputFile = cell("description"), cell("target section"), plain(cell("output file"))
	if script := plain(cell("script")); script != "" || strings.HasPrefix(strings.ToLower(strings.TrimLeft(cell("agent"), "(")), "script") {
		entry.IsScript, entry.scriptEntry = true, &scriptEntry{Path: orNull(script)}
	}
	row := taskRow{dependsOn: cell("depends on")}
	if section.sequential && len(section.tasks) > 0 {
		row.follows = []int{section.tasks[len(section.tasks)-1]}
	}
	d.rows = append(d.rows, row)
	section.tasks = append(section.tasks, len(d.tasks))
	d.tasks = append(d.tasks, plannedTask{id, entry})
}

// orderWaves reads each wave's "Gate:" line, which names the waves that it waits for. A wave
// without one waits for the wave before it.
func (d *dispatch) orderWaves() {
	slices.SortFunc(d.sections, func(a, b *waveSection) int { return cmp.Compare(a.number, b.number) })
	after := map[*waveSection][]*waveSection{}
	for i, s := range d.sections {
		after[s] = d.gated(s)
		if after[s] == nil && !strings.HasPrefix(s.gate, "none") {
			after[s] = d.sections[max(i-1, 0):i]
		}
		w := plannedWave{number: s.number}
		for _, earlier := range after[s] {
			w.after = append(w.after, earlier.number)
		}
		d.waves = append(d.waves, w)
		if len(s.tasks) == 0 {
			d.notes = append(d.notes, fmt.Sprintf("line %d: wave %d has no table of tasks, so it counts as complete", s.line, s.number))
		}
	}
	if _, cycle := sortAfter(d.sections, func(s *waveSection) []*waveSection { return after[s] }); cycle != nil {
		d.fault(cmp.Or(cycle[0].gateLine, cycle[0].line), "change one of their gates", "%s",
			describeCycle(cycle, func(s *waveSection) string { return fmt.Sprint("wave ", s.number) }))
	}
}

// gated returns the waves that a gate names: "wave 2 must complete", "waves 4 and 5", "waves 2-5".
func (d *dispatch) gated(s *waveSection) (earlier []*waveSection) {
	gate, _, _ := strings.Cut(s.gate, "(")
	inList := true
	for _, word := range strings.FieldsFunc(strings.ReplaceAll(gate, "–", "-"), func(r rune) bool { return strings.ContainsRune(" ,;&+.", r) }) {
		low, high, isRange := strings.Cut(word, "-")
		number, ok := waveNumber(low)
		if !ok || !inList && !strings.HasPrefix(word, "wave") {
			inList = word == "wave" || word == "waves" || inList && word == "and"
			continue
		}
		from := number
		inList = true
		if isRange {
			if number, ok = waveNumber(high); !ok {
				number = from
			}
		}
		if d.numbered[from] == nil || d.numbered[number] == nil {
			d.fault(s.gateLine, "correct the number, or add that wave", "the gate of wave %d names wave %s, which the dispatch lacks", s.number, word)
			continue
		}
		earlier = append(earlier, d.sections[d.position(from):max(d.position(from), d.position(number)+1)]...)
	}
	return earlier
}

func (d *dispatch) position(number int) int {
	i, _ := slices.BinarySearchFunc(d.sections, number, func(s *waveSection, n int) int { return cmp.Compare(s.number, n) })
	return i
}

// parsePriority returns one of the schema's four priorities, or "".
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

// plain strips the emphasis or backticks around a cell.
func plain(cell string) string { return strings.Trim(cell, "*` ") }
