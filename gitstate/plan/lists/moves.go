package lists

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// moves say when some lists last moved: had a box ticked, reopened or added.
type moves struct {
	// LastTick is the author date of the newest tick in any list, if there is one.
	LastTick time.Time
	// Lists are by their identity.
	Lists map[string]move
	// cutShort is set if a shallow clone does not go back far enough.
	cutShort bool
}

type move struct {
	Time time.Time
	// Rank counts the lists that have moved since.
	Rank int
	// BeforeTick is set if the last tick is in a later commit, whatever its date.
	BeforeTick bool
}

// rankOf puts a list whose move is unknown last, and of those the begun ones first.
func (m moves) rankOf(l *list) int {
	if move, known := m.Lists[l.identity()]; known {
		return move.Rank
	}
	return math.MaxInt32 - min(l.Done, 1)
}

// movesOf searches back through the commits for the last change of each open list.
func (p *project) movesOf(open []*list) moves {
	m := moves{Lists: map[string]move{}}
	if p.source.Past == nil || !p.mayHaveMovedOn() {
		return m
	}
	waiting := map[string]bool{}
	for _, l := range open {
		waiting[l.identity()] = true
	}
	globs := append(p.places.all(), p.trackerFiles()...)
	isFirst, unsaved := true, ""
	for revision, err := range p.source.Past(globs) {
		if err != nil {
			p.failed(err)
			return m
		}
		if revision.Shallow {
			m.cutShort = true
			return m
		}
		key := fmt.Sprintf("%smoves%x", revision.ID, crc32.ChecksumIEEE(fmt.Append(nil, globs)))
		saved, known := p.cache.Get(key)
		if known {
			m.takeSaved(saved, waiting)
		}
		if isFirst && len(waiting) > 0 {
			unsaved = key
		}
		isFirst = false
		if err := m.takeRevision(p, revision, waiting); err != nil {
			p.failed(err)
			return m
		}
		if len(waiting) == 0 {
			break
		}
	}
	if len(waiting) > 0 {
		return m
	}
	if saved, err := json.Marshal(m); err == nil { // a year past 9999 cannot be saved
		p.cache.Put(unsaved, string(saved))
	}
	return m
}

// mayHaveMovedOn reports whether the project has several lists, or an archived one.
func (p *project) mayHaveMovedOn() bool {
	if len(p.lists) > 1 {
		return true
	}
	hasArchive, err := p.places.archive.Exist(p.source.Root)
	p.failed(err)
	return hasArchive
}

func (m *moves) add(file string, at time.Time, beforeTick bool, waiting map[string]bool) {
	if waiting[file] {
		m.Lists[file] = move{at, len(m.Lists), beforeTick}
		delete(waiting, file)
	}
}

func (m *moves) takeRevision(p *project, revision plan.Revision, waiting map[string]bool) error {
	ticked := !m.LastTick.IsZero()
	added, changed, err := revision.Files(slices.Concat(p.places.live, p.trackerFiles()))
	if err != nil {
		return err
	}
	isWaiting := func(file string) bool { return len(p.waitingIn(file, waiting)) > 0 }
	if len(waiting) == 0 || ticked && !slices.ContainsFunc(changed, isWaiting) {
		return nil
	}
	d, err := p.diff(revision.Versions)
	if err != nil {
		return err
	}
	for _, l := range d.moved {
		m.add(l.identity(), revision.Time, ticked, waiting)
	}
	for _, file := range added { // the search ends at a list's renaming
		for _, identity := range p.waitingIn(file, waiting) {
			m.add(identity, revision.Time, ticked, waiting)
		}
	}
	if !ticked && len(d.Completed) > 0 {
		m.LastTick = revision.Time
	}
	return nil
}

// waitingIn returns the identities of the waiting lists that a file holds.
func (p *project) waitingIn(file string, waiting map[string]bool) (identities []string) {
	if waiting[file] {
		identities = append(identities, file)
	}
	for _, l := range p.tracked {
		if waiting[l.identity()] && l.holds(file) {
			identities = append(identities, l.identity())
		}
	}
	return identities
}

// takeSaved completes the search from the cached result of an earlier one, if that has all
// the lists still waiting.
func (m *moves) takeSaved(encoded string, waiting map[string]bool) {
	var saved moves
	if json.Unmarshal([]byte(encoded), &saved) != nil {
		return
	}
	files := slices.Collect(maps.Keys(waiting))
	if slices.ContainsFunc(files, func(file string) bool { return saved.Lists[file].Time.IsZero() }) {
		return
	}
	slices.SortFunc(files, func(a, b string) int { return saved.Lists[a].Rank - saved.Lists[b].Rank })
	ticked := !m.LastTick.IsZero()
	for _, file := range files {
		m.add(file, saved.Lists[file].Time, ticked || saved.Lists[file].BeforeTick, waiting)
	}
	if !ticked {
		m.LastTick = saved.LastTick
	}
}

// lastMove returns what the last commit that ticked or added a box did. Ticks that are in
// no file yet count as later than any commit. If git does not have the lists, it returns
// all the open ones.
func (p *project) lastMove() (d diff, err error) {
	for _, l := range p.lists {
		if len(l.unwritten) > 0 {
			d.moved = append(d.moved, l)
			d.Completed = append(d.Completed, l.plans(l.boxes(), l.unwritten...)...)
		} else if p.source.Past == nil && l.isOpen() {
			d.moved = append(d.moved, l)
		}
	}
	if len(d.moved) > 0 || p.source.Past == nil {
		return d, nil
	}
	for revision, err := range p.source.Past(p.places.all()) {
		if err != nil {
			return diff{}, err
		}
		revision.Adopting = true // a list that comes finished was no work here
		if d, err = p.diff(revision.Versions); err != nil {
			return diff{}, err
		}
		if len(d.moved) > 0 {
			// A list that has only just been added has had no work yet.
			d.moved = slices.DeleteFunc(d.moved, func(l *list) bool { return slices.Contains(d.adopted, l) })
			return d, nil
		}
	}
	return diff{}, nil
}
