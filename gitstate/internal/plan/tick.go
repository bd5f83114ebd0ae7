package plan

// Tick returns a roadmap in which the boxes of these plans are ticked.
func Tick(content []byte, ids map[ID]bool) []byte {
	return parseRoadmap(content).withBoxes(content, func(p planLine) bool { return p.ticked || ids[p.id] })
}

// AlignTicks prepares three versions of a roadmap for a merge by lines. All get
// the boxes that the merge should have, so that neighbouring ticks do not conflict.
func AlignTicks(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	versions := [3]*roadmap{parseRoadmap(base), parseRoadmap(ours), parseRoadmap(theirs)}
	var ticked [3]map[ID]bool
	for i, version := range versions {
		ticked[i] = make(map[ID]bool, len(version.lines))
		for _, p := range version.lines {
			ticked[i][p.id] = p.ticked
		}
	}
	merged := func(p planLine) bool {
		was, inBase := ticked[0][p.id]
		mine, inOurs := ticked[1][p.id]
		other, inTheirs := ticked[2][p.id]
		// A line that a side has added or deleted is for git to judge.
		if !inBase || !inOurs || !inTheirs {
			return p.ticked
		}
		if mine == was {
			return other
		}
		return mine
	}
	return versions[0].withBoxes(base, merged), versions[1].withBoxes(ours, merged), versions[2].withBoxes(theirs, merged)
}

// withBoxes returns the roadmap's content with the boxes ticked or cleared.
func (r *roadmap) withBoxes(content []byte, ticked func(planLine) bool) []byte {
	edit := r.doc.Edit()
	for _, p := range r.lines {
		if text := r.doc.Lines[p.line].Text; ticked(p) != p.ticked {
			mark := "x"
			if p.ticked {
				mark = " "
			}
			edit.Replace(p.line, p.line+1, text[:p.box]+mark+text[p.box+1:])
		}
	}
	if !edit.Changed() {
		return content
	}
	return edit.Bytes()
}
