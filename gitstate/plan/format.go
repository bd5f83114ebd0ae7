package plan

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"time"
)

// A Format is one way to keep plans in files. Package plantest checks what is
// expected of one. It may remember what it has read, so it is not safe for
// concurrent use.
type Format interface {
	// Fit says how clearly the source keeps its plans this way, and names a file
	// that shows it, if one does. It is asked at each commit, so it should read little.
	Fit(Source) (fit Fit, sign string, err error)
	// Read returns the plans. A fault of a file is a Doubt, and no error.
	Read(Source) (*Tree, error)
	// Diff finds what a commit did, in time that follows the size of the change.
	Diff(Versions) (Diff, error)
	// Watched returns patterns for all that Read looks at outside the planning
	// directory, given those of Source.Named.
	Watched(named Globs) Globs
}

// A Fit is how clearly a project uses a Format. The highest one wins.
type Fit int

// The fits, from the lowest.
const (
	NoSign     Fit = iota
	ByDefault      // it would start a project that has no plans
	Found          // the repository has such files
	InPlanning     // the planning directory has
	ByName         // the settings name them
)

// A Source is one version of a project's files.
type Source struct {
	// Planning is the planning directory.
	Planning fs.FS
	// Committed is set if Planning is on disk, to that directory as HEAD has it.
	Committed fs.FS
	// Root is the whole repository, and Dir the planning directory's path in it.
	// Without them nothing outside the planning directory is read.
	Root fs.FS
	Dir  string
	// Named are the patterns of `tasks` in the settings.
	Named Globs
	// Secondary is set for a project whose plans must lie in its own directory,
	// since the repository's lists are another project's.
	Secondary bool
	// Ticks are the boxes that count as ticked, whatever their files say.
	Ticks map[ID]bool

	// Past yields the first-parent commits up to this version that changed a
	// matching file, newest first. It is nil where git does not have the files.
	Past func(Globs) iter.Seq2[Revision, error]
	// Failed must get the error of any read that a Tree does after Format.Read has
	// returned. Package state then fails the whole command.
	Failed func(error)
}

// A Revision is a commit of a Source's past.
type Revision struct {
	ID string
	// Time is the author date.
	Time time.Time
	// Shallow is set for the oldest commit of a shallow clone, which seems to add every
	// file.
	Shallow bool
	// Versions are its first parent's files and its own.
	Versions
}

// FromTop returns a path as it is from the top of the repository.
func (s Source) FromTop(name string) string { return path.Join(s.Dir, name) }

// FromPlanning is the reverse of FromTop.
func (s Source) FromPlanning(name string) string {
	if s.Dir == "." {
		return name
	}
	return strings.Repeat("../", strings.Count(s.Dir, "/")+1) + name
}

// Formats are all that a project may use.
type Formats []Format

// A candidate is a Format that may be a project's.
type candidate struct {
	Format
	fit  Fit
	sign string
}

// ranked returns the formats, the best fit first.
func (formats Formats) ranked(source Source) (candidates []candidate, err error) {
	for _, format := range formats {
		c := candidate{Format: format}
		if c.fit, c.sign, err = format.Fit(source); err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return int(b.fit - a.fit) })
	return candidates, nil
}

// BestFit tells how the project's Format fits it, and reads no plan.
func (formats Formats) BestFit(source Source) (Fit, error) {
	ranked, err := formats.ranked(source)
	if err != nil {
		return ByDefault, err
	}
	return ranked[0].fit, nil
}

// Read reads a project in the Format that it uses.
func (formats Formats) Read(source Source) (*Tree, error) {
	ranked, err := formats.ranked(source)
	if err != nil {
		return nil, err
	}
	t, err := ranked[0].Read(source)
	if err != nil {
		return nil, err
	}
	t.others = ranked[1:]
	return t, nil
}

// Diff compares two versions in the Format that the later one uses.
func (formats Formats) Diff(c Versions) (Diff, error) {
	was, beforeErr := formats.ranked(c.Before)
	is, afterErr := formats.ranked(c.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return Diff{}, err
	}
	return diffAcross(was[0].Format, is[0].Format, c)
}

// passedOverDoubts warns of plans in the formats that the project does not use. It always
// warns of a roadmap that the settings override. It warns of open task lists if the
// planning directory has only a checklist, or has nothing left to do.
func (t *Tree) passedOverDoubts(isDone bool) (doubts []Doubt) {
	for _, other := range t.others {
		if other.fit == InPlanning {
			doubts = append(doubts, Doubt{Place: Place{Path: other.sign}, Message: "it is not read, since the settings name task lists; delete it, or `tasks` in .gsd-state.yml"})
		}
		if other.fit != Found || !isDone && !t.Boxes {
			continue
		}
		tree, err := other.Read(t.Source)
		if err != nil {
			t.Source.Failed(err)
			continue
		}
		if i := slices.IndexFunc(tree.Phases, func(p Phase) bool { return p.Completed() < p.Written() }); i >= 0 {
			doubts = append(doubts, Doubt{
				Place:   Place{Path: tree.Phases[i].Path},
				Message: "its open " + tree.Nouns.Plan + "s are not counted, since the planning directory has plans; name it in `tasks` in .gsd-state.yml to use it instead",
			})
		}
	}
	return doubts
}

// A Guesser is a Format that can say where else a project may keep its plans.
type Guesser interface {
	Likely(Source) (Likely, error)
}

// Likely are the signs of plans that are not read.
type Likely struct {
	// Patterns would each bring open tasks, if the settings had them.
	Patterns []string
	// Foreign are the tools in use whose tasks no Format reads.
	Foreign []string
}

// Overlooked returns what a project that has no plans may be using instead.
func (t *Tree) Overlooked() (Likely, error) {
	for _, other := range t.others {
		if guesser, ok := other.Format.(Guesser); ok && other.fit == NoSign && !t.Source.Secondary {
			return guesser.Likely(t.Source)
		}
	}
	return Likely{}, nil
}

// Watched returns the patterns that any of the formats watches.
func (formats Formats) Watched(named Globs) (watched Globs) {
	for _, format := range formats {
		watched = slices.Concat(watched, format.Watched(named))
	}
	return watched
}
