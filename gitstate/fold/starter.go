package fold

import (
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

const starterState = `# Project State

## Current Position

## Notes

Write what you like here.

gsd-state keeps the position, the next action and the history.
`

// Starters returns the files that `gsd-state init` creates: a STATE.md and a roadmap, each
// only if neither the working tree nor head has one.
func Starters(r state.Repo, onDisk *state.State, head *git.Commit) ([]Update, error) {
	var starters []Update
	p := onDisk.Project
	if starter := onDisk.Plans.Starter; starter != nil {
		lacksPlans, err := state.Query(r, func(v state.View) (bool, error) {
			files := v.Files(p)
			return files.Plans(files.At(head.ID)).Starter != nil, nil
		})
		if err != nil {
			return nil, err
		}
		if lacksPlans {
			starters = append(starters, Update{Path: p.File(starter.Path), New: []byte(starter.Content(onDisk.Progress))})
		}
	}
	exists, err := r.Projects.HasState(p, head)
	if err != nil {
		return nil, err
	}
	if !exists {
		starters = append(starters, Update{Path: p.State(), New: []byte(starterState)})
	}
	return starters, nil
}
