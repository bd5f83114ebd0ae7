package lists

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// leftBehindAfter is how long a list may go without progress, while boxes are ticked in other lists, before it
// counts as abandoned.
const leftBehindAfter = 7 * 24 * time.Hour

// An order has the open lists in the order in which they should be worked on.
type order struct {
	lists []*list
	// why is the reason for the first list's place, in words for the user. isPointedAt is set if a tool's setting
	// or the branch's name chose that list.
	why         string
	isPointedAt bool
	// leftBehind gives, for each list that work has abandoned, the reason to think so. Those lists are sorted
	// last.
	leftBehind map[*list]string
}

// orderOf sorts the open lists: first the list that a tool's setting or the branch names, then the list of the
// latest work, then the list that STATE.md names, and then the rest, most recent progress first.
func (p *project) orderOf(open []*list, from plan.Hints) order {
	o := order{lists: slices.Clone(open), why: "moved last", leftBehind: map[*list]string{}}
	anchor, stated := named(open, from.Anchor), named(open, from.Stated)
	// Usually the list that was worked on last has a task for an agent, and git's history need not be searched.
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
			// A shallow clone cannot show which lists were abandoned. But STATE.md calls its current list
			// abandoned only if every open list is, so take this list for abandoned too.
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

func (o *order) putFirst(first *list) { moveToEnd(o.lists, func(l *list) bool { return l != first }) }

// pointedAt returns the open list that a tool's setting or the branch's name makes current, or nil. by names that
// setting, or is "the branch".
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
	// A tracker's note of its current list, such as Taskmaster's state.json, outlives the tracker's use. So the
	// note may only choose among lists that are in the same file as the first open list.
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

// pointerOf returns the folder that a tool's own setting makes current, such as specs/001-auth, or "". by is that
// setting's name.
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

// nameDate matches a date at the start of a file name, as the tools superpowers and ralphex name their plans.
var nameDate = lazyregexp.New(`^(20\d\d)-?([01]\d)-?([0-3]\d)\D`)

// dateOf returns the date in a file's name as YYYYMMDD, or "".
func dateOf(file string) string {
	if match := nameDate().FindStringSubmatch(path.Base(file)); match != nil {
		return strings.Join(match[1:], "")
	}
	return ""
}

// isDesign reports whether the file is a DATE-NAME-design.md, which the tool superpowers keeps beside a plan and
// which needs no boxes.
func (l *list) isDesign() bool {
	return dateOf(l.file.Path) != "" && strings.HasSuffix(l.file.Path, "-design.md") && l.Doubt.Message == ""
}

// whyLikelyDone returns why a list with no tick was probably carried out anyway, or "". People seldom tick dated
// plan files, or those whose tasks are headings, so a newer plan file suggests that this one is done.
func (l *list) whyLikelyDone() string {
	p, date := l.project, dateOf(l.file.Path)
	if l.Done+l.TickedSteps > 0 || !l.Headed && (date == "" || !p.isNamedOnly(l.file.Path)) {
		return ""
	}
	newer := p.lastDated()
	if date == "" || dateOf(newer) <= date {
		added := p.lastAdded()
		i := slices.IndexFunc(added, func(file string) bool { return cmp.Or(dateOf(file), date) >= date })
		if i < 0 || slices.Contains(added, l.file.Path) {
			return ""
		}
		newer = added[i]
	}
	return fmt.Sprintf("it has no tick and is older than %s, so it may have been carried out", plan.TidyTitle(path.Base(newer)))
}

// findLastDated returns the file with the latest date in its name, among the lists whose tasks are headings, or
// "". Archived lists count too, since the tool ralphex archives each list that it finishes.
func (p *project) findLastDated() string {
	files := slices.DeleteFunc(p.find(p.places.named, nil), func(file plan.File) bool { return dateOf(file.Path) == "" })
	slices.SortStableFunc(files, func(a, b plan.File) int { return cmp.Compare(dateOf(b.Path), dateOf(a.Path)) })
	for _, file := range files {
		l, err := p.listAt(file)
		if err != nil {
			p.failed(err)
		} else if l.Headed {
			return file.Path
		}
	}
	return ""
}

// findLastAdded returns the file that was added to git last, among the lists whose tasks are headings. There are
// several if one commit added them together.
func (p *project) findLastAdded() (added []string) {
	// today maps the path that a plan had in an older commit to its present path.
	today := map[string]string{}
	for _, file := range p.find(p.places.named, nil) {
		today[file.Path] = file.Path
	}
	if p.source.Past == nil || len(today) < 2 {
		return nil
	}
	for revision, err := range p.source.Past(p.places.named) {
		if err != nil {
			p.failed(err)
			return nil
		}
		changes, err := p.changes(revision.Versions)
		if err != nil {
			p.failed(err)
			return nil
		}
		for _, c := range pairRenamed(changes) {
			switch {
			case c.is == nil || !c.is.Headed || today[c.is.file.Path] == "":
			case c.was == nil || c.hasOtherTasks():
				added = append(added, today[c.is.file.Path])
			default:
				today[c.was.file.Path] = today[c.is.file.Path]
			}
		}
		if len(added) > 0 {
			break
		}
	}
	return added
}

// hasOtherTasks reports whether the file was overwritten with a different list: fewer than half of its titles were
// there before.
func (c listPair) hasOtherTasks() bool { return listWithMost(c.is.boxes(), listsByTitle(c.was)) == nil }
