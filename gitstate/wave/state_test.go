package wave

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func mustRead(t interface{ Fatal(...any) }, content string) *state {
	s, err := read(FileName, []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func oneTask(status Status) string {
	return fmt.Sprintf(`{"task_registry": {"T": {"wave": 1, "status": %q}}}`, status)
}

func TestTransitionTable(t *testing.T) {
	table := map[Status]map[Action]Status{
		Pending:    {Start: InProgress, Skip: Skipped},
		InProgress: {Complete: Completed, Fail: Failed, Block: Blocked, Skip: Skipped},
		Completed:  {Verify: Verified, Reopen: Pending},
		Failed:     {Start: InProgress, Skip: Skipped},
		Blocked:    {Unblock: InProgress, Skip: Skipped},
		Verified:   {Reopen: Pending},
		Skipped:    {Reopen: Pending},
	}
	for from, legal := range table {
		for _, action := range Actions() {
			moved, err := mustRead(t, oneTask(from)).apply(Step{Action: action, Task: "T"}, noon)
			_, refused := errors.AsType[*Refusal](err)
			if to, ok := legal[action]; ok && (err != nil || moved.status != to) || !ok && !refused {
				t.Errorf("%s from %s: %+v, %v", action, from, moved, err)
			}
		}
	}
}

func TestWhatATaskWaitsFor(t *testing.T) {
	s := mustRead(t, `{"wave_status": {"wave_2": {}}, "wave_dependencies": {"wave_2": ["wave_1"], "wave_10": ["wave_2"]}, "task_registry": {
		"A": {"wave": 1}, "B": {"wave": 1, "depends_on": ["A"]}, "C": {"wave": 10}, "D": {"wave": 3}}}`)
	if ready := s.ids(s.isReady); !slices.Equal(ready, []string{"A", "D"}) {
		t.Errorf("%v are ready", ready)
	}
	for id, want := range map[string]string{"B": "it waits for A", "C": "wave 10 waits for wave 1,"} {
		if _, err := s.apply(Step{Action: Start, Task: id}, noon); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("starting %s gives %v, want %s", id, err, want)
		}
	}
}

func TestATaskThatWaitsForALaterWaveIsNotCalledDone(t *testing.T) {
	s := mustRead(t, `{"wave_dependencies": {"wave_2": ["wave_1"]}, "task_registry": {"A": {"wave": 1, "depends_on": ["B"]}, "B": {"wave": 2}}}`)
	if next := s.next(); next.Task != "A" || next.Command != "gsd-state wave validate" {
		t.Errorf("the next step is %+v", next)
	}
}

func TestALongCycleIsAbridged(t *testing.T) {
	got := describeCycle(strings.Fields("a b c d e f g h i j a"), strings.ToUpper)
	if !strings.HasSuffix(got, "G waits for H waits for … waits for A") {
		t.Errorf("got %s", got)
	}
}

func TestIssueWrittenByHand(t *testing.T) {
	for id, stored := range map[string]string{"": "null", "T": `"T"`, "gone": `"gone"`} {
		s := mustRead(t, `{"blocking_issue": {"task_id": `+stored+`, "resolution_status": "UNRESOLVED"}, `+oneTask(InProgress)[1:])
		next := s.next()
		if _, err := s.apply(Step{Action: next.Action, Task: next.Task}, noon); err != nil || next.Action != Unblock || next.Task != id || s.status() != InProgress {
			t.Errorf("an issue of %s: %v gives %v, and the session is %s", stored, next, err, s.status())
		}
	}
}

func TestContradictions(t *testing.T) {
	want := []string{
		"4 status is completed, but the tasks make it in_progress",
		"6 wave_status.wave_1.status is missing, but the tasks make it completed",
		"6 wave_status.wave_3.status is missing, but the tasks make it pending",
		"6 wave_status.wave_3.tasks lacks INDEX, which is pending in wave_3",
		"8 wave_2 lists GHOST, which is not in task_registry",
		"8 wave_status.wave_2.status is pending, but the tasks make it in_progress",
		"18 API is completed, but counts as verified: its validation passed, or verified_tasks holds it",
		`22 CLI has the unknown status "ready_for_execution", which counts as pending`,
		`22 CLI has the unknown priority "SOON"`,
		"27 wave_dependencies names wave_1, which does not exist",
		"28 do_not_repeat holds LINT, which is completed with a failed validation, so it is passed over",
		"30 metrics.total_tasks is 6, but the tasks make it 5",
		"30 metrics.tasks_verified is 0, but the tasks make it 1",
		"31 metrics.waves_completed is 1, but the tasks make it 2",
		"31 metrics.current_wave is 0, but the tasks make it 2",
	}
	var got []string
	for _, p := range Validate([]byte(fixture(t, "by-hand.json"))) {
		if got = append(got, fmt.Sprint(p.Line, " ", p.What)); p.Kind != Contradiction {
			t.Errorf("%v is %s", p, p.Kind)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestAWriteKeepsWhatIsNotOurs(t *testing.T) {
	for _, eol := range []string{"\n", "\r\n"} {
		s := mustRead(t, "\uFEFF"+strings.ReplaceAll(fixture(t, "by-hand.json"), "\n", eol))
		if _, err := s.apply(Step{Action: Verify, Task: "LINT"}, noon); err != nil {
			t.Fatal(err)
		}
		rest := string(s.save(noon))
		if strings.Count(rest, "\n") != strings.Count(rest, eol) {
			t.Errorf("the line endings are mixed: %q", rest)
		}
		for _, kept := range []string{
			"\uFEFF{", `"owner": {"team": "docs", "budget": 1.50},`, eol + eol, `"tasks": ["API", "GHOST", "CLI"]`, `Lint \u2192 fix`, `"warnings"`,
			`"reviewer_notes": ["keep <b> & such"],`, `"wave": "2"`, "ready_for_execution", `"verified_tasks": ["LINT", "API"], "later": true }`, `"scripts_ready": 2,`,
		} {
			var found bool
			if _, rest, found = strings.Cut(rest, kept); !found {
				t.Fatalf("%q is lost or out of order in\n%s", kept, s.doc.Bytes())
			}
		}
	}
}

func TestUnusableFiles(t *testing.T) {
	for _, test := range []struct {
		content string
		line    int
		kind    Kind
		what    string
	}{
		{"", 1, NotJSON, "ends too soon"},
		{"{\n\"task_registry\": {\n\"A\n", 3, NotJSON, "in string literal"},
		{"{\n\"a\": [1,\n", 2, NotJSON, "ends too soon"},
		{"{\n<<<<<<< HEAD\n}", 2, NotJSON, "column 1: invalid character '<'"},
		{"[]", 1, Unusable, "the file is not an object"},
		{"{}", 1, Unusable, "neither a task_registry"},
		{"{\n\"schema_version\": \"2.0\"}", 2, UnknownVersion, `"2.0"`},
		{"{\"task_registry\": {\"A\": {\"wave\": 1},\n\"A\": {}}}", 2, Unusable, "duplicate task_registry.A: it is on line 1 too"},
		{"{\"task_registry\": {\"A\": {\"wave\": 1},\n\"a\": {}}}", 2, Unusable, "duplicate task a"},
		{"{\"wave_status\": {\"wave_1\": {\"tasks\": [\"A\"]},\n\"wave_2\": {\"tasks\": [\"A\"]}}}", 2, Unusable, "duplicate task A"},
		{"{\"wave_status\": {}, \"wave_dependencies\": {\n\"wave_1\": [\"wave_2\"], \"wave_2\": [\"wave_1\"]}}", 2, Unusable, "wave_1 waits for wave_2 waits for wave_1"},
		{`{"task_registry": {"A": {"wave": 1, "depends_on": ["A"]}}}`, 1, Unusable, "A waits for A"},
		{`{"task_registry": {"A": {}}}`, 1, Unusable, "A is in no wave"},
		{`{"task_registry": {"A": {"wave": 1.5}}}`, 1, Unusable, `"1.5" is not a wave`},
		{`{"task_registry": {}, "errors": "none"}`, 1, Unusable, "errors is not a list"},
	} {
		problems := Validate([]byte(test.content))
		if len(problems) != 1 || problems[0].Line != test.line || problems[0].Kind != test.kind || !strings.Contains(problems[0].What, test.what) {
			t.Errorf("%q has the problems %#v", test.content, problems)
		}
	}
}

func TestAdvance(t *testing.T) {
	outcomes := []string{"SUCCESS", "FAILURE", "ABORTED", "RETRY", "", "SKIPPED"}
	for from, want := range map[Status][]Status{
		Pending:    {Completed, Failed, Failed, InProgress, InProgress, Pending},
		InProgress: {Completed, Failed, Failed, InProgress, InProgress, InProgress},
		Failed:     {Completed, Failed, Failed, InProgress, InProgress, Failed},
		Blocked:    {Completed, Blocked, Blocked, Blocked, Blocked, Blocked},
		Completed:  slices.Repeat([]Status{Completed}, 6),
		Verified:   slices.Repeat([]Status{Verified}, 6),
		Skipped:    slices.Repeat([]Status{Skipped}, 6),
	} {
		for i, outcome := range outcomes {
			out, err := Advance([]byte(oneTask(from)), []Event{{Task: "other", Outcome: "SUCCESS"}, {Task: "t", Outcome: outcome, Time: noon}})
			got := mustRead(t, string(out)).find("T").status
			if err != nil || got != want[i] || got == from && from != Failed && string(out) != oneTask(from) {
				t.Errorf("%q moves a %s task to %s, %v:\n%s", outcome, from, got, err, out)
			}
		}
	}
}

func TestLateEventsYield(t *testing.T) {
	const later = `"2026-03-01T12:00:01Z"`
	for content, moves := range map[string]bool{
		`{"task_registry": {"T": {"wave": 1, "started_at": "2026-03-01T12:00:00Z"}}}`:       true,
		`{"task_registry": {"T": {"wave": 1, "started_at": ` + later + `}}}`:                false,
		`{"errors": [{"task_id": "T", "timestamp": ` + later + `}], ` + oneTask(Failed)[1:]: false,
		`{"started_at": ` + later + `, ` + oneTask(Pending)[1:]:                             false,
		`{"started_at": ` + later + `, "source": {"phase": "1"}, ` + oneTask(Pending)[1:]:   true,
	} {
		out, err := Advance([]byte(content), []Event{{Task: "T", Outcome: "SUCCESS", Time: noon, Late: true}})
		if err != nil || (string(out) != content) != moves {
			t.Errorf("%s becomes %s, %v", content, out, err)
		}
	}
}

func TestACommitDoesNotUndoAReopening(t *testing.T) {
	s := mustRead(t, oneTask(Verified))
	if _, err := s.apply(Step{Action: Reopen, Task: "T"}, noon); err != nil {
		t.Fatal(err)
	}
	reopened := s.save(noon)
	for after, want := range map[time.Duration]Status{-time.Minute: Pending, time.Minute: Completed} {
		out, _ := Advance(reopened, []Event{{Task: "T", Outcome: "SUCCESS", Time: noon.Add(after)}})
		if got := mustRead(t, string(out)).find("T").status; got != want {
			t.Errorf("a commit of %s later makes the task %s", after, got)
		}
	}
}

func planned(t interface{ Fatal(...any) }, dispatch string) []byte {
	s := mustRead(t, emptyFile)
	tasks, err := readDispatch(dispatchName, []byte(dispatch))
	if err == nil {
		_, err = At(".").merge(s, tasks, noon)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s.save(noon)
}

func TestNoHistoryMakesTheFileContradictItself(t *testing.T) {
	first := planned(t, fixture(t, "dispatch.md"))
	ids := rapid.SampledFrom(idsOf(mustRead(t, string(first)).tasks()))
	events := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Event {
		return Event{Task: ids.Draw(t, "task"), Outcome: rapid.SampledFrom([]string{"SUCCESS", "FAILURE", "RETRY"}).Draw(t, "outcome"), Time: noon}
	}), 1, 3)
	testenv.Property(t, func(t *rapid.T) {
		content := first
		for range rapid.IntRange(0, 25).Draw(t, "steps") {
			if s := mustRead(t, string(content)); rapid.IntRange(0, 4).Draw(t, "kind") == 4 {
				commits := events.Draw(t, "events")
				content, _ = Advance(content, commits)
				if again, _ := Advance(content, commits); !bytes.Equal(again, content) {
					t.Fatalf("a second run changes the file to\n%s", again)
				}
			} else {
				step := Step{Task: ids.Draw(t, "task")}
				step.Action = rapid.SampledFrom(append(s.find(step.Task).legalSteps(), Verify)).Draw(t, "action")
				for _, passed := range rapid.SliceOfN(rapid.Bool(), 0, 1).Draw(t, "checks") {
					step.Checks = append(step.Checks, Check{Passed: passed})
				}
				if _, err := s.apply(step, noon); err == nil {
					content = s.save(noon)
				}
			}
			if problems := Validate(content); len(problems) > 0 {
				t.Fatalf("%v in\n%s", problems, content)
			}
		}
		// From wherever that led, doing what is next ends with all verified.
		s := mustRead(t, string(content))
		for steps := 0; s.status() != Completed; steps++ {
			if _, err := s.apply(Step{Action: s.next().Action, Task: s.next().Task}, noon); err != nil || steps > 4*len(s.tasksByKey) {
				t.Fatalf("stuck at %v: %v", s.next(), err)
			}
			s.recompute(noon)
		}
	})
}

func TestMeets(t *testing.T) {
	for _, test := range []struct {
		actual, expected string
		want             bool
	}{
		{"13", "13", true}, {"130", "13", false}, {"50", ">=50", true}, {"50", "> 50", false}, {"9", "<10", true},
		{"", ">=0", false}, {"1.0", "=1", true}, {"<b>", "<b>", true}, {"1.10", "1.1", false},
	} {
		if meets(test.actual, test.expected) != test.want {
			t.Errorf("%q meets %q: %t", test.actual, test.expected, !test.want)
		}
	}
}

func TestStatedStatus(t *testing.T) {
	for output, want := range map[string]Status{
		"STATUS: SUCCESS": Verified, "# W2\r\n\r\n**Status:** ✅ success\r\n": Verified, "## STATUS: SUCCESS": Verified,
		"STATUS: PARTIAL\n\nSTATUS: SUCCESS": Failed, "STATUS: SUCCESS | FAILED": Completed, "Never print STATUS: SUCCESS": Completed, " \n": "",
	} {
		if got := statedStatus([]byte(output)); got != want {
			t.Errorf("%q states %q, want %q", output, got, want)
		}
	}
}

func TestSalvageKeepsEveryWholeTask(t *testing.T) {
	first := string(planned(t, fixture(t, "dispatch.md")))
	after := func(task string) string {
		content, _ := Advance([]byte(first), []Event{{Task: task, Outcome: "SUCCESS", Time: noon}})
		return string(content)
	}
	for want, damaged := range map[string]string{
		"[JOIN]":          strings.Replace(after("JOIN"), `"last_updated"`, `"last_updated`, 1),
		"[W2-001]":        "\xff\xfe" + strings.Join(strings.Split(after("W2-001"), ""), "\x00") + "\x00",
		"[CHECK]":         "```json\n" + after("CHECK") + "```\n",
		"[W3-SCAN]":       strings.Replace(after("W3-SCAN"), `"wave_dependencies": {`, `"wave_dependencies": {"wave_2": ["wave_3"],`, 1),
		"[W2-002]":        "<<<<<<< ours\n" + after("W2-001") + "=======\n" + strings.Replace(after("W2-002"), `"W2-001": {`, `"W2-001": {"reopened_at": "2026-03-02T00:00:00Z",`, 1) + ">>>>>>> theirs\n",
		"[W2-001 W2-002]": "<<<<<<< ours\n" + after("W2-001") + "||||||| base\n" + first + "=======\n" + after("W2-002") + ">>>>>>> theirs\n",
	} {
		s, err := salvage(FileName, []byte(damaged))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(mustRead(t, string(s.save(noon))).ids(hasStatus(Completed))); got != want || len(s.tasksByKey) != 5 {
			t.Errorf("of %d tasks %s are completed, want %s", len(s.tasksByKey), got, want)
		}
	}
}

// Whatever can be read or salvaged can be written, and is then settled.
func FuzzWaveFile(f *testing.F) {
	byHand := fixture(f, "by-hand.json")
	f.Add([]byte(byHand))
	f.Add([]byte(byHand[:len(byHand)/2]))
	f.Add([]byte(oneTask(Blocked)))
	f.Fuzz(func(t *testing.T, content []byte) {
		Validate(content)
		s, err := salvage(FileName, content)
		if err != nil || s.cycles() != nil {
			return
		}
		_, _ = s.apply(Step{Action: s.next().Action, Task: s.next().Task}, noon)
		saved := s.save(noon)
		if again := mustRead(t, string(saved)).save(noon); !bytes.Equal(again, saved) {
			t.Fatalf("a second write changes\n%s\nto\n%s", saved, again)
		}
	})
}
