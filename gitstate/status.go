package gitstate

import (
	"fmt"
	"os"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/markdown"
)

// Status is where a project stands, as of a commit.
type Status struct {
	// Project is its planning directory, and Commit is empty before the first.
	Project string `json:"project"`
	Commit  string `json:"commit"`
	// Adopted is set once STATE.md has the regions of gsd-state.
	Adopted bool   `json:"adopted"`
	Plans   Counts `json:"plans"`
	Percent int    `json:"percent"`
	// Phase is the current one, and Phases all those in scope.
	Phase  Phase   `json:"phase"`
	Phases []Phase `json:"phases"`
	Next   Next    `json:"next"`
	// Uncommitted are the plans that are complete on disk only.
	Uncommitted []string `json:"uncommitted"`
	// LeftBehind are the incomplete plans of earlier phases.
	LeftBehind []string     `json:"left_behind"`
	Claims     []board.Item `json:"claims"`
}

// Counts are plans. Total adds to Written those that the roadmap only lists.
type Counts = report.Counts

// A Phase has no ID when none is in scope.
type Phase struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Plans Counts `json:"plans"`
}

// Next is what to do next.
type Next struct {
	// Action is "execute", "plan", "verify" or "done".
	Action      string   `json:"action"`
	Plan        string   `json:"plan"`
	Command     string   `json:"command"`
	Description string   `json:"description"`
	Read        []string `json:"read"`
	// Failures are the attempts at it that failed in a row, newest first.
	Failures []Row `json:"failures"`
}

// A Row is one iteration of the history.
type Row struct {
	N       int       `json:"n"`
	Time    time.Time `json:"time"`
	Outcome string    `json:"outcome"`
	Task    string    `json:"task"`
}

// look returns the current project as of a revision, or of HEAD for "". It
// takes no lock and changes no file of the project.
func (r *Repo) look(revision string) (*view, error) {
	commit, err := r.commitAt(revision)
	if err != nil {
		return nil, err
	}
	p, err := r.current(commit)
	if err != nil {
		return nil, err
	}
	c := r.chronicle(p)
	var v *view
	switch s := c.at(commit.ID); {
	case s.dir == "" && revision != "":
		return nil, fmt.Errorf("%s has no %s; name a later commit", revision, p)
	case s.dir == "" && !r.onDisk(string(p)):
		return nil, errNoState(p)
	case revision == "":
		v = r.glanceAt(p, commit)
	default:
		v = c.view(c.truthOf(s.ID))
	}
	return v, v.err
}

// Status describes a revision, or HEAD for "". It works before Init.
func (r *Repo) Status(revision string) (Status, error) {
	v, err := r.look(revision)
	if err != nil {
		return Status{}, err
	}
	return v.status(revision == ""), v.err
}

func (v *view) status(withWorkingTree bool) Status {
	p := v.standing()
	status := Status{
		Project: string(v.project), Commit: string(v.ID), Adopted: v.adopted,
		Plans: Counts{Completed: p.Completed, Written: p.Written, Total: p.Total}, Percent: p.Percent(),
		Phase: phaseOf(p.Current), Phases: make([]Phase, len(p.Phases)),
		Next: Next{
			Action: string(p.Next.Action), Command: p.Next.Command, Description: p.Next.Description, Read: p.Next.Read,
			Failures: rowsOf(history.Failures(v.log.Table(), p.Next.TaskID())),
		},
		Uncommitted: []string{}, LeftBehind: idsOf(p.LeftBehind), Claims: []board.Item{},
	}
	for i, phase := range p.Phases {
		status.Phases[i] = phaseOf(phase)
	}
	if p.Next.Action == plan.Execute {
		status.Next.Plan = p.Next.Plan.ID.String()
	}
	if withWorkingTree {
		status.Uncommitted = idsOf(v.tree.CompleteOnlyIn(os.DirFS(v.git.Path(string(v.project)))))
		claims, err := board.Claims(v.git)
		if status.Claims = append(status.Claims, claims...); err != nil {
			v.notify("warning: " + err.Error())
		}
	}
	if v.tree.Roadmap == "" {
		v.notify("warning: there is no " + v.project.file(plan.RoadmapFile) + "; `gsd-state init` writes a starter")
	}
	if skipped := v.tree.Skipped; len(skipped) > 0 {
		v.notify("warning: the plans in " + markdown.OneLine(v.project.file(skipped[0])) + " are not counted; see `gsd-state validate`")
	}
	return status
}

func phaseOf(p plan.Phase) Phase {
	return Phase{string(p.Number), p.Name, Counts{Completed: p.Completed(), Written: len(p.Plans), Total: len(p.Plans) + p.Listed}}
}

func idsOf(plans []plan.Plan) []string {
	ids := make([]string, len(plans))
	for i, p := range plans {
		ids[i] = p.ID.String()
	}
	return ids
}

func rowsOf(rows []history.Row) []Row {
	exported := make([]Row, len(rows))
	for i, row := range rows {
		exported[i] = Row{row.N, row.Time, string(row.Outcome), row.Task}
	}
	return exported
}

// History returns the table's rows as of HEAD, newest first, and with all
// those of the archive too.
func (r *Repo) History(all bool) ([]Row, error) {
	v, err := r.look("")
	if err != nil {
		return nil, err
	}
	if all {
		return rowsOf(v.log.All()), v.err
	}
	return rowsOf(v.log.Table()), v.err
}
