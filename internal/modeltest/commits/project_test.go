package commits

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	statePath   = ".planning/STATE.md"
	roadmapPath = ".planning/ROADMAP.md"
	archivePath = ".planning/iteration-history.md"

	phases, plansInPhase = 6, 4
)

// stateText is a STATE.md as an agent writes it, without our regions. Its
// notes are the prose that the operations edit; one touches an owned line.
const stateText = `---
gsd_state_version: 1.0
progress:
  total_plans: 0
  completed_plans: 0
  percent: 0
---

# Project State

Note a: none

## Current Position

Phase: 1 of 6 (Part 1)
Plan: 1 of 4 in current phase
Status: Ready to execute
Last activity: 2026-01-01 - Planned

Progress: [░░░░░░░░░░] 0%
Note b: none

## Decisions

Note c: none

These stay as they are,
and keep the notes
well apart.

## Blockers

Note d: none
`

var (
	notePattern  = regexp.MustCompile(`(?m)^(Note \w): (.*)$`)
	boxPattern   = regexp.MustCompile(`(?m)^- \[(.)\] (\S+):`)
	rowPattern   = regexp.MustCompile(`(?m)^\| (\d+) \| (.*) UTC \| (\w+) \| (.*) \|$`)
	ownedPattern = regexp.MustCompile(`(?ms)^<!-- \w+_START -->$.*?^<!-- \w+_END -->$|^(<!-- prettier-ignore-|## Next Action|## Iteration History|Phase:|Plan:|Status:|Last activity:|Progress:|  \w+:|Note \w:)[^\n]*`)
)

type plan struct{ phase, number int }

func (p plan) id() string { return fmt.Sprintf("%02d-%02d", p.phase, p.number) }

func (p plan) task() string { return p.id() + ": Build " + p.id() }

// box is the key of its box in a work.
func (p plan) box() string { return "Box " + p.id() }

func (p plan) path(kind string) string {
	return fmt.Sprintf(".planning/phases/%02d-part/%s-%s.md", p.phase, p.id(), kind)
}

func (w *world) writeProject() {
	roadmap := []string{"# Roadmap"}
	for _, p := range (files{}).open() {
		if p.number == 1 {
			roadmap = append(roadmap, fmt.Sprintf("\n### Phase %d: Part %[1]d\n", p.phase))
		}
		roadmap = append(roadmap, "- [ ] "+p.task())
		if w.layout != checklist {
			w.Write(p.path("PLAN"), "# Plan "+p.id()+"\n")
		}
	}
	w.Write(roadmapPath, strings.Join(roadmap, "\n")+"\n")
	w.Write(statePath, stateText)
}

// files are the contents of a commit, the index or the working tree, by path.
type files map[string]string

// open returns the plans that are not complete, in order.
func (f files) open() []plan {
	var open []plan
	for i := range phases * plansInPhase {
		if p := (plan{i/plansInPhase + 1, i%plansInPhase + 1}); f[p.path("SUMMARY")] == "" && !strings.Contains(f[roadmapPath], "[x] "+p.id()) {
			open = append(open, p)
		}
	}
	return open
}

func (f files) openIn(phase int) []plan {
	return slices.DeleteFunc(f.open(), func(p plan) bool { return p.phase != phase })
}

// work is what belongs to the user: each file, each box of the roadmap, each
// note of STATE.md, and the rest of its prose.
type work map[string]string

func (f files) work() work {
	w := work(maps.Clone(f))
	for _, ours := range []string{archivePath, otherStream + "STATE.md", otherStream + "iteration-history.md"} {
		delete(w, ours)
	}
	for _, box := range boxPattern.FindAllStringSubmatch(f[roadmapPath], -1) {
		w["Box "+box[2]] += box[1]
	}
	w[roadmapPath] = boxPattern.ReplaceAllString(f[roadmapPath], "$2")
	for _, note := range notePattern.FindAllStringSubmatch(f[statePath], -1) {
		w[note[1]] += note[2]
	}
	w[statePath] = strings.Join(strings.Fields(ownedPattern.ReplaceAllString(f[statePath], "")), " ")
	return w
}

// with applies a change from one version to another. It wins any conflict.
func (w work) with(from, to work) work {
	result := maps.Clone(w)
	for key := range from {
		if to[key] == "" {
			delete(result, key)
		}
	}
	for key, value := range to {
		if from[key] != value {
			result[key] = value
		}
	}
	return result
}

// An iteration is what a row is known by.
type iteration struct {
	time          int64
	outcome, task string
}

func (i iteration) taskID() string {
	id, _, _ := strings.Cut(i.task, ": ")
	return id
}

type row struct {
	iteration
	number int
}

func (r row) String() string { return fmt.Sprint("#", r.number, " ", r.iteration) }

func (i iteration) String() string {
	return fmt.Sprint(time.Unix(i.time, 0).UTC().Format(time.TimeOnly), " ", i.outcome, " ", i.task)
}

func rowsIn(text string) []row {
	var rows []row
	for _, cells := range rowPattern.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(cells[1])
		at, _ := time.Parse(time.DateTime, cells[2])
		rows = append(rows, row{iteration{at.Unix(), cells[3], cells[4]}, number})
	}
	return rows
}

func (f files) table() []row { return rowsIn(f[statePath]) }

func (f files) rows() []row { return append(f.table(), rowsIn(f[archivePath])...) }
