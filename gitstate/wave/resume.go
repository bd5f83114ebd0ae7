package wave

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// largeFile is the size past which an agent's tools cannot read a file whole.
const largeFile = 500_000

// A Briefing is all that an agent needs to go on after losing its context.
type Briefing struct {
	Summary
	DoNotRepeat []string `json:"do_not_repeat"`
	// Unverified are those of DoNotRepeat that still need verifying.
	Unverified []string `json:"unverified"`
	// Skipped are those of DoNotRepeat that `wave skip` gave up. PassedOver are
	// those whose entry disagrees with do_not_repeat or with their completed wave.
	Skipped    []string `json:"skipped"`
	PassedOver []string `json:"passed_over"`
	InProgress []string `json:"in_progress"`
	// Ready are the tasks that may start now.
	Ready  []string `json:"ready"`
	Issues []Issue  `json:"blocking_issues"`
	// Incomplete are the tasks whose script was killed.
	Incomplete []string `json:"incomplete_scripts"`
	Context    []string `json:"critical_context"`

	// Healthy is false if a finding is Broken.
	Healthy     bool      `json:"environment_healthy"`
	Environment []Finding `json:"environment_checks"`
}

// A Finding is the result of an environment check.
type Finding struct {
	Check  string `json:"check"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
}

// A Level is how good a Finding is.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Broken  Level = "failed"
)

func healthy(findings ...Finding) bool {
	return !slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Broken })
}

// Resume reads the session and checks its environment. If the wave file is
// lost it answers from the dispatch and the outputs. It changes nothing, and
// never waits for a writer.
func (s *Session) Resume() (Briefing, error) {
	file := Finding{"state_file", OK, "the wave file agrees with itself"}
	st, err := s.load()
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Reason == NoSession && ospath.Exists(s.usualDispatch()) {
		file.Level, file.Detail = Broken, "the wave file is missing, so this comes from the dispatch and the outputs; run `gsd-state wave recover`"
		var rebuilt Report
		st, rebuilt, err = s.rebuild(nil, Source{}, time.Now())
		file.Detail = strings.Join(append([]string{file.Detail}, rebuilt.Notes...), "; ")
	}
	if err != nil {
		return Briefing{}, err
	}
	b := Briefing{
		Summary:     s.summarize(st),
		DoNotRepeat: st.ids((*task).done),
		Unverified:  st.ids(func(t *task) bool { return t.done() && t.open() }),
		Skipped:     st.ids(is(Skipped)),
		PassedOver:  st.ids(isPassedOver),
		InProgress:  st.ids(func(t *task) bool { return t.status == InProgress && t.open() }),
		Ready:       st.ready(),
		Issues:      st.issues(),
		Incomplete:  st.ids(s.killed),
		Context:     st.context(),
	}
	if file.Level == OK {
		if n := len(st.contradictions()); n > 0 {
			file.Level, file.Detail = Warning, fmt.Sprintf("contradictions in the wave file: %d; see `gsd-state wave validate`", n)
		}
	}
	b.Environment = []Finding{file, s.checkSource(st), s.checkRuns(st), s.checkOutputs(st), s.checkSizes()}
	if len(b.PassedOver) > 0 {
		b.Environment = append(b.Environment, st.passedOverFinding(b.PassedOver))
	}
	b.Healthy = healthy(b.Environment...)
	return b, nil
}

func (s *state) passedOverFinding(ids []string) Finding {
	var tasks []string
	for _, id := range ids {
		tasks = append(tasks, id+" is "+s.find(id).standing())
	}
	return Finding{"passed_over", Warning, "do_not_repeat or a completed wave contradicts these tasks: " + notice.Abridge(tasks, 5) + "; `gsd-state wave reopen ID` has one done again"}
}

func (s *Session) checkSource(st *state) Finding {
	source, err := s.storedSource(st)
	if err != nil {
		return Finding{"source", Broken, err.Error()}
	}
	path := shown(source.path())
	if !ospath.Exists(source.path()) {
		return Finding{"source", Broken, path + " is missing; restore it, since `gsd-state wave recover` needs it"}
	}
	return Finding{"source", OK, path + " exists"}
}

func (s *Session) checkRuns(st *state) Finding {
	if killed := st.ids(s.killed); len(killed) > 0 {
		return Finding{"scripts", Broken, "incomplete script runs: " + notice.Abridge(killed, 5) + "; check what they left, and run them again"}
	}
	if running := st.ids((*task).launched); len(running) > 0 {
		return Finding{"scripts", Warning, "scripts still running: " + notice.Abridge(running, 5)}
	}
	return Finding{"scripts", OK, "no script run was cut short"}
}

func (s *Session) checkOutputs(st *state) Finding {
	var missing []string
	for _, t := range st.tasks() {
		for _, name := range textsOf(t.entry.Get("script_output_files")) {
			if is(Completed, Verified)(t) && t.done() && (s.checkStored(s.path(name)) != nil || !ospath.Exists(s.path(name))) {
				missing = append(missing, name+" of "+t.id)
			}
		}
	}
	if len(missing) > 0 {
		return Finding{"outputs", Warning, "missing script outputs: " + notice.Abridge(missing, 3)}
	}
	return Finding{"outputs", OK, "no script output is missing"}
}

func (s *Session) checkSizes() Finding {
	var large []string
	for _, file := range s.files() {
		if file.size > largeFile {
			large = append(large, fmt.Sprintf("%s (%d kB)", shown(s.path(file.name)), file.size/1000))
		}
	}
	if len(large) > 0 {
		return Finding{"file_sizes", Warning, "over 500 kB: " + notice.Abridge(large, 5) + "; use `gsd-state section list|get|put`, not a whole read"}
	}
	return Finding{"file_sizes", OK, "no file is over 500 kB"}
}
