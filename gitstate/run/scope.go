package run

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// A scope is what --only lets a run work on. One with no phases and no tasks is the whole project.
type scope struct {
	phases []plan.Number
	// behind are the unfinished lists that work had already moved on from when the run began. A person must decide
	// about those. A list does not count if it only looks abandoned because this run has worked on another since.
	behind []plan.Number

	mu sync.Mutex
	// tasks are the steps that --only names, and the plans that have replaced them, each with its phase.
	tasks map[string]plan.Number
	// awaited are the plans of --only that no attempt has completed or replaced. If the id of such a plan
	// disappears, as when the user rewords it, the run must not take the plan for done.
	awaited map[string]bool
}

// scopeOf looks up the values of --only in the plans. Paths among them are relative to the directory here.
func scopeOf(s *state.State, here string, only []string) (*scope, error) {
	sc := &scope{tasks: map[string]plan.Number{}, awaited: map[string]bool{}}
	for _, phase := range s.Progress.Phases {
		if phase.LeftBehind && len(only) == 0 {
			sc.behind = append(sc.behind, phase.Number)
		}
	}
	for _, name := range only {
		if phase, ok := phaseCalled(s, name, here); ok {
			sc.phases = append(sc.phases, phase)
			continue
		}
		task, err := s.FindStep(name, nil)
		if err != nil {
			return nil, fmt.Errorf("%w --only: it names no list or phase, and %w", ErrOption, err)
		}
		pl, isPlan := s.Plans.Find(task)
		sc.tasks[task], sc.awaited[task] = phaseOf(s, task), isPlan && !pl.Complete
	}
	return sc, nil
}

// phaseCalled finds a phase or a list by its id, its path, or its directory.
func phaseCalled(s *state.State, name, here string) (plan.Number, bool) {
	number, rest := plan.CutNumber(strings.TrimLeft(strings.TrimPrefix(strings.ToLower(name), "phase"), " -"))
	file := path.Join(here, filepath.ToSlash(name))
	for _, phase := range s.Progress.Phases {
		own := s.Project.File(phase.Path)
		byNumber := !s.Progress.OfLists && rest == "" && number == phase.Number
		byPath := phase.Path != "" && (own == file || name == path.Base(own) || s.Progress.OfLists && path.Dir(own) == file)
		if byNumber || byPath || strings.EqualFold(name, string(phase.Number)) {
			return phase.Number, true
		}
	}
	return "", false
}

// phaseOf returns the phase that a step is in.
func phaseOf(s *state.State, task string) plan.Number {
	if pl, ok := s.Plans.Find(task); ok {
		return pl.ID.Phase
	}
	_, number, _ := strings.Cut(task, "-phase-")
	return plan.Number(number)
}

// named returns a copy of sc.tasks: the steps that --only names, each with its phase.
func (sc *scope) named() map[string]plan.Number {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return maps.Clone(sc.tasks)
}

// markDone notes that an attempt has completed a task of --only, or split it into parts, which join the scope.
func (sc *scope) markDone(task string, parts []plan.Plan) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	if _, named := sc.tasks[task]; !named {
		return
	}
	delete(sc.awaited, task)
	for _, p := range parts {
		sc.tasks[p.ID.String()] = p.ID.Phase
	}
}

// awaits reports whether a task that --only names is still to be done.
func (sc *scope) awaits(s *state.State, task string) bool {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	_, found := s.Plans.Find(task)
	return s.Awaits(task) || !found && sc.awaited[task]
}

func (sc *scope) isAll() bool { return len(sc.phases)+len(sc.named()) == 0 }

func (sc *scope) has(task string, phase plan.Number) bool {
	_, named := sc.named()[task]
	return named || slices.Contains(sc.phases, phase) || sc.isAll()
}

