package gsd

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/markdown"
)

// A roadmap is what ROADMAP.md says.
type roadmap struct {
	// key is the cache key of the file that was parsed, by which an unchanged roadmap is recognised.
	key        string
	unreadable string
	// milestones are the roadmap's sections, and the items in its list of milestones.
	milestones []*milestone
	mentions   []mention
	byNumber   map[plan.Number][]mention
	// inBacklog are the lines that name backlog phases (999.x). They are not in mentions.
	inBacklog []mention
	// unparsed are the headings that look like phases but cannot be read as phases, such as "Fase 2".
	unparsed []mention
	// needs has the phases on each phase's "Depends on" line, if it has one.
	needs  map[plan.Number][]plan.Number
	rowsOf map[plan.Number][]progressRow
	// droppedBelow maps the line of a phase's heading to the word, such as "cancelled", by which a Status line
	// below it calls the phase off.
	droppedBelow map[int]string
	// repeated are the open plan boxes whose id an earlier box has. unknown are the malformed plan boxes, such as
	// "[?]".
	repeated, unknown []planLine
	// lines are the plan boxes, such as "- [ ] 01-02: Title", outside past milestones. boxes has the same as a
	// List, at the same indexes, and linesOf has each phase's indexes.
	lines    []planLine
	boxes    *checkbox.List
	linesOf  map[plan.Number][]int
	titles   map[plan.ID]string
	spelling plan.Spelling
}

// A form is the way in which a roadmap names a phase.
type form int

const (
	inHeading form = iota
	inBox
	inBulletOrRow
)

// A mention is a line that names a phase.
type mention struct {
	number    plan.Number
	name      string
	line      int
	form      form
	ticked    bool
	struck    bool
	dropped   string      // the word, such as "cancelled", that calls the phase off
	bracket   plan.Number // the milestone's number in a label such as [CK.02]
	collapsed bool        // the line is inside <details>
	groups    bool        // the line is a heading like "Fase 2", with real phases below it

	milestone *milestone
}

// A planLine is "- [ ] 01-02: Title".
type planLine struct {
	id    plan.ID
	title string
	// line counts from 0, and offset is the position of the box's mark in the roadmap's text.
	line, offset int
}

// A roadmapReader goes through a roadmap a line at a time.
type roadmapReader struct {
	*roadmap
	doc     *markdown.Doc
	nesting nesting
	// section is the phase whose heading the line stands under, and level is that heading's level.
	section mention
	level   int
	table   tableColumns
	// unparsedEnd is the line that ends the section of the latest heading, such as "Fase 2", that looks like a
	// phase but cannot be read.
	unparsedEnd int
	// shippedLines are the plan lines below the heading of a shipped milestone.
	shippedLines []planLine
	listed       map[plan.ID]bool
}

// unreadableRoadmap returns an empty roadmap that records why the file cannot be read. why is "" if there is no
// file.
func unreadableRoadmap(why string) *roadmap {
	return &roadmap{unreadable: why, boxes: checkbox.New(nil, nil)}
}

// remarked returns the roadmap for another version of the file without parsing it, if the two differ only in which
// plan boxes are ticked. Otherwise it returns nil.
func (r *roadmap) remarked(text []byte) *roadmap {
	if r == nil {
		return nil
	}
	copied := *r
	copied.boxes = r.boxes.Remarked(text)
	if copied.boxes == nil {
		return nil
	}
	return &copied
}

// parseRoadmap parses a roadmap's text, as textfile.Decode returns it.
func parseRoadmap(text []byte) *roadmap {
	boxCount := bytes.Count(text, []byte("] "))
	r := roadmapReader{doc: markdown.Parse(text), listed: make(map[plan.ID]bool, boxCount), roadmap: &roadmap{
		spelling: plan.SpellingOf(string(text)), lines: make([]planLine, 0, boxCount),
		byNumber: map[plan.Number][]mention{}, needs: map[plan.Number][]plan.Number{}, titles: make(map[plan.ID]string, boxCount), rowsOf: map[plan.Number][]progressRow{},
		linesOf: map[plan.Number][]int{}, droppedBelow: map[int]string{},
	}}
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
	boxes := make([]checkbox.Box, len(r.lines))
	for i, line := range r.lines {
		r.linesOf[line.id.Phase] = append(r.linesOf[line.id.Phase], i)
		// The title includes the id, so that checkbox.Compare does not pair plans of different phases that have
		// the same title.
		boxes[i] = checkbox.Box{ID: line.id.Text, OwnID: true, Title: line.id.Text + " " + line.title, Line: line.line, Offset: line.offset, Parent: checkbox.None}
	}
	r.boxes = checkbox.InText(boxes, text)
	return r.roadmap
}

func (r *roadmapReader) openDetails(block details) {
	// A <details> in a phase's section mostly holds that phase's plans, and is no
	// milestone.
	if r.section.number != "" && !versionWord().MatchString(block.summary) && !milestoneWord().MatchString(block.summary) {
		r.nesting.push(nil, 0)
		return
	}
	r.section = mention{}
	r.nesting.openDetails(block)
}

