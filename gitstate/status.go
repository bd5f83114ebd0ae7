package gitstate

import (
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/fold"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/report"
	runner "github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// Status is where a project stands, as of a commit.
type Status struct {
	// Project is its planning directory, and Commit is empty before the first.
	Project string `json:"project"`
	Commit  string `json:"commit"`
	// Lists is set if each phase is a task list, and each plan a box.
	Lists bool `json:"lists"`
	// Adopted is set once STATE.md has the regions of gsd-state.
	Adopted bool   `json:"adopted"`
	Plans   Counts `json:"plans"`
	Percent int    `json:"percent"`
	// Phase is the current one, and Phases all those in scope.
	Phase  Phase   `json:"phase"`
	Phases []Phase `json:"phases"`
	// OutOfScope are those that do not count, with the state "archived" or "excluded".
	OutOfScope []Phase `json:"out_of_scope"`
	Next       Next    `json:"next"`
	// Uncommitted are the plans that are complete on disk only.
	Uncommitted []string `json:"uncommitted"`
	// LeftBehind are the incomplete plans of earlier phases, or the first open box
	// of each list that work has left.
	LeftBehind []string     `json:"left_behind"`
	Claims     []board.Item `json:"claims"`
	Doubts     []Doubt      `json:"doubts"`
	// Questions are those that await an answer, oldest first.
	Questions []Note `json:"questions"`
	// Notes are the questions and answers of the next step.
	Notes []Note `json:"notes"`
	// HooksMissed is set if commits have passed without the hooks.
	HooksMissed bool `json:"hooks_missed"`
	// Run is the one that is under way in this working tree, if any.
	Run *LiveRun `json:"run,omitempty"`
}

// PhaseLabel names one of the phases in a sentence: "phase 2 (API)".
func (s Status) PhaseLabel(p Phase) string {
	if s.Lists {
		return "list " + p.ID
	}
	return strings.TrimSuffix("phase "+p.ID+" ("+p.Name+")", " ()")
}

// Count returns "2/3 plans", and says how many phases are unplanned, if any.
func (s Status) Count() string {
	p := plan.Progress{Completed: s.Plans.Completed, Total: s.Plans.Total, Nouns: plan.Nouns{Plan: s.unit()}}
	for _, phase := range s.Phases {
		if phase.State == string(plan.Unplanned) && phase.Plans.Total == 0 && !s.Lists {
			p.Unplanned++
		}
	}
	return p.Count()
}

// A Doubt is something in the files that may make an answer wrong.
type Doubt = report.Doubt

// A Place is a line of a file, from the top of the working tree. Line is 0 for a
// whole file or directory.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// Counts are plans. Total adds to Written those that the roadmap only lists.
type Counts = report.Counts

// A Phase has no ID when none is in scope.
type Phase struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Plans Counts `json:"plans"`
	// Path is the phase's list or directory, if it has one.
	Path string `json:"path"`
	// State is "unplanned", "open", "unverified", "gaps", "human", "complete" or
	// "closed". Reason says why, and Cause where to see that.
	State  string `json:"state"`
	Reason string `json:"reason"`
	Cause  Place  `json:"cause"`
}

