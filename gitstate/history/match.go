package history

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A likeness is what two rows must share to count as one. Lists of rows are
// multisets: two attempts at a task can fail alike within one second.
type likeness struct {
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

func (r Row) identity() likeness { return likeness{0, r.Time.Unix(), r.Outcome, r.words()} }

func (r Row) numbered() likeness { return likeness{r.N, r.Time.Unix(), r.Outcome, r.words()} }

// attempt leaves out the task's title, which a rebase can change.
func (r Row) attempt() likeness {
	return likeness{0, r.Time.Unix(), r.Outcome, plan.TaskKey(r.TaskID())}
}

// result leaves out the time too, which a merge or a squash changes.
func (r Row) result() likeness { return likeness{0, 0, r.Outcome, plan.TaskKey(r.TaskID())} }

// wording leaves out only the time.
func (r Row) wording() likeness { return likeness{0, 0, r.Outcome, r.words()} }

// moment leaves out the task, which a new subject can change.
func (r Row) moment() likeness { return likeness{0, r.Time.Unix(), r.Outcome, ""} }

// mayBeRedated reports whether a row is in no file yet, and comes from a commit
// that may have swallowed the one that earned it.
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

// by pairs the single rows that are alike.
func (p *pairing) by(like func(Row) likeness) *pairing {
	return p.byAmong(like, func(int) bool { return true })
}

// byAmong is by for some rows of left.
func (p *pairing) byAmong(like func(Row) likeness, eligible func(i int) bool) *pairing {
	var spare map[likeness][]int
	for i, row := range p.left {
		if p.partner[i] >= 0 || !eligible(i) {
			continue
		}
		if spare == nil {
			spare = map[likeness][]int{}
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
	seen := map[likeness]bool{}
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

func countAlike(rows []Row) map[likeness]int {
	counts := make(map[likeness]int, len(rows))
	for _, row := range rows {
		counts[row.identity()]++
	}
	return counts
}
