package lists

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// moves says when each of some lists last moved, that is, had a box ticked, reopened or added. The
// cache keeps it as JSON.
type moves struct {
	// LastTick is the author date of the newest tick in any list, if there is one.
	LastTick time.Time
	// Lists has each list's last move, under the key that list.identity returns.
	Lists map[string]move
	// waiting has the keys of the lists whose last move the search has yet to find.
	waiting map[string]bool
	// isShallow is set if the search ended at the edge of a shallow clone.
	isShallow bool
}

type move struct {
	Time time.Time
	// Rank is 0 for the list with the most recent progress, 1 for the next, and so on.
	Rank int
	// BeforeTick is set if a later commit ticks a box in any list. Author dates cannot show that, since they may
	// be out of order.
	BeforeTick bool
}

// rankOf returns a sort key that puts the list with the most recent progress first. Lists with no known progress
// come last, partly done before untouched.
func (m moves) rankOf(l *list) int {
	if move, known := m.Lists[l.identity()]; known {
		return move.Rank
	}
	return math.MaxInt32 - min(l.Done, 1)
}

// movesOf searches back through the commits for the last progress in each open list. It caches the result under
// the newest commit's id, so that a later search can stop at that commit.
func (p *project) movesOf(open []*list) (moves, error) {
	m := moves{Lists: map[string]move{}, waiting: map[string]bool{}}
	if p.source.Past == nil || !p.mayHaveMovedOn() {
		return m, nil
	}
	for _, l := range open {
		m.waiting[l.identity()] = true
	}
	globs := append(p.places.all(), p.trackerFiles()...)
	var newestKey string
	for revision, err := range p.source.Past(globs) {
		if err != nil {
			return m, err
		}
		if revision.Shallow {
			m.isShallow = true
			return m, nil
		}
		key := fmt.Sprintf("%smoves%x", revision.ID, crc32.ChecksumIEEE(fmt.Append(nil, globs)))
		if m.takeCached(p.cache, key) {
			break
		}
		newestKey = cmp.Or(newestKey, key)
		if err := m.takeRevision(p, revision); err != nil {
			return m, err
		}
		if len(m.waiting) == 0 {
			break
		}
	}
	if len(m.waiting) > 0 {
		return m, nil
	}
	if saved, err := json.Marshal(m); err == nil { // fails only for an author date past the year 9999
		p.cache.Put(newestKey, string(saved))
	}
	return m, nil
}

// mayHaveMovedOn reports whether people can have stopped working on one list and turned to another. That takes
// several lists, or an archived one.
func (p *project) mayHaveMovedOn() bool { return len(p.lists) > 1 || p.hasArchive() }

// add records when a list last made progress, unless the search has already found a later time.
func (m *moves) add(identity string, at time.Time, beforeTick bool) {
	if m.waiting[identity] {
		m.Lists[identity] = move{at, len(m.Lists), beforeTick}
		delete(m.waiting, identity)
	}
}

// takeRevision records which lists made progress in one commit.
func (m *moves) takeRevision(p *project, revision plan.Revision) error {
	ticked := !m.LastTick.IsZero()
	files, err := slices.Concat(p.places.live, p.trackerFiles()).Diff(revision.Before.Root, revision.After.Root)
	if err != nil {
		return err
	}
	isWaiting := func(pair plan.FilePair) bool { return len(p.waitingIn(pair.Path(), m.waiting)) > 0 }
	if ticked && !slices.ContainsFunc(files, isWaiting) {
		return nil
	}
	d, err := p.diff(revision.Versions)
	if err != nil {
		return err
	}
	for _, l := range d.moved {
		m.add(l.identity(), revision.Time, ticked)
	}
	// Adding a list's file counts as progress in the list, even by a rename, so the search need not follow
	// renames.
	for _, file := range addedFiles(files) {
		for _, identity := range p.waitingIn(file, m.waiting) {
			m.add(identity, revision.Time, ticked)
		}
	}
	if !ticked && len(d.Completed) > 0 {
		m.LastTick = revision.Time
	}
	return nil
}

// addedFiles returns the paths of the files that are new.
func addedFiles(pairs []plan.FilePair) []string {
	return seq.Map(seq.Filter(pairs, func(pair plan.FilePair) bool { return pair.Was.Path == "" }), plan.FilePair.Path)
}

// waitingIn returns the lists that are stored in file and whose last progress is still being searched for. Both
// waiting and the result name lists as list.identity does.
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

// takeCached finishes the search with the cached result of an earlier search. It reports false, and changes
// nothing, unless that result covers every list still being searched for.
func (m *moves) takeCached(cache *plan.Cache, key string) bool {
	var encoded string
	if !cache.Get(key, &encoded) {
		return false
	}
	var saved moves
	if err := json.Unmarshal([]byte(encoded), &saved); err != nil {
		return false
	}
	lists := slices.SortedFunc(maps.Keys(m.waiting), func(a, b string) int { return saved.Lists[a].Rank - saved.Lists[b].Rank })
	if slices.ContainsFunc(lists, func(identity string) bool { return saved.Lists[identity].Time.IsZero() }) {
		return false
	}
	ticked := !m.LastTick.IsZero()
	for _, identity := range lists {
		m.add(identity, saved.Lists[identity].Time, ticked || saved.Lists[identity].BeforeTick)
	}
	if !ticked {
		m.LastTick = saved.LastTick
	}
	return true
}

// lastMove returns the diff of the last commit that ticked or added a box. If SUCCESS trailers have completed
// boxes that are still open in their files, it returns those instead. Without git, every open list counts as just
// worked on.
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
		revision.Adopting = true // the ticks that a new list arrives with are not recent work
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
