package modeltest

import (
	"maps"
	"regexp"
	"slices"
)

// A tally counts iterations. Two that are alike within a second count twice.
type tally map[iteration]int

func tallyOf(rows []row) tally {
	t := tally{}
	for _, r := range rows {
		t[r.iteration]++
	}
	return t
}

func union(tallies ...tally) tally {
	all := tally{}
	for _, t := range tallies {
		for i, count := range t {
			all[i] = max(all[i], count)
		}
	}
	return all
}

func (t tally) without(other tally) tally {
	rest := union(t)
	maps.DeleteFunc(rest, func(i iteration, count int) bool { return count <= other[i] })
	return rest
}

// stored returns the iterations that a commit's own files hold.
// Until it is folded they may show one twice, in the table and the archive.
func (c *commit) stored() tally {
	stored := tallyOf(c.files.rows())
	for i, count := range stored {
		stored[i] = min(count, max(1, c.must[i]))
	}
	return stored
}

// gained returns those that its parent's files lack.
func (c *commit) gained() tally { return c.stored().without(tallyOf(c.parent().files.rows())) }

// A model is what the history of a commit has to be.
type model struct {
	// must and may differ where git decides what is carried over: a commit
	// dropped from a rebase, say, may have left its row in a later one's files.
	must, may tally
	echoes    []echo
	// folded is set once its own files have been found true.
	folded bool
	// numbered are the rows of the last commit on the first-parent line whose
	// files were true.
	numbered []row
}

// An echo is an event for whose outcome and task id a merge or a squash may
// bring a row, which then stands for it.
type echo struct {
	iteration
	originals tally
	// before are the rows that were there anyway.
	before tally
}

// An effect is what an operation should have done.
type effect struct {
	// head, index and working are the user's work there. Nil means that the
	// model has no opinion of head, and that the other two are the same as it.
	head, index, working work
	// parents and subject are those of HEAD, if given.
	parents []*commit
	subject string
	// held is set where the design leaves the files to the next commit.
	held bool

	// carried are rows that the new commits bring from the files of others,
	// and kept is set if HEAD must have them all. Allowed are any more that
	// they may have.
	carried, allowed tally
	kept             bool
	// recorded are rows that the new commit must have, twins too.
	recorded tally
}

var (
	outcomePattern  = regexp.MustCompile(`(?mi)^GSD-Outcome: (\w+)$`)
	taskPattern     = regexp.MustCompile(`(?mi)^GSD-Task: (.*)$`)
	boundaryPattern = regexp.MustCompile(`(?mi)^GSD-Phase-Complete: `)
)

func (c *commit) completed() []plan {
	open := c.files.open()
	return slices.DeleteFunc(c.parent().files.open(), func(p plan) bool { return slices.Contains(open, p) })
}

// declared returns the iteration that a commit's trailers stand for, if any.
func (c *commit) declared() tally {
	outcomes, tasks := outcomePattern.FindAllStringSubmatch(c.message, -1), taskPattern.FindAllStringSubmatch(c.message, -1)
	if len(outcomes) == 0 {
		return tally{}
	}
	return tally{{c.time, outcomes[len(outcomes)-1][1], tasks[len(tasks)-1][1]}: 1}
}

func (c *commit) events() tally {
	events := c.declared()
	for _, p := range c.completed() {
		events[iteration{c.time, "SUCCESS", p.task()}] = 1
	}
	return events
}

// learn works out the model of a commit, and of those new before it.
func (w *world) learn(c *commit, e effect) {
	if c.model != nil {
		return
	}
	m := &model{must: e.recorded, may: union(e.carried, e.allowed)}
	for _, parent := range c.parents {
		w.learn(parent, e)
		m.must, m.may = union(m.must, parent.must, parent.stored()), union(m.may, parent.may)
		m.echoes = append(m.echoes, parent.echoes...)
	}
	first := c.parent()
	brought := union(e.carried, e.allowed, m.must).without(union(first.must, first.stored()))
	for event := range c.events() {
		originals := maps.Clone(brought)
		maps.DeleteFunc(originals, func(i iteration, _ int) bool { return i.outcome != event.outcome || i.taskID() != event.taskID() })
		if len(originals) == 0 || originals[event] > 0 {
			m.must = union(m.must, tally{event: 1})
		} else {
			m.echoes = append(m.echoes, echo{event, originals, first.must})
		}
	}
	m.may, m.numbered = union(m.may, m.must), first.numbered
	c.model = m
}

// settle notes that a commit's files have been found true.
func (c *commit) settle() {
	c.folded, c.numbered, c.echoes = true, c.files.rows(), nil
	c.must = tallyOf(c.numbered)
	c.may = union(c.may, c.must)
}
