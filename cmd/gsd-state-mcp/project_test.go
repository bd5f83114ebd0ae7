package main

import (
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// newProject returns a committed project whose plan 01-03 waits for 01-01 and 01-02.
func newProject(t *testing.T) *testenv.Repo {
	repo := testenv.NewRepo(t).WithPrograms()
	repo.Write(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: Core\n\n- [ ] 01-01: Schema\n- [ ] 01-02: Parser\n- [ ] 01-03: Wiring\n")
	repo.Write(".planning/STATE.md", "# Project State\n")
	for id, wave := range map[string]string{"01-01": "1", "01-02": "1", "01-03": "2"} {
		repo.Write(".planning/phases/01-core/"+id+"-PLAN.md", "---\nwave: "+wave+"\n---\n")
	}
	repo.Git("add", ".")
	repo.Git("commit", "-m", "Plan phase 1")
	return repo
}

func TestStatusNamesNoCommandUnderARun(t *testing.T) {
	t.Parallel()
	repo := newProject(t)
	own := call[status.Status](connect(t, repo, "--agent", "a"), "get_status", `{}`).Next
	repo.Env = append(repo.Env, "GSD_STATE_RUN="+repo.Dir)
	underRun := call[status.Status](connect(t, repo, "--agent", "a"), "get_status", `{}`).Next
	if own.Command == "" || underRun.Command != "" || underRun.Plan != own.Plan {
		t.Errorf("a session is told %+v, and a run's agent %+v", own, underRun)
	}
}

func TestAgentsWorkThroughAPhase(t *testing.T) {
	t.Parallel()
	repo := newProject(t)
	repo.Run("gsd-state", "init")
	repo.Git("commit", "-am", "Adopt gsd-state")
	a, b := connect(t, repo, "--agent", "a"), connect(t, repo, "--agent", "b")
	claim := func(c client, want string) {
		t.Helper()
		if got := c.expect("", "claim_next_plan", `{}`).Item.Description; got != want {
			t.Errorf("claimed %q, want %q", got, want)
		}
	}
	claim(a, "01-01: Schema")
	claim(b, "01-02: Parser")
	b.expect(board.NotAvailable, "claim_next_plan", `{}`)

	repo.Write("half-done.go", "")
	recorded := call[recordResult](a, "record_outcome", `{"outcome": "failure", "task": "01-01", "message": "tests time out"}`)
	if head, dirt := repo.Git("rev-parse", "HEAD"), repo.Git("status", "--porcelain"); recorded.Commit != head || dirt != "?? half-done.go" {
		t.Errorf("recorded %+v; HEAD is %s, and the tree has %q", recorded, head, dirt)
	}
	if next := call[status.Status](b, "get_status", `{}`).Next; next.Plan != "01-02" || len(next.Failures) != 0 {
		t.Errorf("the agent that holds 01-02 is told %+v", next)
	}
	now := call[status.Status](a, "get_status", `{}`)
	if len(now.Claims) != 2 || len(now.Next.Failures) != 1 || now.Next.Failures[0].Task != "01-01: tests time out" {
		t.Errorf("the status is %+v", now)
	}
	if got := call[recordResult](a, "record_outcome", `{"outcome": "success", "task": "01-01"}`); !strings.Contains(strings.Join(got.Notices, " "), "SUMMARY") {
		t.Errorf("a success without a summary gave %+v", got)
	}

	call[recordResult](a, "ask", `{"task": "1-1", "question": "Which\ndatabase?"}`)
	if got := call[status.Status](a, "get_status", `{}`); !got.Next.NeedsPerson || len(got.Questions) != 1 || got.Questions[0].Text != "Which\ndatabase?" {
		t.Errorf("after a question the status is %+v", got)
	}
	call[recordResult](b, "answer", `{"task": "01-01", "answer": "SQLite"}`)
	if got := call[status.Status](a, "get_status", `{}`); got.Next.NeedsPerson || len(got.Questions) != 0 || len(got.Notes) != 2 {
		t.Errorf("after the answer the status is %+v", got)
	}

	repo.Write(".planning/phases/01-core/01-01-SUMMARY.md", "Done.\n")
	repo.Write(".planning/phases/01-core/01-02-SUMMARY.md", "Done.\n")
	repo.Git("add", ".")
	repo.Git("commit", "-m", "Complete wave 1")
	if now := call[status.Status](b, "get_status", `{}`); len(now.Claims) != 0 || now.Percent != 66 {
		t.Errorf("the status is %+v", now)
	}
	claim(b, "01-03: Wiring")
}

func TestProjectToolsWithoutAProject(t *testing.T) {
	t.Parallel()
	c := connect(t, testenv.NewRepo(t), "--agent", "a")
	for name, args := range map[string]string{"get_status": `{}`, "claim_next_plan": `{}`, "record_outcome": `{"outcome": "retry"}`} {
		if reply := c.expect(board.Failed, name, args); !strings.Contains(reply.Message, "gsd-state init") {
			t.Errorf("%s says %q", name, reply.Message)
		}
	}
}
