package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A FileChange is a file of the planning directory whose content, named by its
// object id, differs. The empty id stands for no file.
type FileChange struct{ Path, Old, New string }

// A Step is what one commit of a Replay did.
type Step struct {
	Written, Completed, Reopened []Plan
	// Confirmed are the plans whose PLAN file came after their summary.
	Confirmed []Plan
	// Open counts the incomplete plans after it.
	Open int
	// Checklist is set until the first PLAN file.
	Checklist bool
}

// A Replay follows a planning directory through its commits. It finds what
// Compare finds, in time that grows with the change and not with the project.
//
// Real histories often commit a PLAN file after its summary. So a summary alone
// gives a complete plan with no File, which counts once it is Confirmed.
type Replay struct {
	read  func(id string) ([]byte, error)
	cache *Cache

	families map[familyKey]*family
	planned  map[string]int // PLAN files by directory; not empty once there has been one
	open     int
	list     roadmapReplay
}

// A family is the few files of a directory that can pair as plan and summary.
type family struct {
	files []file
	plans []Plan
}

type familyKey struct {
	dir    string
	name   dirName
	number Number
}

// NewReplay starts from an empty directory. read returns a file's content.
func NewReplay(read func(id string) ([]byte, error), cache *Cache) *Replay {
	return &Replay{read: read, cache: cache, families: map[familyKey]*family{}, planned: map[string]int{}}
}

// IsPlanFile reports whether a path is that of a PLAN file.
func IsPlanFile(name string) bool {
	k, _ := classify(path.Base(name))
	return k == planFile
}

// Apply takes the next commit's changes.
func (r *Replay) Apply(changes []FileChange) (Step, error) {
	var step Step
	var touched []familyKey
	seen := map[familyKey]bool{}
	for _, change := range changes {
		key, k, err := r.file(change)
		if err != nil {
			return step, err
		}
		if k != "" && !seen[key] {
			touched, seen[key] = append(touched, key), true
		}
	}
	if len(r.planned) == 0 {
		return r.list.apply(changes, r.read)
	}
	inPlace := unmovedSummaries(changes)
	for _, key := range touched {
		was, is := r.pair(key)
		r.open += len(incomplete(Phase{Plans: is})) - len(incomplete(Phase{Plans: was}))
		for _, p := range is {
			i := slices.IndexFunc(was, func(old Plan) bool { return old.File == p.File || old.ID == p.ID && (old.File == "" || p.File == "") })
			if i >= 0 && was[i].File == "" && p.File != "" {
				step.Confirmed = append(step.Confirmed, p)
			}
			switch {
			case i < 0:
				if step.Written = append(step.Written, p); p.Complete && inPlace[p.SummaryPath()] {
					step.Completed = append(step.Completed, p)
				}
			case p.Complete && !was[i].Complete:
				step.Completed = append(step.Completed, p)
			case !p.Complete && was[i].Complete && (inPlace[was[i].SummaryPath()] || r.families[key].has(was[i].summary)):
				step.Reopened = append(step.Reopened, p)
			}
		}
	}
	step.Open = r.open
	return step, nil
}

// file applies a change to its family, if it is to a plan or a summary.
func (r *Replay) file(change FileChange) (familyKey, kind, error) {
	root, rest, _ := strings.Cut(change.Path, "/")
	base, name, _ := strings.Cut(rest, "/")
	if !strings.EqualFold(root, PhasesDir) || strings.Contains(strings.TrimPrefix(name, plansDir+"/"), "/") {
		return familyKey{}, "", nil
	}
	k, stem := classify(name)
	dir, numbered := parseDirName(base)
	if !numbered || dir.isBacklog() || k != planFile && k != summaryFile {
		return familyKey{}, "", nil
	}
	if dir.isPrefixOf(stem) {
		dir = dir.prefixed()
	}
	key := familyKey{root + "/" + base, dir, summaryNumber(dir.localStem(stem))}
	kin := cmp.Or(r.families[key], &family{})
	r.families[key] = kin
	before := len(kin.files)
	kin.files = slices.DeleteFunc(kin.files, func(f file) bool { return f.name == name })
	if change.New != "" {
		encoded, err := encodedFacts(k, change.New, r.cache, func() ([]byte, error) { return r.read(change.New) })
		if err != nil {
			return key, k, fmt.Errorf("%s: %w", change.Path, err)
		}
		kin.files = append(kin.files, file{name, k, stem, decodeFacts(encoded)})
	}
	if k == planFile {
		r.planned[key.dir] += len(kin.files) - before
	}
	return key, k, nil
}

// pair finds a family's plans anew.
func (r *Replay) pair(key familyKey) (was, is []Plan) {
	n := key.name.number
	kin := r.families[key]
	dir := phaseDir{path: key.dir, dirName: key.name, files: kin.files}
	was, kin.plans = kin.plans, dir.plans()
	for i, p := range kin.plans {
		// Whether a plan is alone, which can decide its id, is beyond its family.
		_, stem := classify(p.File)
		kin.plans[i].ID, _ = planID(n, key.name.localStem(stem), r.planned[key.dir] == 1)
	}
	if !slices.ContainsFunc(kin.files, func(f file) bool { return f.kind == planFile }) {
		if done := dir.spareSummaries()[key.number]; done != nil && done.stopped == "" && key.number != "" {
			kin.plans = []Plan{{ID: numberedID(n, key.number, ""), Dir: key.dir, Complete: true, summary: done.name}}
		}
	}
	return was, kin.plans
}

func (f *family) has(name string) bool {
	return slices.ContainsFunc(f.files, func(f file) bool { return f.name == name })
}

// unmovedSummaries returns the paths of the summaries that came or went, other
// than by a move.
func unmovedSummaries(changes []FileChange) map[string]bool {
	var added, gone []summary
	for _, change := range changes {
		name := path.Base(change.Path)
		switch k, _ := classify(name); {
		case k != summaryFile:
		case change.Old == "":
			added = append(added, summary{change.Path, name, change.New})
		case change.New == "":
			gone = append(gone, summary{change.Path, name, change.Old})
		}
	}
	paths := map[string]bool{}
	for _, s := range slices.Concat(unmoved(added, gone), unmoved(gone, added)) {
		paths[s.path] = true
	}
	return paths
}
