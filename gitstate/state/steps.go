package state

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// FindStep returns the full id of the step that a person means by task: an id, or a part of an id or title that
// only one step has. If several steps have the id, the ids listed in likely are preferred.
func (s *State) FindStep(task string, likely []string) (string, error) {
	step, err := s.StepCalled(task, likely)
	if err == nil {
		return step, nil
	}
	if len(s.Plans.Candidates(task)) > 0 {
		return "", err // several tasks have that id
	}
	fits := plan.IDs(seq.Filter(s.Plans.Plans(), func(p plan.Plan) bool { return IsPartOf(task, p.ID.String(), p.Title) }))
	if len(fits) == 1 {
		return fits[0], nil
	}
	return "", s.ErrWhichTask(task, fits, likely)
}

// IsPartOf reports whether some words occur in a task's id or title, ignoring punctuation:
// "sign-in" is part of "Add sign in".
func IsPartOf(words, id, title string) bool {
	plain := func(text string) string { return strings.Join(plan.SplitWords(text), " ") }
	wanted := plain(words)
	if wanted == "" {
		return false
	}
	// A number must match whole: "T1" is no part of "T12", nor "01-1" of "01-10".
	if strings.TrimRightFunc(wanted, unicode.IsDigit) != wanted {
		wanted += " "
	}
	if strings.TrimLeftFunc(wanted, unicode.IsDigit) != wanted {
		wanted = " " + wanted
	}
	return strings.Contains(" "+plain(id)+" ", wanted) || strings.Contains(" "+plain(title)+" ", wanted)
}

// StepCalled returns the full id of the step that an id names, such as "TODO/T1" for "T1". If several steps match,
// the ids listed in likely break the tie.
func (s *State) StepCalled(task string, likely []string) (string, error) {
	task = markdown.OneLine(task)
	fits := plan.IDs(s.Plans.Candidates(task))
	if len(fits) == 0 {
		fits = StepsCalled(task, append(phaseSteps(s.Progress), likely...))
	}
	chosen := seq.Filter(fits, func(id string) bool { return slices.Contains(likely, id) })
	if len(chosen) == 1 {
		fits = chosen
	}
	if len(fits) == 1 {
		return fits[0], nil
	}
	return "", s.ErrWhichTask(task, fits, likely)
}

// phaseSteps returns the ids of the next step, and of the steps that plan and verify each phase.
func phaseSteps(progress plan.Progress) []string {
	steps := []string{progress.Next.TaskID()}
	for _, phase := range progress.Phases {
		steps = append(steps, plan.Step{Action: plan.Write, Phase: phase.Number}.TaskID(), plan.Step{Action: plan.Verify, Phase: phase.Number}.TaskID())
	}
	return steps
}

// openSteps returns the ids of the next step and of all incomplete plans.
func openSteps(s *State) (steps []string) {
	if s.Progress.Next.Action != plan.Done {
		steps = append(steps, s.Progress.Next.TaskID())
	}
	for _, phase := range s.Progress.Phases {
		steps = append(steps, plan.IDs(phase.Incomplete())...)
	}
	return steps
}

// StepsCalled returns the ids that task may mean. "T1" may mean both "T1" and "TODO/T1".
func StepsCalled(task string, ids []string) []string {
	key := plan.TaskKey(task)
	return seq.Distinct(slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return plan.TaskKey(id) != key && plan.TaskKey(path.Base(id)) != key
	}))
}

// An AmbiguousError is about a name that fits several tasks.
type AmbiguousError struct{ error }

// ErrWhichTask returns the error for a task name that matches no step or several. fits has the ids that match, and
// the message lists them. If fits is empty, the message suggests the open steps and the ids in others, most
// similar first.
func (s *State) ErrWhichTask(task string, fits, others []string) error {
	why, candidates := fmt.Sprintf("%.60q fits %d tasks", task, len(fits)), fits
	if len(fits) == 0 {
		why, candidates = fmt.Sprintf("there is no task %.60q", task), seq.Distinct(slices.Concat(others, openSteps(s)))
		slices.SortStableFunc(candidates, func(a, b string) int { return similarity(task, b) - similarity(task, a) })
	}
	if len(candidates) == 0 {
		return fmt.Errorf("%s, and none is open; see `gsd-state status`", why)
	}
	err := fmt.Errorf("%s; the candidates are %s", why, notice.Abridge(candidates, notice.Few))
	if len(fits) > 0 {
		return AmbiguousError{err}
	}
	return err
}

// similarity counts the sequences of three letters that a typed task shares with an id.
func similarity(task, id string) (shared int) {
	const run, enough = 3, 60
	task, id = strings.ToLower(task[:min(len(task), enough)]), strings.ToLower(id)
	for i := run; i <= len(task); i++ {
		if strings.Contains(id, task[i-run:i]) {
			shared++
		}
	}
	return shared
}

// Awaits reports whether a step is still to be done.
func (s *State) Awaits(task string) bool {
	if p, ok := s.Plans.Find(task); ok {
		return !p.Complete
	}
	for _, phase := range s.Progress.Phases {
		step := plan.Step{Action: plan.Verify, Phase: phase.Number}
		if phase.State == plan.Unplanned || phase.State == plan.Gaps {
			step.Action = plan.Write
		}
		if step.TaskID() == task {
			return phase.State != plan.Complete && phase.State != plan.Closed
		}
	}
	return task == s.Progress.Next.TaskID()
}

// AwaitedNotes returns the questions and answers of the steps that are still to be done.
// Their texts are shortened, as in the history's rows.
func (s *State) AwaitedNotes() history.Notes {
	return seq.Filter(s.Log.Notes(), func(n history.Note) bool { return s.Awaits(n.Task) })
}
