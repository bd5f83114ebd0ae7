package report

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Options say what a report covers.
type Options struct {
	// Since is the start of the period to report on, or zero for the whole history.
	Since time.Time
	// Focus chooses the tasks whose commits are examined. If it is nil, they are the tasks completed in the
	// period.
	Focus *Focus
	// Reading, if set, is for a progress meter. It is called twice for each commit, by one goroutine at a time:
	// while git lists the commits, with a total of 0, and while their plans are compared.
	Reading func(done, total int)
}

// A Focus chooses the tasks and commits whose changed files, checks and warnings a report gathers.
type Focus struct {
	// Tasks reports whether to examine the commits of the task with an id, complete or not.
	Tasks func(id string) bool
	// Step names a step that the report must have, even if git knows of no attempt at it.
	Step string
	// Commits, if set, are the only commits to examine.
	Commits map[git.ID]bool
}

// Compile makes the report on the history up to s.Commit. The caller adds the open questions, the work board and
// the run logs.
func Compile(repo state.Repo, s *state.State, options Options) (*Report, error) {
	if options.Reading == nil {
		options.Reading = func(int, int) {}
	}
	options.Since = options.Since.Truncate(time.Second).UTC()
	log, err := readLog(repo, s, options)
	if err != nil {
		return nil, err
	}
	past, err := readPast(repo.Git, log, s, options.Reading)
	if err != nil {
		return nil, err
	}
	projects, err := repo.Projects.All(s.Commit)
	if err != nil {
		return nil, err
	}
	events, err := state.Query(repo, func(v state.View) ([]Event, error) {
		return past.events(func(id git.ID) bool { return len(projects) <= 1 || len(v.Trailers(s.Project, id)) > 0 }), nil
	})
	if err != nil {
		return nil, err
	}
	open := openPlans(s.Progress)
	tasks := tasksOf(events, open)
	past.setStartTimes(tasks, events)
	if options.Focus != nil && options.Focus.Step != "" {
		tasks = withStep(tasks, options.Focus.Step, s, repo.Git.IsShallowClone())
	}

	r := newReport(repo.Git, past, options.Since)
	r.Stuck = past.stuck(tasks, open)
	log.learnTasks(tasks, open)
	if err := (evidenceFinder{past, repo.Git, options}).addEvidence(tasks, open); err != nil {
		if options.Focus != nil {
			return nil, err
		}
		r.Doubts = slices.Insert(r.Doubts, 0, FlagsMayBeMissing(err))
	}
	for _, t := range tasks {
		if !t.Last.Before(r.Since) {
			r.Tasks = append(r.Tasks, *t)
		}
	}
	r.Events = append(r.Events, seq.Filter(events, func(e Event) bool { return !e.Time.Before(r.Since) })...)
	r.count()
	return r, nil
}

// readLog lists the commits up to s.Commit, each with its changes to the plans.
func readLog(repo state.Repo, s *state.State, options Options) (*commitLog, error) {
	reading := func(count int) { options.Reading(count, 0) }
	if s.Plans.OfLists() {
		entries, err := repo.Git.LogOfFiles(s.Commit.ID, slices.Concat(s.Plans.Lists, s.Plans.Archive), reading)
		return newCommitLog(entries), err
	}
	entries, err := repo.Git.Log(s.Commit.ID, string(s.Project), reading)
	if err != nil {
		return nil, err
	}
	// A deleted project can still be reported on, if some commit changed its files.
	hasPast := slices.ContainsFunc(entries, func(entry git.LogEntry) bool { return len(entry.Changes) > 0 })
	if !hasPast && !repo.Projects.Disk.Has(string(s.Project)) {
		return nil, s.Project.ErrNoState()
	}
	return newCommitLog(entries), nil
}

// openPlans returns the incomplete plans that count towards progress, by their normalised ids.
func openPlans(progress plan.Progress) map[string]plan.Plan {
	open := map[string]plan.Plan{}
	for _, phase := range progress.Phases {
		for _, p := range phase.Incomplete() {
			open[plan.TaskKey(p.ID.String())] = p
		}
	}
	return open
}

