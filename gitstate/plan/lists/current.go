package lists

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// leftBehindAfter is how long ticks may go on in other lists before a list that has not moved is
// left behind.
const leftBehindAfter = 7 * 24 * time.Hour

// An order has the open lists in the order in which they should be worked on.
type order struct {
	lists []*list
	// why says why the first list is first. isPointedAt is set if a tool's setting or the branch's name
	// chose that list.
	why         string
	isPointedAt bool
	// leftBehind has the reason for each list that work has moved on from. These lists come last in
	// lists.
	leftBehind map[*list]string
}

// orderOf puts first the list that a tool's setting or the branch names, then the list of the
// latest work, then the list that STATE.md names, and then the others by their last move.
func (p *project) orderOf(open []*list, from plan.Hints) order {
	o := order{lists: slices.Clone(open), why: "moved last", leftBehind: map[*list]string{}}
	anchor, stated := named(open, from.Anchor), named(open, from.Stated)
	// Most commits stop here, without the search through git's history below.
	if anchor != nil && !from.Whole && !anchor.firstStep().NeedsPerson && anchor.whyLikelyDone() == "" {
		o.putFirst(anchor)
		return o
	}

	past, err := p.movesOf(open)
	p.failed(err)
	slices.SortStableFunc(o.lists, func(a, b *list) int { return past.rankOf(a) - past.rankOf(b) })
	for _, l := range open {
		switch move, known := past.Lists[l.identity()]; {
		case l.whyLikelyDone() != "":
			o.leftBehind[l] = l.whyLikelyDone()
		case l == anchor:
		case known && move.BeforeTick && past.LastTick.Sub(move.Time) > leftBehindAfter:
			o.leftBehind[l] = fmt.Sprintf("it last moved on %s, while ticks went on elsewhere until %s", move.Time.Format(time.DateOnly), past.LastTick.Format(time.DateOnly))
		case !known && past.isShallow && from.StatedOver:
			// STATE.md names a list that is left behind only if all the open lists are.
			o.leftBehind[l] = "STATE.md says that work has left it"
		}
	}
	if o.leftBehind[stated] == "" || past.isShallow {
		o.putFirst(stated)
	}
	o.putFirst(anchor)
	if pointed, by := p.pointedAt(o.lists, from.Checkout); pointed != nil {
		o.putFirst(pointed)
		o.why, o.isPointedAt = "is the one that "+by+" names", true
		delete(o.leftBehind, pointed)
	}
	moveToEnd(o.lists, func(l *list) bool { return o.leftBehind[l] != "" })
	return o
}

func (o *order) putFirst(l *list) {
	if i := slices.Index(o.lists, l); i >= 0 {
		o.lists = slices.Insert(slices.Delete(o.lists, i, i+1), 0, l)
	}
}

// pointedAt returns the open list that a tool's setting or the branch's name chooses, and which of
// those chose it. It returns nil if there is none.
func (p *project) pointedAt(open []*list, checkout *plan.Checkout) (pointed *list, by string) {
	if checkout == nil {
		return nil, ""
	}
	for _, tool := range p.tools {
		dir, by := p.pointerOf(tool, checkout)
		if i := slices.IndexFunc(open, func(l *list) bool { return isWithin(l.file.Path, dir) }); i >= 0 {
			return open[i], by
		}
	}
	// A tracker keeps its note of the current list even after people stop using the tracker. So the
	// note counts only if a list of that tracker would come first anyway.
	for _, l := range open {
		if l.tracked == nil || l.tracked.PointedAt == nil || l.file != open[0].file {
			continue
		}
		if by := l.tracked.PointedAt(checkout); by != "" {
			return l, by
		}
	}
	for _, l := range open {
		if _, below := p.toolOf(l.file.Path); below != "" && strings.EqualFold(path.Base(checkout.Branch), strings.Split(below, "/")[0]) {
			return l, "the branch"
		}
	}
	return nil, ""
}

// pointerOf returns the folder that a tool takes as current in a checkout, or "", and the setting
// that says so.
func (p *project) pointerOf(tool *Tool, checkout *plan.Checkout) (dir, by string) {
	if tool.Pointer == nil || checkout == nil {
		return "", ""
	}
	var dirs []string
	for _, l := range p.lists {
		if l.tool() == tool {
			dirs = append(dirs, strings.TrimPrefix(path.Dir(l.file.Path), tool.Dir+"/"))
		}
	}
	inside := *checkout
	inside.Files = tool.files(checkout.Files)
	inside.Top = filepath.Join(checkout.Top, tool.Dir)
	if dir, by = tool.Pointer(&inside, dirs); dir == "" {
		return "", ""
	}
	return path.Join(tool.Dir, dir), by
}

func isWithin(file, dir string) bool { return dir != "" && strings.HasPrefix(file, dir+"/") }
