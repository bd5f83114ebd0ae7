package wave

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// largeFile is the size in bytes past which an agent's tools cannot read a file whole.
const largeFile = 500_000

// A Briefing is all that an agent needs to go on after losing its context.
type Briefing struct {
	Summary
	DoNotRepeat []string `json:"do_not_repeat"`
	// Unverified, Skipped and PassedOver are subsets of DoNotRepeat. Unverified tasks still need verifying.
	// PassedOver tasks count as done because, say, "do_not_repeat" lists them, although their own status
	// disagrees.
	Unverified []string `json:"unverified"`
	Skipped    []string `json:"skipped"`
	PassedOver []string `json:"passed_over"`
	InProgress []string `json:"in_progress"`
	// Ready are the tasks that may start now.
	Ready  []string `json:"ready"`
	Issues []Issue  `json:"blocking_issues"`
	// Incomplete are the tasks whose script was killed.
	Incomplete []string `json:"incomplete_scripts"`
	// Notes are what agents have left with `wave note`.
	Notes []string `json:"critical_context"`

	// Healthy is false if any check in Environment failed.
	Healthy     bool      `json:"environment_healthy"`
	Environment []Finding `json:"environment_checks"`
}

// A Finding is the result of one of the checks of "gsd-state wave resume", such as that the dispatch file exists.
type Finding struct {
	Check  string `json:"check"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
}

// A Level says whether a Finding is ok, a warning or a failure.
type Level string

// The levels of a Finding.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Broken  Level = "failed"
)

func healthy(findings ...Finding) bool {
	return !slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Broken })
}

// Resume tells an agent where the waves stand, and checks the files and scripts that they depend on. If the wave
// file is lost, it answers from the dispatch file and the tasks' output files. It changes nothing, and never waits
// for a writer.
func (s *Session) Resume() (Briefing, error) {
	st, fileFinding, err := s.loadOrRebuild()
	if err != nil {
		return Briefing{}, err
	}
	b := Briefing{
		Summary:     s.summarize(st),
		DoNotRepeat: st.ids((*task).done),
		Unverified:  st.ids(func(t *task) bool { return t.done() && t.open() }),
		Skipped:     st.ids(hasStatus(Skipped)),
		PassedOver:  st.ids(isPassedOver),
		InProgress:  st.ids(func(t *task) bool { return t.status == InProgress && t.open() }),
		Ready:       st.ids(st.isReady),
		Issues:      st.issues(),
		Incomplete:  st.ids(s.scriptKilled),
		Notes:       st.notes(),
		Environment: []Finding{fileFinding, s.checkSource(st), s.checkScripts(st), s.checkOutputs(st), s.checkSizes()},
	}
	if len(b.PassedOver) > 0 {
		tasks := seq.Map(b.PassedOver, func(id string) string { return id + " is " + st.find(id).statusInWords() })
		detail := "do_not_repeat or a completed wave contradicts these tasks: " + notice.Abridge(tasks, 5) + "; `gsd-state wave reopen ID` has one done again"
		b.Environment = append(b.Environment, Finding{"passed_over", Warning, detail})
	}
	b.Healthy = healthy(b.Environment...)
	return b, nil
}

// loadOrRebuild reads the wave file, or rebuilds it in memory if it is lost. The Finding tells the user which.
func (s *Session) loadOrRebuild() (*state, Finding, error) {
	st, err := s.load()
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Reason == NoSession && ospath.Exists(s.usualDispatch()) {
		const missing = "the wave file is missing, so this comes from the dispatch and the outputs; run `gsd-state wave recover`"
		var report Report
		st, err := s.rebuild(&report, nil, Source{}, time.Now())
		return st, Finding{"state_file", Broken, strings.Join(append([]string{missing}, report.Notes...), "; ")}, err
	}
	if err != nil {
		return nil, Finding{}, err
	}
	if n := len(st.contradictions()); n > 0 {
		return st, Finding{"state_file", Warning, fmt.Sprintf("contradictions in the wave file: %d; see `gsd-state wave validate`", n)}, nil
	}
	return st, Finding{"state_file", OK, "the wave file agrees with itself"}, nil
}

// isReady reports whether a task may start now.
func (s *state) isReady(t *task) bool {
	return t.startable() && t.wave.waitsFor == nil && s.unfinishedDependency(t) == nil
}

func (s *Session) checkSource(st *state) Finding {
	source, err := s.trustedSource(st)
	if err != nil {
		return Finding{"source", Broken, err.Error()}
	}
	path := displayPath(source.path())
	if !ospath.Exists(source.path()) {
		return Finding{"source", Broken, path + " is missing; restore it, since `gsd-state wave recover` needs it"}
	}
	return Finding{"source", OK, path + " exists"}
}

func (s *Session) checkScripts(st *state) Finding {
	if killed := st.ids(s.scriptKilled); len(killed) > 0 {
		return Finding{"scripts", Broken, "incomplete script runs: " + notice.Abridge(killed, 5) + "; check what they left, and run them again"}
	}
	if running := st.ids((*task).scriptUnfinished); len(running) > 0 {
		return Finding{"scripts", Warning, "scripts still running: " + notice.Abridge(running, 5)}
	}
	return Finding{"scripts", OK, "no script run was cut short"}
}

func (s *Session) checkOutputs(st *state) Finding {
	var missing []string
	for _, t := range st.tasks() {
		if !hasStatus(Completed, Verified)(t) || !t.done() {
			continue
		}
		for _, name := range textsOf(t.entry.Get("script_output_files")) {
			if !s.hasOutput(name) {
				missing = append(missing, name+" of "+t.id)
			}
		}
	}
	if len(missing) > 0 {
		return Finding{"outputs", Warning, "missing script outputs: " + notice.Abridge(missing, 3)}
	}
	return Finding{"outputs", OK, "no script output is missing"}
}

// hasOutput reports whether a script's output file exists. A wave file that git tracks is not trusted, so its
// paths count only inside the working tree.
func (s *Session) hasOutput(name string) bool {
	if err := s.checkStored(s.path(name)); err != nil {
		return false
	}
	return ospath.Exists(s.path(name))
}

func (s *Session) checkSizes() Finding {
	var large []string
	for _, file := range s.files() {
		if file.size > largeFile {
			large = append(large, fmt.Sprintf("%s (%d kB)", displayPath(s.path(file.name)), file.size/1000))
		}
	}
	if len(large) > 0 {
		return Finding{"file_sizes", Warning, "over 500 kB: " + notice.Abridge(large, 5) + "; use `gsd-state section list|get|put`, not a whole read"}
	}
	return Finding{"file_sizes", OK, "no file is over 500 kB"}
}

// Note stores a text for "gsd-state wave resume" to show. With replace, it drops the earlier notes.
func (s *Session) Note(text string, replace bool) error {
	_, err := s.change(func(st *state, _ time.Time) (*task, error) {
		summary := st.root.Ensure("compaction_summary", emptyObject{})
		if replace {
			summary.Set("critical_context", emptyList{})
		} else if !summary.Get("critical_context").IsArray() {
			summary.Set("critical_context", st.notes())
		}
		if text != "" {
			summary.Get("critical_context").Append(text)
		}
		return nil, nil
	})
	return err
}

func (s *state) notes() []string {
	return textsOf(s.root.Get("compaction_summary").Get("critical_context"))
}

// textsOf reads a list of strings. A single string counts as a list of one.
func textsOf(v *jsondoc.Value) []string {
	if text := v.Text(); text != "" {
		return []string{text}
	}
	return v.Texts()
}
