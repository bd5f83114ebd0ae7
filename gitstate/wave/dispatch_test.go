package wave

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func fixture(tb testing.TB, name string) string {
	tb.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

func TestDispatch(t *testing.T) {
	const want = `map[0:[] 2:[] 3:[2] 4:[0 2 3]]
W2-001 2 HIGH "Compare a | b" "II" "remediation-outputs/compare.md" [] false
W2-002 2 CRITICAL "Write the rest" "" "" [] false
W3-SCAN 3 HIGH "Scan" "" "" [] true
JOIN 4 MEDIUM "Join" "" "" [] false
CHECK 4 MEDIUM "Check" "" "" [JOIN] false`
	clean := fixture(t, "dispatch.md")
	for name, text := range map[string]string{
		"clean": clean, "as Windows saves it": "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\r\n"),
		"CR": strings.ReplaceAll(clean, "\n", "\r"), "no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
		"blank lines": strings.ReplaceAll(clean, "|\n| W", "|\n\n| W"),
	} {
		planned, err := readDispatch(dispatchName, []byte(text))
		got := fmt.Append(nil, planned.waves)
		for _, p := range planned.tasks {
			got = fmt.Appendf(got, "\n%s %d %s %q %q %q %v %t", p.id, p.Wave, p.Priority, p.Description, p.TargetSection, p.OutputFile, p.DependsOn, p.IsScript)
		}
		if string(got) != want || err != nil {
			t.Errorf("%s: got %v\n%s", name, err, got)
		}
		if len(planned.notes) != 2 || !strings.Contains(planned.notes[0], "W3-FIX-{page}") || !strings.Contains(planned.notes[1], "wave 0") {
			t.Errorf("%s: the notes are %q", name, planned.notes)
		}
	}
}

const depending = "| ID | Depends on |\n|---|---|\n"

func TestDependsOnColumn(t *testing.T) {
	for cell, want := range map[string]string{
		"": "[] 0", "—": "[] 0", "None": "[] 0", "a-2": "[A-2] 0", "`A-3`, **A-1**.": "[A-1 A-3] 0", "A-1<br>A-2 and B-2": "[A-1 A-2 B-2] 0",
		"A-1 to A-3": "[A-1 A-2 A-3] 0", "A-1..A-3": "[A-1 A-2 A-3] 0", "Wave 1 complete": "[A-1 A-2 A-3] 0", "A-1 (its 2 tables)": "[A-1] 0",
		"A-1, A-9": "[A-1] 1", "the client's answer": "[] 1",
	} {
		text := "## Wave 1\n" + depending + "| A-1 |\n| A-2 |\n| A-3 |\n## Wave 2\n" + depending + "| B-1 | " + cell + " |\n| B-2 |\n"
		planned, err := readDispatch(dispatchName, []byte(text))
		if err != nil {
			t.Fatalf("%q: %v", cell, err)
		}
		if got := fmt.Sprint(planned.tasks[3].DependsOn, len(planned.notes)); got != want {
			t.Errorf("%q gives %s and the notes %q, want %s", cell, got, planned.notes, want)
		}
	}
}

func TestAWaveColumnStandsInForHeadings(t *testing.T) {
	text := "| ID | Wave |\n|---|---|\n| A | 2 |\n| B | 1 |\n| C | |\n| A | 3 |\n"
	planned, err := readDispatch(dispatchName, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	const want = "map[1:[] 2:[1]] 2 [line 5: C is under no wave's heading, and is left out]"
	if got := fmt.Sprint(planned.waves, len(planned.tasks), planned.notes); got != want {
		t.Errorf("got %s", got)
	}
}

func TestBadDispatch(t *testing.T) {
	const table = "| ID |\n|---|\n| A |\n"
	for text, want := range map[string]string{
		"#\x00#\x00":                                         ":1: it has NUL bytes",
		"# Notes\n":                                          ":1: there are no tasks",
		"## Wave 1\n" + table + "| a |\n":                    ":5: duplicate task a: it is on line 4 too",
		"## Wave 1\nGate: wave 9\n" + table:                  ":2: the gate of wave 1 names wave 9",
		"## Wave 1\nGate: 2\n" + table + "## Wave 2":         ":2: dependency cycle: wave 1 waits for wave 2 waits for wave 1",
		"## Wave 1\n" + table + "## Wave 1b: Extra\n":        `:5: "Wave 1b: Extra" is not a wave's heading`,
		"## Wave 1\n" + depending + "| A | B |\n| B | A |\n": ":4: dependency cycle: A waits for B waits for A",
		"## Wave 1\n" + depending + "| A | B |\n## Wave 2\n" + depending + "| B | |\n": ":4: A depends on B of the later wave 2",
	} {
		if _, err := readDispatch(dispatchName, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzDispatch(f *testing.F) {
	f.Add([]byte(fixture(f, "dispatch.md")))
	session := At(f.TempDir())
	f.Fuzz(func(t *testing.T, content []byte) {
		planned, err := readDispatch(dispatchName, content)
		if err != nil {
			return
		}
		s := mustRead(t, emptyFile)
		if _, err := session.merge(s, planned, noon); err != nil {
			t.Fatal(err)
		}
		if problems := Validate(s.save(noon)); len(problems) > 0 {
			t.Fatal(problems)
		}
	})
}
