package report

import (
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// Options are what the reader of a report chooses.
type Options struct {
	// Since starts the period. The zero time is the whole history.
	Since time.Time
	// Reading, if set, is called for each commit, by one goroutine at a time:
	// first as git lists them, when total is 0, and again as they are judged.
	Reading func(done, total int)
}

// A Source is the repository and the history from which a report is made.
type Source struct {
	Options
	// Name is what people call the project.
	Name string
	Repo *git.Repo
	// Head is empty before the first commit.
	Head git.ID
	// Log has every commit, with its changes below the planning directory.
	Log []git.LogEntry
	// Diff finds what a commit did to the plans.
	Diff func(git.ID) (plan.Diff, error)
	// Owns, if set, says whether a commit's trailers are meant for this project.
	Owns func(git.ID) bool
	// Dir is the directory of the project's code, from the top of the working tree.
	Dir string
	// Focus chooses the tasks to gather Evidence for. If it is nil, they are those completed
	// in the period.
	Focus *Focus
}

// Standing is where a project stands at the head.
type Standing struct {
	Tree     *plan.Tree
	Progress plan.Progress
	// Rows are those of the history table and its archive, newest first.
	Rows []history.Row
	// Doubts are the problems found in the plans, with paths from the top of the working tree.
	Doubts []Doubt
}

// Compile makes a report.
func Compile(source Source, now Standing) (*Report, error) {
	lineage := newLineage(source.Log)
	past, err := readPast(source, lineage, now.Tree)
	if err != nil {
		return nil, err
	}
	past.catchUp(now.Tree)
	open := map[string]plan.Plan{}
	for _, phase := range now.Progress.Phases {
		for _, p := range phase.All() {
			if !p.Complete {
				open[plan.TaskKey(p.ID.String())] = p
			}
		}
	}
	events := past.events(now)
	histories := source.Focus.withOpen(past.histories(events, open), open)

	since := source.Since.Truncate(time.Second).UTC()
	r := &Report{
		Project: source.Name, Commit: string(source.Head), Since: since,
		Stuck: stuck(histories, open), BurnUp: past.burnUp(since), Tasks: []Task{}, Events: []Event{},
		Doubts: append([]Doubt{}, now.Doubts...), Lists: past.ofLists, Archived: []Phase{},
		top: source.Repo.Path("."), dir: source.Repo.Path(source.Dir),
	}
	for _, phase := range now.Tree.OutOfScope(now.Progress) {
		if phase.State == plan.Archived {
			r.Archived = append(r.Archived, Phase{ID: string(phase.Number), Completed: phase.Completed(), Total: phase.Written(), State: string(phase.State)})
		}
	}
	for _, e := range events {
		if e.Time.Before(since) {
			continue
		}
		r.Events = append(r.Events, e)
		if e.Failed() {
			r.Failures++
		}
	}
	earlier := map[planName]bool{}
	for _, c := range past.completions {
		earlier[nameOf(c.plan)] = c.time.Before(since)
	}
	if err := (inquiry{source, lineage, now.Tree}).addEvidence(histories, open, since); err != nil {
		if source.Focus != nil {
			return nil, err
		}
		r.Doubts = slices.Insert(r.Doubts, 0, Unjudged(err))
	}
	for _, h := range histories {
		if h.Last.Before(since) {
			continue
		}
		r.Tasks = append(r.Tasks, h.Task)
		if h.State == Complete {
			r.Completed++
		}
	}
	r.describe(now.Progress, func(p plan.Plan) bool {
		before, known := earlier[nameOf(p)]
		return since.IsZero() || known && !before
	})
	return r, nil
}

func (r *Report) describe(progress plan.Progress, inPeriod func(plan.Plan) bool) {
	r.Plans = Counts{progress.Completed, progress.Written, progress.Total}
	r.Percent = progress.Percent()
	r.Next = Next{string(progress.Next.Action), progress.Next.Command, progress.Next.Description, progress.Next.Reason, progress.Next.NeedsPerson, progress.Next.TaskID()}
	r.Phases, r.LeftBehind = []Phase{}, []Plan{}
	for _, phase := range progress.Phases {
		shown := Phase{
			ID: string(phase.Number), Name: phase.Name, Completed: phase.Completed(), Total: phase.Written() + phase.Listed,
			Current: phase.Number == progress.Current.Number && progress.Next.Action != plan.Done, State: string(phase.State),
		}
		for _, p := range phase.All() {
			if p.Complete && inPeriod(p) {
				shown.InPeriod++
			}
		}
		r.Phases = append(r.Phases, shown)
	}
	for _, p := range progress.LeftBehind {
		r.LeftBehind = append(r.LeftBehind, Plan{p.ID.String(), p.Title})
	}
}
