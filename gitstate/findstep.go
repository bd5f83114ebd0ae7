package gitstate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// findStep returns the full id of the step that a person means. Of several that
// fit, it takes the one that is likely, if just one is.
func findStep(s *derive.State, task string, likely []string) (string, error) {
	task = markdown.OneLine(task)
	fits := plan.IDs(s.Plans.Candidates(task))
	if len(fits) == 0 {
		fits = stepsCalled(task, append(phaseSteps(s.Progress), likely...))
	}
	if chosen := slices.DeleteFunc(slices.Clone(fits), func(id string) bool { return !slices.Contains(likely, id) }); len(chosen) == 1 {
		fits = chosen
	}
	if len(fits) == 1 {
		return fits[0], nil
	}
	return "", errWhichTask(task, fits, append(slices.Clone(likely), openSteps(s)...))
}

func phaseSteps(progress plan.Progress) []string {
	steps := []string{progress.Next.TaskID()}
	for _, phase := range progress.Phases {
		steps = append(steps, plan.Next{Action: plan.Write, Phase: phase.Number}.TaskID(), plan.Next{Action: plan.Verify, Phase: phase.Number}.TaskID())
	}
	return steps
}

// openSteps starts with what comes next.
func openSteps(s *derive.State) (steps []string) {
	if s.Progress.Next.Action != plan.Done {
		steps = append(steps, s.Progress.Next.TaskID())
	}
	for _, phase := range s.Progress.Phases {
		steps = append(steps, plan.IDs(slices.DeleteFunc(slices.Clone(phase.All()), func(p plan.Plan) bool { return p.Complete }))...)
	}
	return steps
}

// stepsCalled returns the ids that a task names, with or without their list.
func stepsCalled(task string, ids []string) []string {
	key := plan.TaskKey(task)
	return distinct(slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return plan.TaskKey(id) != key && plan.TaskKey(path.Base(id)) != key
	}))
}

// errWhichTask offers the ids that fit, or else others, those that are alike first.
func errWhichTask(task string, fits, others []string) error {
	const shown = 5
	why, candidates := fmt.Sprintf("%.60q is in %d lists", task, len(fits)), fits
	if len(fits) == 0 {
		why, candidates = fmt.Sprintf("there is no task %.60q", task), distinct(others)
		slices.SortStableFunc(candidates, func(a, b string) int { return likeness(task, b) - likeness(task, a) })
	}
	if len(candidates) == 0 {
		return fmt.Errorf("%s, and none is open; see `gsd-state status`", why)
	}
	list := strings.Join(candidates[:min(len(candidates), shown)], ", ")
	if more := len(candidates) - shown; more > 0 {
		list += fmt.Sprintf(", and %d more", more)
	}
	return fmt.Errorf("%s; the candidates are %s", why, list)
}

// likeness counts the runs of three letters that a typed task shares with an id.
func likeness(task, id string) (shared int) {
	const run, enough = 3, 60
	task, id = strings.ToLower(task[:min(len(task), enough)]), strings.ToLower(id)
	for i := run; i <= len(task); i++ {
		if strings.Contains(id, task[i-run:i]) {
			shared++
		}
	}
	return shared
}

func distinct(ids []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}
