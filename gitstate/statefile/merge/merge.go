// Package merge settles what git's merge by lines cannot: changes to a markdown
// file that lie side by side, such as two new items at the end of one list.
//
// It writes no conflict markers. It returns the three versions with every change
// that it could settle made in all of them, and git merges what still differs.
package merge

import (
	"slices"

	"github.com/gsd-state/gsd-state/markdown"
)

// Notes prepares three versions of a file such as STATE.md for git's merge, by making each side's changes in all
// three where they do not clash. If both sides added text in one place, all of it is kept, ours first.
func Notes(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	return align(base, ours, theirs, rules{keepsBoth: true})
}

type rules struct {
	// keepsBoth says to keep both texts if the two sides added different text in one place. Otherwise that is a
	// conflict.
	keepsBoth bool
	// settle, if set, tries to merge a paragraph, item or row that both sides rewrote.
	settle func(base, ours, theirs block) (text string, ok bool)
}

// A merger rewrites the base, ours and theirs so that they differ only where the two sides really conflict.
type merger struct {
	rules
	base         []block
	ours, theirs side
	aligned      [3][]block
}

func align(base, ours, theirs []byte, rules rules) (alignedBase, alignedOurs, alignedTheirs []byte) {
	doc := markdown.Parse(ours)
	ourBlocks, end := split(doc)
	baseBlocks, _ := split(markdown.Parse(base))
	theirBlocks, _ := split(markdown.Parse(theirs))
	if len(baseBlocks) == 0 {
		return base, ours, theirs // with no common ancestor there is nothing to align
	}
	m := merger{rules: rules, base: baseBlocks, ours: compare(baseBlocks, ourBlocks), theirs: compare(baseBlocks, theirBlocks)}
	orphaned := m.orphaned()
	for i := range m.base {
		m.mergeAdded(i, orphaned[i])
		m.mergeBlock(i, orphaned[i])
	}
	m.mergeAdded(len(m.base), orphaned[len(m.base)])

	// All three versions get the line endings of our side, in case one side's tools have changed
	// the endings.
	var texts [3][]byte
	for i, blocks := range m.aligned {
		edit := doc.Edit()
		edit.Replace(0, len(doc.Lines), append(join(blocks), end...)...)
		texts[i] = edit.Bytes()
	}
	return texts[0], texts[1], texts[2]
}

// agree appends the same blocks to the base, ours and theirs, so that git sees no conflict there.
func (m *merger) agree(blocks ...block) { m.dispute(blocks, blocks, blocks) }

// dispute puts different blocks into the three versions, for git to report as a conflict.
func (m *merger) dispute(base, ours, theirs []block) {
	for i, blocks := range [][]block{base, ours, theirs} {
		m.aligned[i] = append(m.aligned[i], blocks...)
	}
}

// orphaned marks the blocks where one side removed a heading, a table or an item while the other
// side added something under it. Those blocks are left to conflict, since the addition would
// otherwise end up under the wrong heading, table or item.
func (m *merger) orphaned() []bool {
	marked := make([]bool, len(m.base)+1)
	for _, sides := range [][2]side{{m.ours, m.theirs}, {m.theirs, m.ours}} {
		adder, remover := sides[0], sides[1]
		for at, added := range adder.added {
			if len(added) == 0 {
				continue
			}
			holder := m.holder(at, added[0])
			if holder >= 0 && remover.became[holder] == nil && adder.became[holder] != nil {
				for i := holder; i <= at; i++ {
					marked[i] = true
				}
			}
		}
	}
	return marked
}

// holder returns the index in m.base of the heading, table header or list item that added would be nested in, if
// inserted before index at. It returns -1 if there is none.
func (m *merger) holder(at int, added block) int {
	for i := at - 1; i >= 0; i-- {
		if b := m.base[i]; b.depth < added.depth && (b.kind == heading || b.kind == header && added.kind == row || b.kind == item) {
			return i
		}
	}
	return -1
}

