package history

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A rowKey is the parts of a row that a comparison looks at. Keys are not unique, since two
// attempts at a task can fail alike within one second.
type rowKey struct {
	number  int
	time    int64
	outcome Outcome
	task    string
}

// plainTask returns the task without what formatters change: they add backslashes, and write
// *emphasis* as _emphasis_.
func (r Row) plainTask() string {
	return strings.ReplaceAll(strings.ReplaceAll(r.Task, `\`, ""), "*", "_")
}

// key returns the time, outcome and task. Two rows are the same if these are equal.
func (r Row) key() rowKey { return rowKey{0, r.Time.Unix(), r.Outcome, r.plainTask()} }

// keyWithNumber compares rows by number, time, outcome and task.
func (r Row) keyWithNumber() rowKey { return rowKey{r.N, r.Time.Unix(), r.Outcome, r.plainTask()} }

// keyWithoutTitle compares rows by time, outcome and task id. A rebase can change a task's title.
func (r Row) keyWithoutTitle() rowKey {
	return rowKey{0, r.Time.Unix(), r.Outcome, plan.TaskKey(r.TaskID())}
}

// keyWithoutTimeOrTitle compares rows by outcome and task id. A merge or a squash changes the time.
func (r Row) keyWithoutTimeOrTitle() rowKey { return rowKey{0, 0, r.Outcome, plan.TaskKey(r.TaskID())} }

// keyWithoutTime compares rows by outcome and the task's whole text.
func (r Row) keyWithoutTime() rowKey { return rowKey{0, 0, r.Outcome, r.plainTask()} }

// keyWithoutTask returns a key that is equal for rows with the same time and outcome. It serves for a row whose
// task is just its commit's subject, which changes if the commit is reworded.
func (r Row) keyWithoutTask() rowKey { return rowKey{0, r.Time.Unix(), r.Outcome, ""} }

// mayBeRedated reports whether a squash in a rebase may have changed a row's time: the row comes from a rebased
// commit, and is in no file yet.
func (r Row) mayBeRedated() bool { return r.N == 0 && r.replayed }

// A pairing matches rows of the slice left to rows of the slice right, one to one.
type pairing struct {
	left, right []Row
	// partner[i] is the index in right of the row matched to left[i], or -1.
	partner []int
	// taken[j] is set if right[j] is matched already, or must not be matched.
	taken []bool
}

func newPairing(left, right []Row) *pairing {
	return &pairing{left, right, slices.Repeat([]int{-1}, len(left)), make([]bool, len(right))}
}

// pairSame matches rows with equal time, outcome and task, and prefers rows whose numbers are equal too.
func pairSame(left, right []Row) *pairing {
	return newPairing(left, right).by(Row.keyWithNumber).by(Row.key)
}

// by matches the still unmatched rows for which like returns equal keys.
func (p *pairing) by(like func(Row) rowKey) *pairing {
	return p.byAmong(like, func(int) bool { return true })
}

// byAmong matches the still unmatched rows for which like returns equal keys, but skips left[i] unless
// eligible(i).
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

// unpaired returns the rows of p.left that are matched to no row of p.right.
func (p *pairing) unpaired() []Row {
	var rows []Row
	for i, row := range p.left {
		if p.partner[i] < 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// without returns rows minus others. A row that is twice in rows and once in others is returned once.
func without(rows, others []Row) []Row {
	return pairSame(rows, others).unpaired()
}

// Distinct returns the rows without any that is the same as an earlier one.
func Distinct(rows []Row) []Row {
	seen := map[rowKey]bool{}
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		repeated := seen[row.key()]
		seen[row.key()] = true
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
		counts[row.key()]++
	}
	return counts
}
