package lists

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// patience is how long ticks may go on elsewhere before a list is left behind.
const patience = 7 * 24 * time.Hour

// An order is the open lists as they should be taken up.
type order struct {
	lists []*list
	// why gives the reason for the first list. isPointedAt is set if a tool's own setting,
	// or the branch's name, chose it.
	why         string
	isPointedAt bool
	// leftBehind has the reason for each list that work has moved on from. Those come
	// last.
	leftBehind map[*list]string
}

// orderOf puts first the list that a pointer names, then that of the latest work,
// then the one that STATE.md names, and then the others by their last move.
func (p *project) orderOf(open []*list, from plan.Hints) order {
	o := order{lists: slices.Clone(open), why: "moved last", leftBehind: map[*list]string{}}
	named := func(n plan.Number) *list {
		i := slices.IndexFunc(open, func(l *list) bool { return l.name == n })
		if i < 0 {
			return nil
		}
		return open[i]
	}
	anchor, stated := named(from.Anchor), named(from.Stated)
	// Most commits stop here, without the search through git's history below.
	if anchor != nil && !from.Whole && !anchor.firstStep().NeedsPerson && anchor.whyOld() == "" {
		o.putFirst(anchor)
		return o
	}

	past := p.movesOf(open)
	slices.SortStableFunc(o.lists, func(a, b *list) int { return past.rankOf(a) - past.rankOf(b) })
	for _, l := range open {
		switch move, known := past.Lists[l.identity()]; {
		case l.whyOld() != "":
			o.leftBehind[l] = l.whyOld()
		case l == anchor:
		case known && move.BeforeTick && past.LastTick.Sub(move.Time) > patience:
			o.leftBehind[l] = fmt.Sprintf("it last moved on %s, while ticks went on elsewhere until %s", move.Time.Format(time.DateOnly), past.LastTick.Format(time.DateOnly))
		case !known && past.cutShort && from.StatedOver:
			o.leftBehind[l] = "STATE.md says that work has left it" // all were, or it would name another
		}
	}
	if o.leftBehind[stated] == "" || past.cutShort {
		o.putFirst(stated)
	}
	o.putFirst(anchor)
	if pointed, by := p.pointedAt(o.lists, from.Checkout); pointed != nil {
		o.putFirst(pointed)
		o.why, o.isPointedAt = "is the one that "+by+" names", true
		delete(o.leftBehind, pointed)
	}
	slices.SortStableFunc(o.lists, func(a, b *list) int { return falseFirst(o.leftBehind[a] != "") - falseFirst(o.leftBehind[b] != "") })
	return o
}

func (o *order) putFirst(l *list) {
	if i := slices.Index(o.lists, l); i >= 0 {
		o.lists = slices.Insert(slices.Delete(o.lists, i, i+1), 0, l)
	}
}

// pointedAt returns the open list that a tool's pointer or the branch names.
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
	// A tracker's note of its current list stays even after people stop using it. So it
	// counts only if a list in that tracker's file comes first anyway.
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

// pointerOf returns the folder that a tool would act on in a checkout, or "".
func (p *project) pointerOf(tool *Tool, checkout *plan.Checkout) (dir, by string) {
	if tool.Pointer == nil || checkout == nil {
		return "", ""
	}
	var dirs []string
	for _, l := range p.lists {
		if own, _ := p.toolOf(l.file.Path); own == tool {
			dirs = append(dirs, path.Dir(l.file.Path))
		}
	}
	return tool.Pointer(checkout, dirs)
}

func isWithin(file, dir string) bool { return dir != "" && strings.HasPrefix(file, dir+"/") }