func (r *roadmapReader) readHeading(h markdown.Heading) {
	if m, ok := parsePhaseTitle(h.Text); ok && h.Level > 1 {
		m.line = h.Line
		m.ticked = doneHeading().MatchString(h.Text)
		m.dropped = droppedLabel(h.Text)
		// A subheading such as "#### Phase 2 notes" below "### Phase 2: Name" does not start the phase
		// again.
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
	if n, ok := looksLikePhase(h); ok && !r.nesting.current().isPast() && !r.nesting.current().at(backlog) {
		r.unparsed = append(r.unparsed, mention{number: n, name: plan.TidyTitle(h.Text), line: h.Line, milestone: r.nesting.current()})
		r.unparsedEnd = h.End
	}
}

func (r *roadmapReader) add(m mention) mention {
	m.milestone, m.collapsed = r.nesting.current(), r.nesting.inDetails()
	if m.line < r.unparsedEnd {
		r.unparsed[len(r.unparsed)-1].groups = true
	}
	if m.number.IsBacklog() || m.bracket.IsBacklog() {
		r.inBacklog = append(r.inBacklog, m)
	} else {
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
	at, text := checkbox.Cut(line, checkbox.Marks)
	if at >= 0 {
		if id, title, ok := parsePlanLine(text); ok {
			r.addPlanLine(planLine{id, title, i, r.doc.Lines[i].Offset() + at}, checkbox.IsTick(line[at]))
			return
		}
	}
	if r.section.number != "" && !r.section.milestone.isPast() {
		if needs, ok := parseDependsOn(line); ok {
			r.needs[r.section.number] = needs
			return
		}
		if field, ok := markdown.ParseField(line); ok && strings.EqualFold(field.Name, "status") && r.section.form == inHeading {
			r.droppedBelow[r.section.line] = droppedStatus(field.Value)
		}
	}
	if at < 0 {
		text = bulletText(line)
		if text == "" {
			return
		}
		if match := unknownMark().FindStringSubmatch(text); match != nil && !r.nesting.current().isPast() {
			if id, title, ok := parsePlanLine(match[1]); ok {
				r.unknown = append(r.unknown, planLine{id: id, title: title, line: i})
			}
		}
	}
	m, isPhase := parsePhaseItem(text)
	m.line = i
	isBold := strings.HasPrefix(strings.TrimLeft(text, " ~"), "**")
	switch {
	case isPhase && at >= 0 && (isBold || r.section.number == "" || r.section.number == m.number):
		m.form = inBox
		m.ticked = checkbox.IsTick(line[at])
		m.dropped = droppedLabel(text)
		r.add(m)
	case isPhase && isBold && m.name != "" && r.section.number == "":
		m.form = inBulletOrRow
		m.ticked = strings.Contains(text, "✅")
		r.add(m)
	case !isPhase && r.section.number == "" && milestoneItem().MatchString(text):
		r.milestones = append(r.milestones, newMilestone(line))
	}
}

func (r *roadmapReader) addPlanLine(line planLine, ticked bool) {
	if line.id.Phase.IsBacklog() {
		return
	}
	within := r.nesting.current()
	shown := !within.isPast() && !r.listed[line.id]
	switch {
	case shown:
		r.listed[line.id] = true
		r.lines = append(r.lines, line)
	case within.isClosed() && !r.nesting.inDetails():
		r.shippedLines = append(r.shippedLines, line)
	case !within.isPast() && !ticked:
		r.repeated = append(r.repeated, line)
	}
	if shown || r.titles[line.id] == "" {
		r.titles[line.id] = line.title
	}
}

func (r *roadmapReader) finish() {
	r.milestones = append(r.milestones, r.nesting.all...)
	// Keep the plan boxes of shipped milestones too, since one commit may both tick a milestone's last box and
	// mark the milestone as shipped, and that tick must count.
	for _, line := range r.shippedLines {
		isLive := func(m mention) bool { return !m.milestone.isPast() }
		if !r.listed[line.id] && !slices.ContainsFunc(r.byNumber[line.id.Phase], isLive) {
			r.listed[line.id] = true
			r.lines = append(r.lines, line)
		}
	}
}

// tableColumns are the indexes of the columns in a table whose first column is Phase. A column that
// the table lacks has the index 0.
type tableColumns struct{ name, plans, status, milestone int }

// A progressRow is "| 1. Core | 2/3 | In progress |".
type progressRow struct {
	number  plan.Number
	name    string
	line    int
	cells   []string
	columns tableColumns
}

func (row progressRow) cell(column int) string {
	if column == 0 || column >= len(row.cells) {
		return ""
	}
	return row.cells[column]
}

// saysComplete reports whether the row's status is Complete, or the like.
func (row progressRow) saysComplete() bool {
	status := strings.TrimLeft(strings.ToLower(row.cell(row.columns.status)), "*✅✓ ")
	return hasPrefix(status, "complete", "done", "shipped")
}

func (r *roadmapReader) readRow(i int, cells []string) {
	if len(cells) == 0 || markdown.IsRule(cells) {
		return
	}
	first := strings.Trim(cells[0], "*~ ")
	if slices.Contains([]string{"phase", "phase #", "phase no.", "phase number"}, strings.ToLower(first)) {
		r.table = columnsOf(cells)
		return
	}
	if r.table == (tableColumns{}) {
		return
	}
	m, ok := parsePhaseTitle(first)
	if !ok {
		m, ok = parsePhaseTitle("Phase " + first)
	}
	if !ok {
		return
	}
	row := progressRow{m.number, m.name, i, cells, r.table}
	row.name = cmp.Or(row.cell(r.table.name), row.name)
	if !r.nesting.current().isPast() {
		r.rowsOf[m.number] = append(r.rowsOf[m.number], row)
	}
	if name := row.cell(r.table.name); name != "" {
		r.add(mention{number: m.number, name: plan.TidyTitle(name), line: i, form: inBulletOrRow, struck: strings.HasPrefix(cells[0], "~~")})
	}
}

func columnsOf(header []string) tableColumns {
	var columns tableColumns
	for i, cell := range header {
		switch title := strings.ToLower(strings.Trim(cell, "* ")); {
		case title == "name", title == "phase name":
			columns.name = i
		case strings.HasPrefix(title, "plans"):
			columns.plans = i
		case title == "status":
			columns.status = i
		case title == "milestone":
			columns.milestone = i
		}
	}
	return columns
}
