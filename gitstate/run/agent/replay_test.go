package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestTranscripts replays what the real programs printed; "make agents RECORD=1"
// records that. A transcript ends with the exit status, unless it was cut off.
func TestTranscripts(t *testing.T) {
	causes := map[string]Cause{
		"success": "", "talk": "", "silence": "", "no-model": "", "rate-limit": Limit, "usage-limit": Limit, "outage": Outage, "overloaded": Outage,
		"no-connection": Outage, "bad-key": Account, "no-credit": Account, "denied": Permission, "untrusted": Permission, "budget": Budget,
		"protected": "", "subagent": "", "not-allowed": Account,
	}
	files, _ := filepath.Glob("testdata/*/*.txt")
	if len(files) < 4*(len(causes)-5) {
		t.Errorf("there are only %d transcripts", len(files))
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name, story := filepath.Base(filepath.Dir(file)), strings.TrimSuffix(filepath.Base(file), ".txt")
		output, status, exited := strings.Cut(string(content), "\nexit status ")
		report, log := read(t, name, output, exited && strings.TrimSpace(status) != "0")
		check := func(ok bool, want string) {
			if !ok {
				t.Errorf("%s: want %s, got %+v", file, want, report)
			}
		}
		cause, known := causes[story]
		check(known && report.Trouble.Cause == cause, "the cause "+string(cause))
		check(report.LastWords != "" && !strings.Contains(log, "[not understood]"), "words alone")
		check(report.Trouble.Remedy != "" == (cause == Account || cause == Permission), "a remedy where the run ends")
		switch story {
		case "success":
			check(report.LastWords == "It is done." && strings.Contains(log, "gsd-state commit --outcome success"), "what it did and said")
			check(report.Usage.Tokens >= 3750 && report.Usage.Tokens <= 5000 && report.Session != "", "three or four requests' tokens, and a session")
			check(report.Usage.Cost() > 0 == named(t, name).ReportsCost(), "a cost if it reports one")
		case "usage-limit":
			check(report.Trouble.Reset.IsZero() == (name == "gemini" || name == "opencode"), "a reset if it names one")
		}
	}
}
