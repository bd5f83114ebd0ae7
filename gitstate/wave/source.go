package wave

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Source is where a session's tasks come from: a dispatch file, or a phase
// of a planning directory. The zero Source is the one that the session names,
// or else its qa-outputs/remediation-dispatch.md.
type Source struct {
	Dispatch string `json:"dispatch,omitempty"`
	Planning string `json:"planning,omitempty"`
	Phase    string `json:"phase,omitempty"`
}

// A schedule is the waves and tasks that a Source gives.
type schedule struct {
	title string
	// home is the session directory that goes with the source.
	home  string
	waves []plannedWave
	tasks []plannedTask
	// notes say what was left out.
	notes []string
}

type plannedWave struct {
	number int
	after  []int
}

type plannedTask struct {
	id string
	taskEntry
}

func (src Source) path() string { return cmp.Or(src.Dispatch, src.Planning) }

func (src Source) String() string {
	if src.Phase != "" {
		return "phase " + src.Phase
	}
	return shown(src.Dispatch)
}

// mapPaths returns the source with its path in another form.
func (src Source) mapPaths(convert func(string) string) Source {
	if src.Phase != "" {
		number, _ := plan.CutNumber(src.Phase)
		return Source{Planning: convert(src.Planning), Phase: string(number)}
	}
	return Source{Dispatch: convert(src.Dispatch)}
}

func (s *Session) sourceOf(st *state) Source {
	v := st.root.Get("source")
	stored := Source{v.Get("dispatch").Text(), v.Get("planning").Text(), v.Get("phase").Text()}
	if stored.path() == "" {
		return Source{Dispatch: s.usualDispatch()}
	}
	return stored.mapPaths(s.path)
}

// storedSource is like sourceOf, but also checks that the source's path is safe to read.
func (s *Session) storedSource(st *state) (Source, error) {
	source := s.sourceOf(st)
	return source, s.checkStored(source.path())
}

func (src Source) read() (schedule, error) {
	if src.Phase != "" {
		return readPhase(src.Planning, src.Phase)
	}
	content, err := readFile(src.Dispatch, textfile.MaxSize)
	if err != nil {
		return schedule{}, err
	}
	if content == nil {
		return schedule{}, &Refusal{Reason: NotFound, Message: "there is no dispatch " + shown(src.Dispatch), Hint: "name the tasks' source with --from FILE or --phase N"}
	}
	planned, err := readDispatch(content)
	planned.home = filepath.Dir(git.RealPath(src.Dispatch))
	if filepath.Base(planned.home) == stateDir {
		planned.home = filepath.Dir(planned.home)
	}
	return planned, inFile(shown(src.Dispatch), err)
}

// readPhase makes a task of each plan in a phase. A plan goes in the wave that its frontmatter
// names, but always after the plans that it depends on.
func readPhase(planning, phaseText string) (schedule, error) {
	number, rest := plan.CutNumber(phaseText)
	if number == "" || rest != "" {
		return schedule{}, &Refusal{Reason: InvalidInput, Message: fmt.Sprintf("%q is not a phase", phaseText), Hint: "give its number, as in 2 or 2.1"}
	}
	files, err := openDir(planning)
	if err != nil {
		return schedule{}, err
	}
	tree, err := formats.All(new(plan.Cache)).Read(plan.Source{Planning: files})
	if err != nil {
		return schedule{}, err
	}
	phase := tree.Phase(number)
	if len(phase.Plans) == 0 {
		return schedule{}, &Refusal{Reason: NotFound, Message: fmt.Sprintf("phase %s has no plans in %s", number, shown(planning)), Hint: "plan the phase first"}
	}
	var plans []*plan.Plan
	byID := map[plan.ID]*plan.Plan{}
	for _, p := range phase.Plans {
		if twin := byID[p.ID]; twin != nil {
			return schedule{}, fmt.Errorf("duplicate task %s: %s and %s have the same number; renumber one", p.ID, twin.File, p.File)
		}
		byID[p.ID] = &p
		plans = append(plans, &p)
	}
	prerequisites := func(p *plan.Plan) (earlier []*plan.Plan) {
		for _, entry := range p.DependsOn {
			if id, ok := p.Dependency(entry); ok && byID[id] != nil && id != p.ID {
				earlier = append(earlier, byID[id])
			}
		}
		return earlier
	}
	order, cycle := sortAfter(plans, prerequisites)
	if cycle != nil {
		return schedule{}, fmt.Errorf("%s: %s; remove one from depends_on", shown(filepath.Join(planning, cycle[0].Dir, cycle[0].File)),
			describeCycle(cycle, func(p *plan.Plan) string { return p.ID.String() }))
	}

	planned := schedule{title: fmt.Sprintf("Execute phase %s %s", number, phase.Name), home: filepath.Join(planning, plans[0].Dir)}
	if tree.Boxes {
		planned.home = filepath.Join(planning, "waves", "phase-"+string(number))
	}
	var numbers []int
	for _, p := range order {
		entry := newEntry(max(p.Wave, 0), Pending)
		for _, earlier := range prerequisites(p) {
			entry.Wave = max(entry.Wave, earlier.Wave+1)
		}
		p.Wave, entry.Description = entry.Wave, p.Title
		if p.Complete {
			entry.Status = Completed
		}
		planned.tasks = append(planned.tasks, plannedTask{p.ID.String(), entry})
		numbers = append(numbers, p.Wave)
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	for i, n := range numbers {
		planned.waves = append(planned.waves, plannedWave{n, numbers[max(i-1, 0):i]})
	}
	return planned, nil
}
