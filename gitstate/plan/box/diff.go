package box

// A Diff is what became of the boxes of a list, each by its index.
type Diff struct {
	// Earlier is as Match gives it, with likely pairs too.
	Earlier []int
	// Completed and Added are in the later version. A box that comes ticked is in
	// both, unless it is the twin of one that is still open.
	Completed, Added []int
	// Reopened and Removed are in the earlier version. A box that stops counting
	// is removed, and one that starts to is added.
	Reopened, Removed []int
}

// Compare finds the difference between two versions of a list.
func Compare(was, is *List) Diff {
	m := newMatcher(was, is)
	m.pairAll(true)
	d := Diff{Earlier: m.earlier}
	stillOpen := m.stillOpen()
	for i, j := range m.earlier {
		if is.Counts(i) && (j == None || !was.Counts(j)) {
			d.Added = append(d.Added, i)
		}
		if is.IsDone(i) && (j == None && !stillOpen[is.likenessOf(i, sameHeadings)] || j != None && !was.IsDone(j)) {
			d.Completed = append(d.Completed, i)
		}
	}
	for j, i := range m.later {
		if was.IsDone(j) && i != None && !is.IsDone(i) {
			d.Reopened = append(d.Reopened, j)
		}
		if was.Counts(j) && (i == None || !is.Counts(i)) {
			d.Removed = append(d.Removed, j)
		}
	}
	return d
}

// stillOpen returns the boxes that are open in both versions.
func (m *matcher) stillOpen() map[likeness]bool {
	open := map[likeness]bool{}
	if m.was.Layout == m.is.Layout {
		return open // no box is new, so nobody asks
	}
	for i, j := range m.earlier {
		if j != None && m.is.IsOpen(i) && m.was.IsOpen(j) {
			open[m.is.likenessOf(i, sameHeadings)] = true
		}
	}
	return open
}
