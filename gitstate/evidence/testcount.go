package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/markdown"
)

// A tally is the change in the number of tests that run, are skipped, and are focused as by it.only.
type tally struct{ running, skipped, focused int }

func (t tally) plus(c testCase, by int) tally {
	if c.state&skipped != 0 {
		t.skipped += by
		return t
	}
	t.running += by
	if c.state&focused != 0 {
		t.focused += by
	}
	return t
}

func (t tally) total() int { return t.running + t.skipped }

// A place identifies a test by its file and name.
type place struct{ path, name string }

// A testCounts counts the tests that a task added and removed: in all, by name, by file and by both. Moving a test
// to another file changes no count by name, and renaming it does not change the total.
type testCounts struct {
	whole  tally
	byName map[string]tally
	byFile map[string]tally
	byBoth map[place]tally
	// places are the tests seen so far, each once, in the order of the edits.
	places []place
}

func (c *testCounts) count(path string, cases []testCase, by int) {
	for _, test := range cases {
		at := place{path, test.name}
		if _, isKnown := c.byBoth[at]; !isKnown {
			c.places = append(c.places, at)
		}
		c.whole = c.whole.plus(test, by)
		c.byName[test.name] = c.byName[test.name].plus(test, by)
		c.byFile[path] = c.byFile[path].plus(test, by)
		c.byBoth[at] = c.byBoth[at].plus(test, by)
	}
}

// testFlags returns warnings about the tests that some edits removed, skipped, or focused as by it.only.
func (j *Judge) testFlags(edits []Edit) ([]Flag, error) {
	counts := testCounts{byName: map[string]tally{}, byFile: map[string]tally{}, byBoth: map[place]tally{}}
	for _, e := range edits {
		l := testLanguageOf(e.Path)
		if l == nil {
			continue
		}
		c, err := j.changeOf(e)
		if err != nil {
			return nil, err
		}
		if !c.unread {
			counts.count(e.Path, l.scan(c.before), -1)
			counts.count(e.Path, l.scan(c.after), +1)
		}
	}
	return slices.Concat(counts.removed(), counts.skipped(), counts.focused()), nil
}

func (c *testCounts) removed() []Flag {
	// Do not flag a fall in the number of tests if more of them run, as when real tests replace skipped stubs.
	if c.whole.total() >= 0 || c.whole.running > 0 {
		return nil
	}
	path, names := c.where(func(at place) bool {
		return c.byFile[at.path].total() < 0 && c.byBoth[at].total() < 0 && c.byName[at.name].total() < 0
	})
	if names == nil { // no file's count shows the loss, since another test moved into the file
		path, names = c.where(func(at place) bool { return c.byBoth[at].total() < 0 && c.byName[at.name].total() < 0 })
	}
	return []Flag{{TestsRemoved, fmt.Sprintf("%s fewer; gone: %s", notice.Counted(-c.whole.total(), "test"), firstNames(names)), path}}
}

func (c *testCounts) skipped() []Flag {
	path, names := c.where(func(at place) bool {
		here, anywhere := c.byBoth[at], c.byName[at.name]
		return here.skipped > 0 && anywhere.skipped > 0 && (here.running < 0 || anywhere.running < 0)
	})
	if names == nil && c.whole.running < 0 && c.whole.skipped > 0 && c.whole.total() >= 0 { // tests were renamed as well as skipped, so go by each file's counts
		path, names = c.where(func(at place) bool { return c.byBoth[at].skipped > 0 && c.byFile[at.path].running < 0 })
	}
	if names == nil {
		return nil
	}
	return []Flag{{TestsSkipped, fmt.Sprintf("%s now skipped: %s", notice.Counted(len(names), "test"), firstNames(names)), path}}
}

func (c *testCounts) focused() []Flag {
	if c.whole.focused <= 0 {
		return nil
	}
	path, names := c.where(func(at place) bool { return c.byBoth[at].focused > 0 })
	return []Flag{{TestsSkipped, fmt.Sprintf("%s now focused, so others do not run: %s", notice.Counted(len(names), "test"), firstNames(names)), path}}
}

// where returns the names of the tests for which wanted is true, and the file that has most of them. That file's
// tests come first.
func (c *testCounts) where(wanted func(place) bool) (path string, names []string) {
	var found []place
	inFile := map[string]int{}
	for _, at := range c.places {
		if !wanted(at) {
			continue
		}
		found = append(found, at)
		inFile[at.path]++
		if inFile[at.path] > inFile[path] {
			path = at.path
		}
	}
	slices.SortStableFunc(found, func(a, b place) int { return inFile[b.path] - inFile[a.path] })
	for _, at := range found {
		names = append(names, at.name)
	}
	return path, names
}

// firstNames lists the first few names of tests, for a message.
func firstNames(names []string) string {
	const shown, width = 3, 48
	var listed []string
	for _, name := range names[:min(len(names), shown)] {
		listed = append(listed, markdown.Shorten(markdown.OneLine(name), width))
	}
	if len(names) > shown {
		listed = append(listed, "…")
	}
	return strings.Join(listed, ", ")
}