// mergeBlock merges the two sides' changes to block i of the merge base, or leaves them to conflict.
func (m *merger) mergeBlock(i int, orphaned bool) {
	base, ours, theirs := m.base[i], m.ours.became[i], m.theirs.became[i]
	weKept := ours != nil && ours.text == base.text
	theyKept := theirs != nil && theirs.text == base.text
	switch {
	case orphaned:
		m.dispute([]block{base}, listOf(ours), listOf(theirs))
	case weKept && theyKept && slices.Equal(ours.gap, base.gap):
		m.agree(*theirs)
	case theyKept:
		m.agree(listOf(ours)...)
	case weKept:
		m.agree(listOf(theirs)...)
	case ours == nil && theirs == nil:
	case ours == nil || theirs == nil:
		m.dispute([]block{base}, listOf(ours), listOf(theirs))
	case ours.text == theirs.text:
		m.agree(*ours)
	default:
		m.mergeRewritten(base, *ours, *theirs)
	}
}

func (m *merger) mergeRewritten(base, ours, theirs block) {
	if m.settle != nil {
		if text, ok := m.settle(base, ours, theirs); ok {
			ours.text = text
			m.agree(ours)
			return
		}
	}
	base.gap, theirs.gap = ours.gap, ours.gap
	m.dispute([]block{base}, []block{ours}, []block{theirs})
}

func listOf(b *block) []block {
	if b == nil {
		return nil
	}
	return []block{*b}
}

// mergeAdded merges what the sides added before the base's block i.
func (m *merger) mergeAdded(i int, orphaned bool) {
	ours, theirs := m.ours.added[i], m.theirs.added[i]
	both := union(ours, theirs)
	differ := len(both) > max(len(ours), len(theirs))
	// What a side added after a conflicting block is most likely the rest of that block's new
	// wording.
	continuesDispute := i > 0 && m.isDisputed(i-1)
	if orphaned || continuesDispute || differ && (!m.keepsBoth || contradict(ours, theirs)) {
		m.dispute(nil, ours, theirs)
	} else {
		m.agree(both...)
	}
}

func (m *merger) isDisputed(i int) bool {
	ours, theirs, base := m.ours.became[i], m.theirs.became[i], m.base[i]
	return ours != nil && theirs != nil && ours.text != base.text && theirs.text != base.text && ours.text != theirs.text
}

// contradict reports whether both sides give a new field different values.
func contradict(ours, theirs []block) bool {
	return slices.ContainsFunc(ours, func(a block) bool {
		return a.kind == field && slices.ContainsFunc(theirs, func(b block) bool {
			return b.kind == field && a.name == b.name && a.within == b.within && a.text != b.text
		})
	})
}

// union returns what both sides added in one place. A block that both added, such as the header
// of a new table, is there only once.
func union(ours, theirs []block) (both []block) {
	i, j := 0, 0
	for _, common := range commonPairs(ours, theirs, func(b block) string { return b.within + b.text }) {
		both = append(both, interleave(ours[i:common.left], theirs[j:common.right])...)
		both = append(both, ours[common.left])
		i, j = common.left+1, common.right+1
	}
	return append(both, interleave(ours[i:], theirs[j:])...)
}

// interleave joins the blocks that the two sides added in one place, ours first. But if their blocks continue a
// list or a section, they go before any block of ours that would end that list or section.
func interleave(ours, theirs []block) (both []block) {
	for len(ours) > 0 && len(theirs) > 0 {
		next := &ours
		if theirs[0].depth > ours[0].depth {
			next = &theirs
		}
		// Take the next block together with the blocks after it that are nested at least as
		// deeply.
		depth, n := (*next)[0].depth, 1
		for n < len(*next) && (*next)[n].depth >= depth {
			n++
		}
		both = append(both, (*next)[:n]...)
		*next = (*next)[n:]
	}
	return slices.Concat(both, ours, theirs)
}
