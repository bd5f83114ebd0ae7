package gitstate

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A runScope is what a run works on. With no phases and no tasks, that is all.
type runScope struct {
	phases []plan.Number
	// behind are the lists that were left behind when the run began. The run's own
	// ticks leave no other behind.
	behind []plan.Number

	mu sync.Mutex
	// tasks has the phase of each step that was named by itself, and of the plans
	// that have taken such a step's place.
	tasks map[string]plan.Number
	// awaited are the named plans that no attempt has completed or replaced. One
	// whose id is gone for another reason is not done.
	awaited map[string]bool
}

// scopeOf reads the values of --only. Here is the user's directory.
func scopeOf(s *derive.State, here string, only []string) (*runScope, error) {
	scope, plans := &runScope{tasks: map[string]plan.Number{}, awaited: map[string]bool{}}, plansOf(s)
	for _, phase := range s.Progress.Phases {
		if phase.LeftBehind && len(only) == 0 {
			scope.behind = append(scope.behind, phase.Number)
		}
	}
	for _, name := range only {
		if phase, ok := plans.phaseCalled(name, here); ok {
			scope.phases = append(scope.phases, phase)
			continue
		}
		task, err := findStep(s, name, nil)
		if err != nil {
			return nil, fmt.Errorf("%w --only: it names no list or phase, and %w", ErrRunOption, err)
		}
		pl, isPlan := s.Plans.Find(task)
		scope.tasks[task], scope.awaited[task] = plans.phaseOf(task), isPlan && !pl.Complete
	}
	return scope, nil
}

// phaseCalled finds a phase or a list by its id, its path, or its directory.
func (p runPlans) phaseCalled(name, here string) (plan.Number, bool) {
	number, rest := plan.CutNumber(strings.TrimLeft(strings.TrimPrefix(strings.ToLower(name), "phase"), " -"))
	file := path.Join(here, filepath.ToSlash(name))
	for _, phase := range p.Progress.Phases {
		own := p.file(phase.Path)
		byNumber := !p.Progress.OfLists && rest == "" && number == phase.Number
		byPath := phase.Path != "" && (own == file || name == path.Base(own) || p.Progress.OfLists && path.Dir(own) == file)
		if byNumber || byPath || strings.EqualFold(name, string(phase.Number)) {
			return phase.Number, true
		}
	}
	return "", false
}

// phaseOf returns the phase that a step is in.
func (p runPlans) phaseOf(task string) plan.Number {
	if pl, ok := p.Tree.Find(task); ok {
		return pl.ID.Phase
	}
	_, number, _ := strings.Cut(task, "-phase-")
	return plan.Number(number)
}

// named returns the tasks that are in the scope by themselves.
func (sc *runScope) named() map[string]plan.Number {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return maps.Clone(sc.tasks)
}

// settle notes that an attempt has completed a task, or put these plans in its place.
func (sc *runScope) settle(task string, parts []plan.Plan) {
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

// awaits reports whether a named task is still to be done.
func (sc *runScope) awaits(p runPlans, task string) bool {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	_, found := p.Tree.Find(task)
	return p.Awaits(task) || !found && sc.awaited[task]
}

func (sc *runScope) isAll() bool { return len(sc.phases)+len(sc.named()) == 0 }

func (sc *runScope) has(task string, phase plan.Number) bool {
	_, named := sc.named()[task]
	return named || slices.Contains(sc.phases, phase) || sc.isAll()
}

// steps returns those of the scope that can be worked on. A phase that is named
// need not wait for the phases before it, but a task waits for what it needs.
func (sc *runScope) steps(p runPlans, passOver map[string]bool) (steps []plan.Next) {
	if sc.isAll() {
		steps = p.Tree.Steps(p.Progress, passOver)
	}
	wanted := slices.AppendSeq(slices.Clone(sc.phases), maps.Values(sc.named()))
	for _, phase := range p.Progress.Phases {
		if !slices.Contains(wanted, phase.Number) || !isOpen(phase) {
			continue
		}
		others := map[string]bool{}
		for _, pl := range phase.All() {
			others[pl.ID.String()] = !sc.has(pl.ID.String(), phase.Number)
		}
		maps.Copy(others, passOver)
		steps = append(steps, slices.DeleteFunc(p.stepsIn(phase.Number, others), func(next plan.Next) bool { return !sc.has(next.TaskID(), next.Phase) })...)
	}
	for i, next := range steps {
		if next.LeftBehind && !slices.Contains(sc.behind, next.Phase) {
			steps[i].LeftBehind, steps[i].NeedsPerson, steps[i].Reason = false, false, "It is in the scope of this run."
		}
	}
	return steps
}

// stepsIn returns those of one phase, as if that were the current one.
func (p runPlans) stepsIn(phase plan.Number, passOver map[string]bool) []plan.Next {
	progress := p.Progress
	if current, ok := p.phase(phase); ok {
		progress.Current = current
	}
	return slices.DeleteFunc(p.Tree.Steps(progress, passOver), func(next plan.Next) bool { return next.Phase != phase })
}

func isOpen(phase plan.Phase) bool { return phase.State != plan.Complete && phase.State != plan.Closed }

// open names what is still to be done in a scope that is not all.
func (sc *runScope) open(p runPlans) (names []string) {
	for _, n := range sc.phases {
		if phase, ok := p.phase(n); ok && isOpen(phase) {
			names = append(names, p.label(n))
		}
	}
	return append(names, slices.DeleteFunc(slices.Sorted(maps.Keys(sc.named())), func(task string) bool { return !sc.awaits(p, task) })...)
}

func (p runPlans) label(phase plan.Number) string { return p.Tree.Nouns.Phase + " " + string(phase) }

func (sc *runScope) isDone(p runPlans) bool {
	if sc.isAll() {
		return p.Progress.Next.Action == plan.Done
	}
	return len(sc.open(p)) == 0 && !p.Progress.Unread()
}

// next says what comes next if nothing is passed over.
func (sc *runScope) next(p runPlans) string {
	if open := sc.open(p); len(open) > 0 {
		return strings.Join(open, ", ") + ", which waits for work outside --only, or has been reworded"
	}
	return p.Progress.Next.Description
}

// describe is such as "list 002-b, with 2 open tasks".
func (sc *runScope) describe(p runPlans) string {
	const shown = 8
	names, count := sc.open(p), 0
	for _, phase := range p.Progress.Phases {
		if !isOpen(phase) || slices.Contains(sc.behind, phase.Number) {
			continue
		}
		if sc.isAll() {
			names = append(names, p.label(phase.Number))
		}
		if sc.has("", phase.Number) {
			count += phase.Written() + phase.Listed - phase.Completed()
		}
	}
	for task, phase := range sc.named() {
		if !sc.has("", phase) && p.Awaits(task) {
			count++
		}
	}
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return strings.Join(names, ", ") + ", with " + runlog.Counted(count, "open "+p.Tree.Nouns.Plan)
}
