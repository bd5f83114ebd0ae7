package commits

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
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

// written returns those that it adds to either file, as a rotation does too.
func (c *commit) written() (written tally) {
	for _, path := range []string{statePath, archivePath} {
		written = union(written, tallyOf(rowsIn(c.files[path])).without(tallyOf(rowsIn(c.parent().files[path]))))
	}
	return written
}

// A model is what the history of a commit has to be.
type model struct {
	// must and may differ where git decides what is carried over: a commit
	// dropped from a rebase, say, has its row in the archive that a later one wrote.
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
	// trailersPattern matches an outcome, or the date of a squashed commit.
	trailersPattern = regexp.MustCompile(`(?m)^ *Date: +(.*)|^( *)GSD-Outcome: (\w+)\n *GSD-Task: (.*)`)
	boundaryPattern = regexp.MustCompile(`(?mi)^GSD-Phase-Complete: `)
)

func (c *commit) completed() []plan {
	open := c.files.open()
	return slices.DeleteFunc(c.parent().files.open(), func(p plan) bool { return slices.Contains(open, p) })
}

// declared returns the iterations that a commit's trailers stand for. Those
// that git indents in the message of a squash have their own commit's date.
func (c *commit) declared() tally {
	declared := tally{}
	var squashed time.Time
	for _, match := range trailersPattern.FindAllStringSubmatch(c.message, -1) {
		date, indent, outcome, task := match[1], match[2], match[3], match[4]
		switch {
		case date != "":
			squashed, _ = time.Parse("Mon Jan 2 15:04:05 2006 -0700", date)
		case strings.HasPrefix(task, otherStreamID):
		case indent != "":
			declared[iteration{squashed.Unix(), outcome, task}]++
		default:
			declared[iteration{c.time, outcome, task}]++
		}
	}
	return declared
}

// retractable returns the iterations that go when an amend replaces its message.
// Those of squashed commits happened all the same.
func (c *commit) retractable() tally {
	if strings.HasPrefix(c.message, "Squashed commit") || strings.HasPrefix(c.message, "pull request") {
		return nil
	}
	return c.declared()
}

func (c *commit) events() tally {
	events := c.declared()
	for _, p := range c.completed() {
		if !strings.Contains(c.message, "GSD-Task: "+p.task()) {
			events[iteration{c.time, "SUCCESS", p.task()}] = 1
		}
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
	for event, listed := range c.events() {
		// The message of a squash cannot tell a picked copy from a second attempt.
		if listed > 1 {
			m.may = union(m.may, tally{event: listed})
		}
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
