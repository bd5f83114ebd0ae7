package wave

import "github.com/gsd-state/gsd-state/internal/jsondoc"

// An Overview is every wave and task of a session. Its counts and statuses are computed from
// the tasks, not read from the file's summaries.
type Overview struct {
	Summary
	Issues  []Issue `json:"blocking_issues"`
	Metrics Metrics `json:"metrics"`
	Waves   []Wave  `json:"waves"`
}

// A Wave is a group of tasks that may run side by side.
type Wave struct {
	Number    int    `json:"wave"`
	Status    Status `json:"status"`
	DependsOn []int  `json:"depends_on"`
	// WaitsFor is an unfinished wave that must come first, if there is one.
	WaitsFor *int `json:"waits_for"`
	Verified int  `json:"verified"`
	// Skipped includes the tasks that are passed over.
	Skipped int    `json:"skipped"`
	Tasks   []Task `json:"tasks"`
}

// A Task is a piece of work.
type Task struct {
	ID          string `json:"id"`
	Status      Status `json:"status"`
	Priority    string `json:"priority"`
	Description string `json:"description"`
	// PassedOver is set if another part of the file says that the task is done, though its own
	// entry does not.
	PassedOver bool `json:"passed_over,omitempty"`
}

// Overview reads the session. It never waits for a writer.
func (s *Session) Overview() (Overview, error) {
	st, err := s.load()
	if err != nil {
		return Overview{}, err
	}
	o := Overview{s.summarize(st), st.issues(), st.metrics(), []Wave{}}
	for _, w := range st.waves {
		view := Wave{Number: w.number, Status: w.status(), DependsOn: []int{}, Verified: w.count(is(Verified)), Tasks: []Task{}}
		view.Skipped = w.count((*task).closed) - view.Verified
		for _, earlier := range w.after {
			view.DependsOn = append(view.DependsOn, earlier.number)
		}
		if w.waitsFor != nil {
			view.WaitsFor = &w.waitsFor.number
		}
		for _, t := range w.tasks {
			view.Tasks = append(view.Tasks, Task{t.id, t.status, t.text("priority"), t.text("description"), t.passedOver})
		}
		o.Waves = append(o.Waves, view)
	}
	return o, nil
}

// A Summary is a session in a line or two.
type Summary struct {
	Dir      string   `json:"session_directory"`
	Status   Status   `json:"status"`
	Progress string   `json:"progress"`
	Next     NextStep `json:"next"`
	// Phase is the one whose plans the tasks are, if they are plans.
	Phase string `json:"phase,omitempty"`
}

// Summary reads the session. It never waits for a writer.
func (s *Session) Summary() (Summary, error) {
	st, err := s.load()
	if err != nil {
		return Summary{}, err
	}
	return s.summarize(st), nil
}

func (s *Session) summarize(st *state) Summary {
	return Summary{fromHere(s.Dir), st.status(), st.progress(), st.next(), s.sourceOf(st).Phase}
}

// context returns what agents have noted for whoever resumes.
func (s *state) context() []string {
	return textsOf(s.root.Get("compaction_summary").Get("critical_context"))
}

// textsOf reads a list of strings. A single string counts as a list of one.
func textsOf(v *jsondoc.Value) []string {
	if text := v.Text(); text != "" {
		return []string{text}
	}
	return v.Texts()
}