// withStep makes sure that a report's tasks show the present state of the step that the user asked about. It adds
// an entry if the step has had no attempt yet, or was complete before git saw it.
func withStep(tasks []*Task, step string, s *state.State, isShallow bool) []*Task {
	var last *Task
	for _, t := range tasks {
		if t.key == plan.TaskKey(step) {
			last = t
		}
	}
	p, _ := s.Plans.Find(step)
	added := &Task{Plan: Plan{step, p.Title}, State: Open, Evidence: noEvidence(), key: plan.TaskKey(step), previous: last}
	isOpen := s.Awaits(step) && !hasOnlySummary(p)
	switch {
	case isOpen && (last == nil || last.hasEnded()):
		return append(tasks, added)
	case last == nil:
		added.State, added.Partial = Complete, isShallow
		return append(tasks, added)
	case hasOnlySummary(p):
		last.State = Complete // the plan's SUMMARY exists, though perhaps in no commit
	}
	return tasks
}

// newReport returns a report that says where the project stands, and has no tasks or events yet.
func newReport(repo *git.Repo, past *past, since time.Time) *Report {
	s, progress, next := past.now, past.now.Progress, past.now.Progress.Next
	r := &Report{
		Project: filepath.Base(repo.Path(s.Project.Owner())), Commit: string(s.Commit.ID), Lists: s.Plans.OfLists(), Since: since,
		Plans: Counts{progress.Completed, progress.Written, progress.Total}, Percent: progress.Percent(),
		Next:       Next{string(next.Action), next.Command, next.Description, next.Reason, next.NeedsPerson, next.TaskID()},
		Phases:     seq.Map(progress.Phases, func(phase plan.Phase) Phase { return past.phaseSince(since, phase) }),
		LeftBehind: seq.Map(progress.LeftBehind, PlanOf),
		Doubts:     DoubtsOf(s.Project, progress),
		BurnUp:     past.burnUp(since),
		Archived:   []Phase{}, Tasks: []Task{}, Events: []Event{},
		top: repo.Path("."), dir: repo.Path(s.Project.Owner()),
	}
	if s.Project.IsWorkstream() {
		r.Project += "/" + s.Project.Name()
	}
	for _, phase := range s.Plans.OutOfScope(progress) {
		if phase.State == plan.Archived {
			r.Archived = append(r.Archived, Phase{ID: string(phase.Number), Completed: phase.Completed(), Total: phase.Written(), State: string(phase.State)})
		}
	}
	return r
}

// phaseSince describes a phase, and counts its plans that were completed since a time.
func (p *past) phaseSince(since time.Time, phase plan.Phase) Phase {
	progress := p.now.Progress
	shown := Phase{
		ID: string(phase.Number), Name: phase.Name, Completed: phase.Completed(), Total: phase.Written() + phase.Listed,
		Current: phase.Number == progress.Current.Number && progress.Next.Action != plan.Done, State: string(phase.State),
	}
	for _, member := range phase.All() {
		c := p.lastCompletions[nameOf(member)]
		if member.Complete && (since.IsZero() || c != nil && !c.time.Before(since)) {
			shown.InPeriod++
		}
	}
	return shown
}

// count sets r.Completed and r.Failures from the report's tasks and events.
func (r *Report) count() {
	r.Completed = len(seq.Filter(r.Tasks, func(t Task) bool { return t.State == Complete }))
	r.Failures = len(seq.Filter(r.Events, func(e Event) bool { return e.Outcome.Failed() }))
}

// DoubtsOf returns the problems found in a project's plans, with paths from the top of the
// working tree.
func DoubtsOf(in project.Project, progress plan.Progress) []Doubt {
	return seq.Map(progress.Doubts, func(d plan.Doubt) Doubt { return Doubt{in.File(d.Path), d.Line, d.Message} })
}
