package plan

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"time"
)

// A Format is one way to keep plans in files, such as GSD's. Each must pass plantest.Run. A Format may remember
// what it has read, so it is not safe for concurrent use.
type Format interface {
	// Fit rates the evidence that the project uses this format, and returns the path of a file that is such
	// evidence, if any. It is called for each commit, so it should read little.
	Fit(Source) (fit Fit, sign string, err error)
	// Read returns the plans. A file that cannot be understood becomes a Doubt, and not an error.
	Read(Source) (*Tree, error)
	// Diff finds which plans a commit completed, added, reopened or removed. It should read only what changed.
	Diff(Versions) (Diff, error)
	// Watched returns patterns for every file that Read looks at outside the planning directory. named is the
	// `tasks` setting.
	Watched(named Globs) Globs
}

// A Fit rates the evidence that a project uses a Format. The Format with the highest Fit is used.
type Fit int

// The levels of evidence that a project uses a format, from the weakest.
const (
	NoSign     Fit = iota
	ByDefault      // the format is used if the project has no plans at all
	Found          // its files are somewhere in the repository
	InPlanning     // its files are in the planning directory
	ByName         // the settings name its files
)

// A Source is one version of a project's files.
type Source struct {
	// Planning is the planning directory.
	Planning fs.FS
	// Committed is the planning directory as HEAD has it. It is set only if Planning is on disk.
	Committed fs.FS
	// Root is the whole repository, and Dir is the planning directory's path from Root. If Root is nil,
	// nothing outside the planning directory is read.
	Root fs.FS
	Dir  string
	// Named are the file patterns that the user gave as `tasks` in .gsd-state.yml.
	Named Globs
	// Secondary is set if the repository has several planning directories, and this is not the default. Task lists
	// elsewhere in the repository belong to the default, so only Planning is read.
	Secondary bool
	// Ticks are the boxes that SUCCESS trailers have named. They count as ticked, even if they are
	// still open in their files.
	Ticks map[ID]bool

	// Past yields this version's commit and its first-parent ancestors, newest first, but only those that changed
	// a file matching the patterns. It is nil if the files are not in git.
	Past func(Globs) iter.Seq2[Revision, error]
	// Failed receives errors from files that a Tree reads lazily, after Format.Read has returned. Such an error
	// fails the whole command.
	Failed func(error)
}

// A Revision is one commit in the history of a Source.
type Revision struct {
	ID string
	// Time is the author date.
	Time time.Time
	// Shallow is set for the oldest commit of a shallow clone, which seems to add every
	// file.
	Shallow bool
	// Versions are the files of the commit's first parent, and of the commit itself.
	Versions
}

// FromTop makes a path relative to the top of the repository: ROADMAP.md becomes .planning/ROADMAP.md.
func (s Source) FromTop(name string) string { return path.Join(s.Dir, name) }

// FromPlanning makes a path relative to the planning directory: specs/tasks.md becomes ../specs/tasks.md.
func (s Source) FromPlanning(name string) string {
	if s.Dir == "." {
		return name
	}
	return strings.Repeat("../", strings.Count(s.Dir, "/")+1) + name
}

// Formats are the plan formats that a project may use. If the evidence for two is equal, the earlier is used.
type Formats []Format

// A candidate is a Format that the project may use. fit is how strong the evidence is, and sign is the path of a
// file that is such evidence.
type candidate struct {
	Format
	fit  Fit
	sign string
}

// ranked sorts the formats by the evidence that the project uses them, the strongest first.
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

// BestFit returns the strongest evidence that the project uses any of the formats. It reads no plan.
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

// Diff finds what changed in the plans between two versions, using the later version's Format.
func (formats Formats) Diff(c Versions) (Diff, error) {
	was, err := formats.ranked(c.Before)
	if err != nil {
		return Diff{}, err
	}
	is, err := formats.ranked(c.After)
	if err != nil {
		return Diff{}, err
	}
	return diffAcross(was[0].Format, is[0].Format, c)
}

// passedOverDoubts warns of plans that are ignored because the project is read in another format. A GSD roadmap is
// ignored when the `tasks` setting names lists, and always gets a doubt. Task lists are ignored when there are GSD
// plans, and an open list gets a doubt if those plans are done or are only the roadmap's boxes.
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

// A Guesser is a Format that can suggest where a project keeps plans that are not read yet.
type Guesser interface {
	Likely(Source) (Likely, error)
}

// Likely describes plans that a project seems to have, and that gsd-state does not read.
type Likely struct {
	// Patterns match files with open tasks, and could be added to `tasks` in the settings.
	Patterns []string
	// Foreign names the task trackers in the project that gsd-state cannot read, such as beads.
	Foreign []string
}

// Overlooked searches unusual places for plans, to suggest to a user whose project seems to have none.
func (t *Tree) Overlooked() (Likely, error) {
	for _, other := range t.others {
		if guesser, ok := other.Format.(Guesser); ok && other.fit == NoSign && !t.Source.Secondary {
			return guesser.Likely(t.Source)
		}
	}
	return Likely{}, nil
}

// Watched returns patterns for every file outside the planning directory that any of the formats reads.
func (formats Formats) Watched(named Globs) (watched Globs) {
	for _, format := range formats {
		watched = slices.Concat(watched, format.Watched(named))
	}
	return watched
}
