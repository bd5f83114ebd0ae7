package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// read gives a program's output to a Reader in small pieces.
func read(t testing.TB, name, output string, failed bool) (report Report, log string) {
	t.Helper()
	var logged strings.Builder
	r := Read(named(t, name), Job{BudgetUSD: 1}, &logged)
	if _, err := io.CopyBuffer(r, struct{ io.Reader }{strings.NewReader(output)}, make([]byte, 7)); err != nil {
		t.Fatal(err)
	}
	_ = r.Close()
	return r.Report(failed, nil), logged.String()
}

const talk = `Invalid API key. You've hit your limit. API Error: 502. fatal: .git/index.lock: Read-only file system`

func TestEvents(t *testing.T) {
	for _, c := range []struct {
		name, about, output string
		failed              bool
		want                Cause
	}{
		{"claude", "what it says and reads", `{"type":"assistant","message":{"content":[{"type":"text","text":"` + talk + `"}]}}
{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":"` + talk + `"}]}}
{"type":"result","is_error":true,"subtype":"error_max_turns"}`, true, ""},
		{"claude", "a retry that worked", `{"type":"system","subtype":"api_retry","error":"rate_limit"}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash"}]}}`, false, ""},
		{"claude", "cut off while it retries", `{"type":"system","subtype":"api_retry","error":"unknown","error_status":null}`, false, Outage},
		{"claude", "a warning of a limit", `{"type":"rate_limit_event","rate_limit_info":{"status":"allowed_warning","resetsAt":1}}`, true, ""},
		{"claude", "paid use past a limit", `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","isUsingOverage":true}}`, false, ""},
		{"claude", "an error in the result alone", `{"type":"result","subtype":"success","is_error":true,"result":"API Error: 500"}`, true, Outage},
		{"claude", "a tool that it can do without", `{"type":"result","permission_denials":[{"tool_name":"WebFetch"}]}`, false, ""},
		{"claude", "a denied write", `{"type":"result","permission_denials":[{"tool_name":"Write"}]}`, false, Permission},
		{"claude", "no event", "Error: Invalid API key\n", true, Account},
		{"codex", "what it says and reads", `{"type":"item.completed","item":{"type":"agent_message","text":"` + talk + `"}}
{"type":"item.completed","item":{"type":"command_execution","command":"cat notes; false","status":"failed","aggregated_output":"x\nfatal: .git/a: Read-only file system"}}`, true, ""},
		{"codex", "a reconnection that worked", `{"type":"error","message":"Reconnecting... 1/5 (stream disconnected)"}` + "\n" + `{"type":"turn.completed"}`, false, ""},
		{"codex", "a commit in the sandbox", `{"type":"item.completed","item":{"type":"command_execution","command":"git commit","status":"failed",` +
			`"aggregated_output":"ok\nfatal: Unable to create '/p/.git/index.lock': Read-only file system\n"}}`, false, Permission},
		{"codex", "a sandbox that cannot start", `{"type":"item.completed","item":{"type":"command_execution","command":"ls","status":"failed",` +
			`"aggregated_output":"bwrap: No permissions to create a new namespace\n"}}`, false, Permission},
		{"gemini", "what it says and reads", `{"type":"message","role":"user","content":"` + talk + `"}
{"type":"message","role":"assistant","content":"` + talk + `"}
{"type":"tool_result","status":"error","output":"` + talk + `"}`, true, ""},
		{"gemini", "a file that no mode lets it edit", `{"type":"tool_use","tool_name":"write_file","tool_id":"a"}
{"type":"tool_result","tool_id":"a","error":{"type":"policy_violation","message":"Modifying build configuration files requires confirmation"}}`, false, ""},
		{"gemini", "a denied commit", `{"type":"tool_use","tool_name":"run_shell_command","tool_id":"a","parameters":{"command":"git add -A"}}
{"type":"tool_result","tool_id":"a","error":{"type":"policy_violation","message":"Tool execution denied by policy."}}`, false, Permission},
		{"gemini", "a tool that the model made up", `{"type":"tool_result","tool_id":"a","error":{"type":"tool_not_registered"}}`, false, ""},
		{"opencode", "what it says and reads", `{"type":"text","part":{"text":"` + talk + `"}}
{"type":"tool_use","part":{"tool":"bash","state":{"output":"` + talk + `"}}}`, true, ""},
		{"opencode", "an empty account with the status of a limit", `{"type":"error","error":{"data":{"message":"No.","statusCode":429,"responseBody":"insufficient_quota"}}}`, true, Account},
		{"opencode", "a status alone", `{"type":"error","error":{"data":{"message":"No.","statusCode":503}}}`, true, Outage},
	} {
		for _, output := range []string{c.output, "\uFEFF" + strings.ReplaceAll(c.output, "\n", "\r\n\n") + "\r\n"} {
			if report, _ := read(t, c.name, output, c.failed); report.Trouble.Cause != c.want {
				t.Errorf("%s, %s: want %q, got %+v", c.name, c.about, c.want, report.Trouble)
			}
		}
	}
}

