package wave

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Source is where a session's tasks come from: a dispatch file, which is Markdown with a table of tasks for each
// wave, or a phase's plans. The zero Source means the source that the wave file names, or else
// qa-outputs/remediation-dispatch.md.
type Source struct {
	Dispatch string `json:"dispatch,omitempty"`
	Planning string `json:"planning,omitempty"`
	Phase    string `json:"phase,omitempty"`
}

// A schedule is the waves and tasks that were read from a dispatch file or a phase's plans.
type schedule struct {
	source Source // with an absolute path
	title  string
	// home is the directory to keep the wave file under, if the user gives no --dir.
	home string
	// waves maps each wave's number to the numbers of the waves that it waits for.
	waves map[int][]int
	tasks []*plannedTask
	// notes tell the user which lines of the dispatch file were ignored.
	notes []string
}

// A plannedTask is a task as read from a dispatch file or a plan. The fields after taskEntry are used only while a
// dispatch file is read.
type plannedTask struct {
	id string
	taskEntry
	line, index   int // the task's line in the dispatch file, and its index in schedule.tasks
	dependsOnCell string
	after         []*plannedTask // the tasks that must be done first
}

func (src Source) path() string { return cmp.Or(src.Dispatch, src.Planning) }

func (src Source) String() string {
	if src.Phase != "" {
		return "phase " + src.Phase
	}
	return displayPath(src.Dispatch)
}

// withPath returns src with convert applied to its path, as to make it absolute, and its phase number normalised.
func (src Source) withPath(convert func(string) string) Source {
	if src.Phase != "" {
		number, _ := plan.CutNumber(src.Phase)
		return Source{Planning: convert(src.Planning), Phase: string(number)}
	}
	return Source{Dispatch: convert(src.Dispatch)}
}

// sourceOf returns where a wave file says that its tasks came from, or else qa-outputs/remediation-dispatch.md.
func (s *Session) sourceOf(st *state) Source {
	v := st.root.Get("source")
	stored := Source{v.Get("dispatch").Text(), v.Get("planning").Text(), v.Get("phase").Text()}
	if stored.path() == "" {
		return Source{Dispatch: s.usualDispatch()}
	}
	return stored.withPath(s.path)
}

// trustedSource returns where a wave file's tasks came from, and an error if a tracked wave file names a path
// outside the working tree.
func (s *Session) trustedSource(st *state) (Source, error) {
	source := s.sourceOf(st)
	return source, s.checkStored(source.path())
}

func (src Source) read() (schedule, error) {
	if src.Phase != "" {
		return src.readPhase()
	}
	content, err := readFile(src.Dispatch, textfile.MaxSize)
	if err != nil {
		return schedule{}, err
	}
	if content == nil {
		return schedule{}, &Refusal{NotFound, "there is no dispatch " + displayPath(src.Dispatch), "name the tasks' source with --from FILE or --phase N"}
	}
	planned, err := readDispatch(shortPath(src.Dispatch), content)
	planned.source = src.withPath(git.RealPath)
	planned.home = filepath.Dir(planned.source.Dispatch)
	if filepath.Base(planned.home) == stateDir {
		planned.home = filepath.Dir(planned.home)
	}
	return planned, err
}

// readPhase makes a task of each plan in a phase. A plan goes in the wave that its frontmatter
// names, but always after the plans that it depends on.
func (src Source) readPhase() (schedule, error) {
	number, rest := plan.CutNumber(src.Phase)
	if number == "" || rest != "" {
		return schedule{}, &Refusal{InvalidInput, fmt.Sprintf("%q is not a phase", src.Phase), "give its number, as in 2 or 2.1"}
	}
	files, err := openDir(src.Planning)
	if err != nil {
		return schedule{}, err
	}
	tree, err := formats.All(new(plan.Cache)).Read(plan.Source{Planning: files})
	if err != nil {
		return schedule{}, err
	}
	phase := tree.Phase(number)
	if len(phase.Plans) == 0 {
		return schedule{}, &Refusal{NotFound, fmt.Sprintf("phase %s has no plans in %s", number, displayPath(src.Planning)), "plan the phase first"}
	}
	planned := schedule{
		source: src.withPath(git.RealPath),
		title:  fmt.Sprintf("Execute phase %s %s", number, phase.Name),
		home:   filepath.Join(src.Planning, phase.Plans[0].Dir),
		waves:  map[int][]int{},
	}
	if tree.Boxes {
		planned.home = filepath.Join(src.Planning, "waves", "phase-"+string(number))
	}
	plans, err := src.assignWaves(phase.Plans)
	if err != nil {
		return schedule{}, err
	}
	for _, p := range plans {
		t := &plannedTask{id: p.ID.String(), taskEntry: newEntry(p.Wave, Pending)}
		t.Description = p.Title
		if p.Complete {
			t.Status = Completed
		}
		planned.tasks = append(planned.tasks, t)
		planned.waves[p.Wave] = nil
	}
	numbers := slices.Sorted(maps.Keys(planned.waves))
	for i, n := range numbers {
		planned.waves[n] = numbers[max(i-1, 0):i]
	}
	return planned, nil
}

// assignWaves returns copies of a phase's plans, each after the plans that it depends on and in
// a later wave than theirs.
func (src Source) assignWaves(inPhase []plan.Plan) ([]*plan.Plan, error) {
	var plans []*plan.Plan
	byID := map[plan.ID]*plan.Plan{}
	for _, p := range inPhase {
		if twin := byID[p.ID]; twin != nil {
			return nil, fmt.Errorf("duplicate task %s: %s and %s have the same number; renumber one", p.ID, twin.File, p.File)
		}
		byID[p.ID] = &p
		plans = append(plans, &p)
	}
	dependencies := func(p *plan.Plan) (earlier []*plan.Plan) {
		for _, entry := range p.DependsOn {
			if id, ok := p.Dependency(entry); ok && byID[id] != nil && id != p.ID {
				earlier = append(earlier, byID[id])
			}
		}
		return earlier
	}
	plans, cycle := sortAfter(plans, dependencies)
	if cycle != nil {
		return nil, fmt.Errorf("%s: %s; remove one from depends_on", displayPath(filepath.Join(src.Planning, cycle[0].Dir, cycle[0].File)),
			describeCycle(cycle, func(p *plan.Plan) string { return p.ID.String() }))
	}
	for _, p := range plans {
		p.Wave = max(p.Wave, 0)
		for _, earlier := range dependencies(p) {
			p.Wave = max(p.Wave, earlier.Wave+1)
		}
	}
	return plans, nil
}
