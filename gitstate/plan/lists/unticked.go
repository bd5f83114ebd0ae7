package lists

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// nameDate matches the date with which superpowers and ralphex start a plan's name.
var nameDate = lazyregexp.New(`^(20\d\d)-?([01]\d)-?([0-3]\d)\D`)

// dateOf returns the date in a file's name as YYYYMMDD, or "".
func dateOf(file string) string {
	if match := nameDate().FindStringSubmatch(path.Base(file)); match != nil {
		return strings.Join(match[1:], "")
	}
	return ""
}

// isDesign reports whether a file is the design that superpowers keeps beside a plan.
func (l *list) isDesign() bool {
	return dateOf(l.file.Path) != "" && strings.HasSuffix(l.file.Path, "-design.md") && l.Doubt.Message == ""
}

// whyLikelyDone returns why a plan with no tick may have been carried out already, or "". People
// seldom tick plans that are made of headings, so once a newer plan exists the old one is
// likely done.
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

// findLastDated returns the plan of task headings whose name has the latest date, or "". It looks
// at archived plans too, since ralphex archives each plan that it finishes.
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

// findLastAdded returns the plans of task headings that were added to git last. There are several
// if one commit added them together.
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

// hasOtherTasks reports whether a file was written over with another plan: fewer than half of its
// titles were there before.
func (c listPair) hasOtherTasks() bool { return listWithMost(c.is.boxes(), listsByTitle(c.was)) == nil }