func TestARetryAfterHeaderNamesTheReset(t *testing.T) {
	report, _ := read(t, "opencode", `{"type":"error","error":{"data":{"statusCode":429,"responseHeaders":{"retry-after":"7200"}}}}`, true)
	if wait := time.Until(report.Trouble.Reset); wait < time.Hour || wait > 2*time.Hour {
		t.Errorf("the wait is %v", wait)
	}
}

func TestWhatIsNotUnderstoodIsLogged(t *testing.T) {
	report, log := read(t, "claude", `a warning
{"type":"brand_new","text":"hello"}
{"type":"assistant","message":"of another shape"}
[1, 2]
{"type":"assistant","mess
{"type":"result","result":"Done.","usage":7,"total_cost_usd":0.5}`, false)
	want := "a warning\n" + `[not understood] {"type":"brand_new","text":"hello"}` + "\n[1, 2]\n" + `[not understood] {"type":"assistant","mess` + "\nDone.\n"
	if log != want || report.LastWords != "Done." || *report.Usage.CostUSD != 0.5 {
		t.Errorf("got %+v and the log\n%s", report, log)
	}
}

func TestAMessageInPartsIsOne(t *testing.T) {
	part := func(text string) string { return `{"type":"message","role":"assistant","content":"` + text + "\"}\n" }
	report, log := read(t, "gemini", part("I look")+part(".")+`{"type":"tool_use","tool_name":"glob","parameters":{"pattern":"*"}}`+"\n"+part("There is ")+part("none."), false)
	if log != "I look.\n[glob] *\nThere is none.\n" || report.LastWords != "There is none." {
		t.Errorf("got %q and the log\n%s", report.LastWords, log)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for _, name := range []string{"claude", "typed"} {
		r := Read(named(t, name), Job{}, io.Discard)
		megabyte := strings.Repeat("x", 1<<20)
		fmt.Fprint(r, megabyte, megabyte, megabyte, "\n", `{"type":"result","result":"`, megabyte, megabyte, megabyte, `","total_cost_usd":2}`)
		_ = r.Close()
		report := r.Report(false, nil)
		if held := cap(r.lines.line) + cap(r.plain) + cap(r.logged); held > 2*maxLine {
			t.Errorf("%s holds %d bytes", name, held)
		}
		if utf8.RuneCountInString(report.LastWords) != shortLineLength || name == "claude" && report.Usage.CostUSD == nil {
			t.Errorf("%s: got %+v", name, report)
		}
	}
}

func TestACutStringIsStillJSON(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		text := strings.Repeat("x", maxString-5) + rapid.StringOf(rapid.SampledFrom([]rune("\\\"u\n\x01<a"))).Draw(t, "end")
		line, _ := json.Marshal([]string{text, "next"})
		var got []string
		s := splitter{each: func(line []byte) { _ = json.Unmarshal(line, &got) }}
		_, _ = s.Write(append(line, '\n'))
		if len(got) != 2 || got[0] != text[:min(len(text), maxString)] || got[1] != "next" {
			t.Fatalf("got %d strings", len(got))
		}
	})
}
