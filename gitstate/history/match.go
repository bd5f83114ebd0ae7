package history

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A rowKey is the parts that two rows must share to count as one. A list may have equal
// rows, since two attempts at a task can fail alike within one second.
type rowKey struct {
	number  int
	time    int64
	outcome Outcome
	task    string
}

// words returns the task without what formatters change: they add backslashes,
// and swap the marks of emphasis.
func (r Row) words() string {
	return strings.ReplaceAll(strings.ReplaceAll(r.Task, `\`, ""), "*", "_")
}

func (r Row) identity() rowKey { return rowKey{0, r.Time.Unix(), r.Outcome, r.words()} }

func (r Row) numbered() rowKey { return rowKey{r.N, r.Time.Unix(), r.Outcome, r.words()} }

// attempt compares rows by time, outcome and task id. A rebase can change a task's title.
func (r Row) attempt() rowKey {
	return rowKey{0, r.Time.Unix(), r.Outcome, plan.TaskKey(r.TaskID())}
}

// result compares rows by outcome and task id. A merge or a squash changes the time.
func (r Row) result() rowKey { return rowKey{0, 0, r.Outcome, plan.TaskKey(r.TaskID())} }

// wording compares rows by outcome and the task's whole text.
func (r Row) wording() rowKey { return rowKey{0, 0, r.Outcome, r.words()} }

// moment compares rows by time and outcome. A task that comes from a commit's subject
// changes when that is reworded.
func (r Row) moment() rowKey { return rowKey{0, r.Time.Unix(), r.Outcome, ""} }

// mayBeRedated reports whether a row may have the wrong time: it is in no file yet, and
// comes from a rebased commit into which others may have been squashed.
func (r Row) mayBeRedated() bool { return r.N == 0 && r.replayed }

// A pairing matches the rows of two lists one to one.
type pairing struct {
	left, right []Row
	// partner has the index in right for each row of left, or -1.
	partner []int
	taken   []bool
}

func newPairing(left, right []Row) *pairing {
	p := &pairing{left, right, make([]int, len(left)), make([]bool, len(right))}
	for i := range p.partner {
		p.partner[i] = -1
	}
	return p
}

// by pairs the rows that have no partner yet, and are equal by like.
func (p *pairing) by(like func(Row) rowKey) *pairing {
	return p.byAmong(like, func(int) bool { return true })
}

// byAmong is by for the eligible rows of left alone.
func (p *pairing) byAmong(like func(Row) rowKey, eligible func(i int) bool) *pairing {
	var spare map[rowKey][]int
	for i, row := range p.left {
		if p.partner[i] >= 0 || !eligible(i) {
			continue
		}
		if spare == nil {
			spare = map[rowKey][]int{}
			for j, other := range p.right {
				if !p.taken[j] {
					key := like(other)
					spare[key] = append(spare[key], j)
				}
			}
		}
		if key := like(row); len(spare[key]) > 0 {
			p.partner[i], spare[key] = spare[key][0], spare[key][1:]
			p.taken[p.partner[i]] = true
		}
	}
	return p
}

// reserving keeps some rows of right out of any more pairs.
func (p *pairing) reserving(reserved func(Row) bool) *pairing {
	for j, row := range p.right {
		p.taken[j] = p.taken[j] || reserved(row)
	}
	return p
}

// singles returns the rows of left that have no partner.
func (p *pairing) singles() []Row {
	var rows []Row
	for i, row := range p.left {
		if p.partner[i] < 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// without returns the rows that others lacks.
func without(rows, others []Row) []Row {
	return newPairing(rows, others).by(Row.numbered).by(Row.identity).singles()
}

// Distinct returns the rows without any that is the same as an earlier one.
func Distinct(rows []Row) []Row {
	seen := map[rowKey]bool{}
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		repeated := seen[row.identity()]
		seen[row.identity()] = true
		return repeated
	})
}

func countSame(rows []Row, row Row) (n int) {
	for i := range rows {
		if rows[i].Same(row) {
			n++
		}
	}
	return n
}

func countAlike(rows []Row) map[rowKey]int {
	counts := make(map[rowKey]int, len(rows))
	for _, row := range rows {
		counts[row.identity()]++
	}
	return counts
}