// steps returns the scope's steps that are ready. A phase that --only names need not wait for
// the phases before it, but a task still waits for the tasks that it depends on.
func (sc *scope) steps(s *state.State, skip map[string]bool) (steps []plan.Step) {
	if sc.isAll() {
		steps = s.Plans.Steps(s.Progress, skip)
	}
	wanted := slices.AppendSeq(slices.Clone(sc.phases), maps.Values(sc.named()))
	for _, phase := range s.Progress.Phases {
		if !slices.Contains(wanted, phase.Number) || phase.Over() {
			continue
		}
		others := map[string]bool{}
		for _, pl := range phase.All() {
			others[pl.ID.String()] = !sc.has(pl.ID.String(), phase.Number)
		}
		maps.Copy(others, skip)
		steps = append(steps, slices.DeleteFunc(stepsIn(s, phase.Number, others), func(next plan.Step) bool { return !sc.has(next.TaskID(), next.Phase) })...)
	}
	for i, next := range steps {
		if next.LeftBehind && !slices.Contains(sc.behind, next.Phase) {
			steps[i].LeftBehind, steps[i].NeedsPerson, steps[i].Reason = false, false, "It is in the scope of this run."
		}
	}
	return oneForEachLeftBehind(steps, skip)
}

// oneForEachLeftBehind keeps only the first step of each list that work has moved on from, so
// that the user is told of the list once, and not of each of its tasks.
func oneForEachLeftBehind(steps []plan.Step, skip map[string]bool) []plan.Step {
	isTold := map[plan.Number]bool{}
	for task := range skip {
		isTold[plan.Number(path.Dir(task))] = true
	}
	return slices.DeleteFunc(steps, func(next plan.Step) bool {
		if !next.LeftBehind {
			return false
		}
		wasTold := isTold[next.Phase]
		isTold[next.Phase] = true
		return wasTold
	})
}

// stepsIn returns the ready steps of one phase, as if that were the current phase.
func stepsIn(s *state.State, phase plan.Number, skip map[string]bool) []plan.Step {
	progress := s.Progress
	if current, ok := s.Progress.Phases.Find(phase); ok {
		progress.Current = current
	}
	return slices.DeleteFunc(s.Plans.Steps(progress, skip), func(next plan.Step) bool { return next.Phase != phase })
}

// open names the phases and tasks of --only that are still to be done.
func (sc *scope) open(s *state.State) (names []string) {
	for _, n := range sc.phases {
		if phase, ok := s.Progress.Phases.Find(n); ok && !phase.Over() {
			names = append(names, phaseLabel(s, n))
		}
	}
	return append(names, slices.DeleteFunc(slices.Sorted(maps.Keys(sc.named())), func(task string) bool { return !sc.awaits(s, task) })...)
}

func phaseLabel(s *state.State, phase plan.Number) string {
	return s.Plans.Nouns.Phase + " " + string(phase)
}

func (sc *scope) isDone(s *state.State) bool {
	if sc.isAll() {
		return s.Progress.Next.Action == plan.Done
	}
	return len(sc.open(s)) == 0 && !s.Progress.Unread()
}

// next says what would come next, for a run that ends with no step ready.
func (sc *scope) next(s *state.State) string {
	if open := sc.open(s); len(open) > 0 {
		return strings.Join(open, ", ") + ", which waits for work outside --only, or has been reworded"
	}
	return s.Progress.Next.Description
}

// describe returns words such as "list 002-b, with 2 open tasks".
func (sc *scope) describe(s *state.State) string {
	const shown = 8
	names, count := sc.open(s), 0
	for _, phase := range s.Progress.Phases {
		if phase.Over() || slices.Contains(sc.behind, phase.Number) {
			continue
		}
		if sc.isAll() {
			names = append(names, phaseLabel(s, phase.Number))
		}
		if sc.has("", phase.Number) {
			count += phase.Written() + phase.Listed - phase.Completed()
		}
	}
	for task, phase := range sc.named() {
		if !sc.has("", phase) && s.Awaits(task) {
			count++
		}
	}
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return strings.Join(names, ", ") + ", with " + notice.Counted(count, "open "+s.Plans.Nouns.Plan)
}
