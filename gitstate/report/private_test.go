package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

func TestThePageHasNoOutputOfAnAgent(t *testing.T) {
	quoted := runlog.Quote("the agent committed nothing", "PRIVATE")
	r := reportSaying("T1")
	r.Runs = nil
	r.Events[0].Text, r.Stuck[0].Failures[0].Text = quoted, quoted[:len(quoted)-1]+"…"
	for _, ending := range []string{quoted, "ended by an error: the agent cannot work: PRIVATE; log in", "the agent failed alike at T1 and T2: PRIVATE: x"} {
		r.Runs = append(r.Runs, runlog.Run{
			Message: ending,
			Left:    []runlog.Event{{Kind: runlog.Parked, Task: "T2", Message: "failed once: " + quoted}},
			Attempts: []runlog.Event{
				{Kind: runlog.Failure, Task: "T1", Message: quoted, Output: "PRIVATE"},
				{Kind: runlog.Wait, Message: "PRIVATE"},
				{Kind: runlog.Halted, Message: "PRIVATE", Cause: "account"},
			},
		})
	}
	page := string(r.HTML(time.UTC))
	if strings.Contains(page, "PRIVAT") {
		t.Error("the page quotes the agent")
	}
	for _, want := range []string{">the agent committed nothing<", ">limit<", ">account<", "the agent cannot work<", "alike at T1 and T2<"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if r.Events[0].Text != quoted || r.Runs[0].Attempts[0].Message != quoted {
		t.Error("the report has lost the agent's words")
	}
}

func TestThePageMasksSecrets(t *testing.T) {
	t.Setenv("OUR_TOKEN", "hush-1a2b3c")
	r := reportSaying("hush-1a2b3c hush-4d5e6f API_KEY=hush postgres://app:hush@db")
	r.Questions = append(r.Questions, Note{Task: "T2", Text: strings.Repeat("a", 495) + " hush-1a2b3c"})
	r.dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(r.dir, ".env"), []byte("STRIPE=hush-4d5e6f\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if page := string(r.HTML(time.UTC)); strings.Contains(page, "hush") || !strings.Contains(page, "API_KEY=***") {
		t.Error("the page has a secret")
	}
}
