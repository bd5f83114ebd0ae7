package plan

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A roadmap is what ROADMAP.md says.
type roadmap struct {
	doc        *markdown.Doc
	unreadable string
	// milestones are its sections, and the items of its list of milestones.
	milestones []*milestone
	mentions   []mention
	byNumber   map[Number][]mention
	// strange are the headings that may be those of phases, and cannot be read so.
	strange []mention
	// needs has the phases on each phase's "Depends on" line, if it has one.
	needs  map[Number][]Number
	rowsOf map[Number][]progressRow
	// lines leaves out those of past milestones, which lend only their titles.
	lines    []planLine
	titles   map[ID]string
	spelling Spelling
}

// A form is the way in which a roadmap names a phase.
type form int

const (
	inHeading form = iota
	inBox
	inPassing // a bullet or a row of a table
)

// A mention is a line that names a phase.
type mention struct {
	number  Number
	name    string
	line    int
	form    form
	ticked  bool
	struck  bool
	bracket Number // the milestone in [CK.02]
	folded  bool   // it is inside <details>
	groups  bool   // a strange heading has phases below it

	milestone *milestone
}

// A planLine is "- [ ] 01-02: Title".
type planLine struct {
	id     ID
	title  string
	ticked bool
	line   int
	box    int // the offset in the line of what is between the brackets
}

// A roadmapReader goes through a roadmap a line at a time.
type roadmapReader struct {
	*roadmap
	nesting nesting
	// section is the phase whose heading is above, and level that heading's.
	section mention
	level   int
	table   tableColumns
	// strangeEnd is where the section of the last strange heading ends.
	strangeEnd int
	// shippedLines are the plan lines below the heading of a shipped milestone.
	shippedLines []planLine
	listed       map[ID]bool
}

func parseRoadmap(file []byte) *roadmap {
	content, err := textfile.Decode(file)
	r := roadmapReader{listed: map[ID]bool{}, roadmap: &roadmap{
		doc: markdown.Parse(content), spelling: SpellingOf(string(content)),
		byNumber: map[Number][]mention{}, needs: map[Number][]Number{}, titles: map[ID]string{}, rowsOf: map[Number][]progressRow{},
	}}
	if err != nil {
		r.unreadable = err.Error()
	}
	tags := findTags(r.doc)
	headings := r.doc.Headings
	for i, line := range r.doc.Lines {
		if tags.closes[i] {
			r.nesting.closeDetails()
		}
		if block, ok := tags.opens[i]; ok {
			r.openDetails(block)
		}
		switch {
		case len(headings) > 0 && headings[0].Line == i:
			if !tags.commented[i] {
				r.readHeading(headings[0])
			}
			headings = headings[1:]
		case !line.Literal && !tags.commented[i]:
			r.readLine(i, line.Text)
		}
	}
	r.finish()
	return r.roadmap
}

func (r *roadmapReader) openDetails(block details) {
	// Within a phase's section it mostly holds that phase's plans.
	if r.section.number != "" && !versionWord().MatchString(block.summary) && !milestoneWord().MatchString(block.summary) {
		r.nesting.push(nil, 0)
		return
	}
	r.section = mention{}
	r.nesting.openDetails(block)
}

func (r *roadmapReader) readHeading(h markdown.Heading) {
	if m, ok := parsePhaseTitle(h.Text); ok && h.Level > 1 {
		m.line, m.ticked = h.Line, doneHeading().MatchString(h.Text)
		// "#### Phase 2 notes" below "### Phase 2: Name" starts nothing.
		if m.number != r.section.number || h.Level <= r.level {
			r.section, r.level = r.add(m), h.Level
		}
		return
	}
	if r.section.number != "" && h.Level > r.level && !versionWord().MatchString(h.Text) {
		return
	}
	r.section = mention{}
	r.nesting.heading(h, h.Level == 1 && h.Line == r.doc.Headings[0].Line)
	if n, ok := strangePhase(h); ok && !r.nesting.current().isPast() && !r.nesting.current().at(backlog) {
		r.strange = append(r.strange, mention{number: n, name: tidyTitle(h.Text), line: h.Line, milestone: r.nesting.current()})
		r.strangeEnd = h.End
	}
}

func (r *roadmapReader) add(m mention) mention {
	m.milestone, m.folded = r.nesting.current(), r.nesting.inDetails()
	if m.line < r.strangeEnd {
		r.strange[len(r.strange)-1].groups = true
	}
	if !m.number.isBacklog() && !m.bracket.isBacklog() {
		r.mentions = append(r.mentions, m)
		r.byNumber[m.number] = append(r.byNumber[m.number], m)
	}
	return m
}

func (r *roadmapReader) readLine(i int, line string) {
	if cells := markdown.Cells(line); cells != nil {
		r.readRow(i, cells)
		return
	}
	r.table = tableColumns{}
	if r.section.number != "" && !r.section.milestone.isPast() {
		if needs, ok := parseDependsOn(line); ok {
			r.needs[r.section.number] = needs
			return
		}
	}
	box, text := cutCheckbox(line)
	if box >= 0 {
		if id, title, ok := parsePlanLine(text); ok {
			r.addPlanLine(planLine{id, title, line[box] != ' ', i, box})
			return
		}
	} else if text = bulletText(line); text == "" {
		return
	}
	m, isPhase := parsePhaseItem(text)
	isBold := strings.HasPrefix(strings.TrimLeft(text, " ~"), "**")
	switch {
	case isPhase && box >= 0 && (isBold || r.section.number == "" || r.section.number == m.number):
		m.line, m.form, m.ticked = i, inBox, line[box] != ' '
		r.add(m)
	case isPhase && isBold && m.name != "" && r.section.number == "":
		m.line, m.form, m.ticked = i, inPassing, strings.Contains(text, "✅")
		r.add(m)
	case !isPhase && r.section.number == "" && milestoneItem().MatchString(text):
		r.milestones = append(r.milestones, newMilestone(line))
	}
}

func (r *roadmapReader) addPlanLine(line planLine) {
	if line.id.Phase.isBacklog() {
		return
	}
	within := r.nesting.current()
	shown := !within.isPast() && !r.listed[line.id]
	if shown {
		r.listed[line.id] = true
		r.lines = append(r.lines, line)
	} else if within.isClosed() && !r.nesting.inDetails() {
		r.shippedLines = append(r.shippedLines, line)
	}
	if shown || r.titles[line.id] == "" {
		r.titles[line.id] = line.title
	}
}

func (r *roadmapReader) finish() {
	r.milestones = append(r.milestones, r.nesting.all...)
	// The commit that ticks a milestone's last box may also mark it shipped.
	for _, line := range r.shippedLines {
		isLive := func(m mention) bool { return !m.milestone.isPast() }
		if !r.listed[line.id] && !slices.ContainsFunc(r.byNumber[line.id.Phase], isLive) {
			r.listed[line.id] = true
			r.lines = append(r.lines, line)
		}
	}
}