// Next is what to do next.
type Next struct {
	// Action is "execute", "plan", "verify" or "done".
	Action      string   `json:"action"`
	Plan        string   `json:"plan"`
	Command     string   `json:"command"`
	Description string   `json:"description"`
	Read        []string `json:"read"`
	// Reason says why this is next, and Place where to see that.
	Reason string `json:"reason"`
	Place
	// NeedsPerson is set if an agent cannot do this alone.
	NeedsPerson bool `json:"needs_person"`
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

// Status describes a revision, or HEAD for "". It works before Init. While a
// run has the checkout, "" is the user's branch.
func (r *Repo) Status(revision string) (Status, error) {
	defer r.viewUsersBranch()()
	s, err := r.state(revision)
	if err != nil {
		return Status{}, err
	}
	r.warnOfNoPlans(s)
	return r.status(s, revision == ""), s.Err()
}

func (r *Repo) status(s *derive.State, withWorkingTree bool) Status {
	p := s.Progress
	status := Status{
		Project: string(s.Project), Commit: string(s.Commit.ID), Lists: p.OfLists, Adopted: s.Adopted,
		Plans: Counts{Completed: p.Completed, Written: p.Written, Total: p.Total}, Percent: p.Percent(),
		Phase: phaseOf(s.Project, p.Current), Phases: make([]Phase, len(p.Phases)),
		Uncommitted: []string{}, LeftBehind: plan.IDs(p.LeftBehind), Claims: []board.Item{}, Doubts: doubtsOf(s.Project, p),
		Questions: r.wholeNotes(s, awaitedNotes(s).Unanswered()),
	}
	r.aim(&status, s, p.Next)
	for i, phase := range p.Phases {
		status.Phases[i] = phaseOf(s.Project, phase)
	}
	status.OutOfScope = []Phase{}
	for _, phase := range s.Plans.OutOfScope(p) {
		status.OutOfScope = append(status.OutOfScope, phaseOf(s.Project, phase))
	}
	if withWorkingTree {
		status.Run = runner.HomeOf(r.git).Live()
		if status.Run == nil && r.usersTip != "" {
			r.notify(notice.Warn("a run was killed while it had your checkout; this is about your own branch\nhint: a new `gsd-state run` finishes its attempt, and goes back to that"))
		}
		if r.usersTip == "" {
			status.Uncommitted = plan.IDs(s.Plans.CompleteOnlyIn(plan.Source{Planning: r.projects.Disk.FS(string(s.Project)), Root: r.projects.Disk.FS(".")}))
			// A run folds when it lands, whatever the hooks do.
			status.HooksMissed = status.Run == nil && !project.IsAttempt(r.git) && fold.HooksMissed(r.reader, s)
		}
		claims, err := board.Claims(r.git)
		r.warn(err)
		status.Claims = append(status.Claims, claims...)
	}
	return status
}

// aim makes a step the next one of a status.
func (r *Repo) aim(status *Status, s *derive.State, next plan.Next) {
	status.Next, status.Notes = nextOf(s, next), r.wholeNotes(s, awaitedNotes(s).About(next.TaskID()))
}

func nextOf(s *derive.State, next plan.Next) Next {
	if _, isAsked := awaitedNotes(s).Open(next.TaskID()); isAsked {
		next.NeedsPerson, next.Reason = true, "A question awaits `gsd-state answer "+shell.Word(next.TaskID())+" -m TEXT`."
	}
	return Next{
		Action: string(next.Action), Plan: next.Plan.ID.String(), Command: next.Command, Description: next.Description, Read: next.Read,
		Reason: next.Reason, Place: placeOf(s.Project, next.Place), NeedsPerson: next.NeedsPerson,
		Failures: rowsOf(history.Failures(s.Log.Table(), next.TaskID())),
	}
}

func phaseOf(in project.Project, p plan.Phase) Phase {
	return Phase{
		ID: string(p.Number), Name: p.Name, Plans: Counts{Completed: p.Completed(), Written: p.Written(), Total: p.Written() + p.Listed},
		Path: placeOf(in, plan.Place{Path: p.Path}).Path, State: string(p.State), Reason: p.Reason, Cause: placeOf(in, p.Cause),
	}
}

func placeOf(in project.Project, place plan.Place) Place {
	if place.Path == "" {
		return Place{}
	}
	return Place{in.File(place.Path), place.Line}
}

func doubtsOf(in project.Project, p plan.Progress) []Doubt {
	doubts := make([]Doubt, len(p.Doubts))
	for i, d := range p.Doubts {
		doubts[i] = Doubt{Path: in.File(d.Path), Line: d.Line, Message: d.Message}
	}
	return doubts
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
	defer r.viewUsersBranch()()
	s, err := r.state("")
	if err != nil {
		return nil, err
	}
	if all {
		return rowsOf(s.Log.All()), s.Err()
	}
	return rowsOf(s.Log.Table()), s.Err()
}
