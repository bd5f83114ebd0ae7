package main

import (
	"slices"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/wave"
)

func TestWaveTools(t *testing.T) {
	t.Parallel()
	repo := newProject(t)
	c := connect(t, repo, "--agent", "a")
	c.expect(board.Reason(wave.NoSession), "get_wave_status", `{}`)
	repo.Run("gsd-state", "wave", "init", "--phase", "1")

	c.expect(board.Reason(wave.Waiting), "update_wave_task", `{"action": "start", "task": "01-03"}`)
	c.expect(board.Reason(wave.IllegalStep), "update_wave_task", `{"action": "verify", "task": "01-01"}`)
	c.expect(board.InvalidInput, "update_wave_task", `{"action": "start", "task": "01-01", "reject": true}`)
	for _, step := range []struct {
		args string
		want wave.Status
	}{
		{`"skip", "message": "not needed"`, wave.Skipped},
		{`"reopen"`, wave.Pending},
		{`"start"`, wave.InProgress},
		{`"block", "message": "too large", "issue_type": "FILE_SIZE_LIMIT"`, wave.Blocked},
		{`"unblock", "workaround": true`, wave.InProgress},
		{`"fail", "message": "tests time out"`, wave.Failed},
		{`"start"`, wave.InProgress},
		{`"complete"`, wave.Completed},
		{`"verify", "checks": [{"command": "echo ran >ran", "expected": ">=50", "actual": ""}]`, wave.Failed},
		{`"start"`, wave.InProgress},
		{`"complete"`, wave.Completed},
		{`"verify", "checks": [{"command": "count", "expected": ">=50", "actual": "52"}, {"command": "test", "expected": "exit 0", "actual": "exit 0"}]`, wave.Verified},
	} {
		if got := call[wave.Result](c, "update_wave_task", `{"task": "01-01", "action": `+step.args+`}`); got.Status != step.want {
			t.Errorf("%s gave %+v, want %s", step.args, got, step.want)
		}
	}
	if repo.Read("ran") != "" {
		t.Error("the server ran a check's command")
	}
	briefing := call[wave.Briefing](c, "get_wave_resume", `{}`)
	if !slices.Equal(briefing.DoNotRepeat, []string{"01-01"}) || briefing.Next.Task != "01-02" {
		t.Errorf("the briefing is %+v", briefing)
	}
	if got := call[wave.Overview](c, "get_wave_status", `{"session_dir": ".planning/phases/01-core"}`); len(got.Waves) != 2 || got.Metrics.TasksVerified != 1 {
		t.Errorf("the overview is %+v", got)
	}
}
