package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

func (c client) update(reason board.Reason, action, description string) board.Reply {
	c.t.Helper()
	return c.expect(reason, "update_work_item", fmt.Sprintf(`{"action": %q, "description": %q}`, action, description))
}

func TestTwoAgentsShareTheBoard(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	a, b := connect(t, repo, "--agent", "a"), connect(t, repo, "--agent", "b")
	a.update("", "add", "Build auth")
	a.expect("", "update_work_item", `{"action": "add", "description": "", "new_description": "Build search"}`)
	a.expect(board.InvalidInput, "update_work_item", `{"action": "claim", "description": "auth", "new_description": "Rename"}`)
	b.update(board.Duplicate, "add", "Build auth")
	b.update(board.NotFound, "claim", "Deploy")
	if reply := b.update(board.Ambiguous, "claim", "Build"); len(reply.Candidates) != 2 {
		t.Errorf("candidates are %v", reply.Candidates)
	}
	a.update("", "claim", "auth")
	if reply := b.update(board.NotAvailable, "claim", "auth"); reply.Item.ClaimedBy != "a" || strings.Contains(reply.Hint, "--force") {
		t.Errorf("the loser is told %+v", reply)
	}
	b.update(board.NotOwner, "complete", "auth")
	b.update(board.NotOwner, "release", "auth")

	listing := call[board.Listing](b, "get_work_items", `{"status": "in_progress"}`)
	if len(listing.Items) != 1 || listing.Items[0].ClaimedAt.IsZero() || listing.Counts != (board.Counts{Available: 1, InProgress: 1}) {
		t.Errorf("the listing is %+v", listing)
	}
	a.update("", "release", "auth")
	b.update("", "claim", "auth")
	b.update("", "complete", "auth")
	a.update(board.AlreadyComplete, "claim", "auth")
	if got := repo.Run("gsd-state", "work", "list"); !strings.Contains(got, "1 available, 0 in progress, 1 completed") {
		t.Errorf("the command line sees %s", got)
	}
}

func TestParallelCallsOfOneClient(t *testing.T) {
	t.Parallel()
	c := connect(t, testenv.NewRepo(t), "--agent", "a")
	var calls sync.WaitGroup
	for n := range 32 {
		calls.Go(func() { c.update("", "add", fmt.Sprint("Item ", n)) })
	}
	calls.Wait()
	if got := call[board.Listing](c, "get_work_items", `{}`).Counts; got.Available != 32 {
		t.Errorf("the board has %v", got)
	}
}

func TestLockTimeout(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	repo.Git("config", "gsd-state.lockTimeout", "100ms")
	c := connect(t, repo, "--agent", "a")
	lock, err := lockedfile.Queue{Dir: filepath.Join(repo.Dir, ".git/gsd-state/locks/board")}.Acquire()
	if err != nil {
		t.Fatal(err)
	}
	c.update(board.LockTimeout, "add", "Build auth")
	c.expect("", "get_work_items", `{}`)
	lock.Release()
	c.update("", "add", "Build auth")
}

func TestRemoteBoard(t *testing.T) {
	t.Parallel()
	origin, repo := testenv.NewRepo(t, "--bare"), testenv.NewRepo(t)
	repo.Git("remote", "add", "origin", origin.Dir)
	connect(t, repo, "--agent", "a", "--remote", "origin").update("", "add", "Build auth")
	if got := origin.Git("show", "refs/gsd-state/board:state.md"); !strings.Contains(got, "- [ ] Build auth") {
		t.Errorf("the remote has %s", got)
	}
}

func TestMemoryOutlivesTheSession(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	first := connect(t, repo, "--agent", "a")
	first.expect("", "update_agent_memory", `{"section": "notes", "content": "gone"}`)
	first.expect("", "update_agent_memory", `{"section": "notes", "content": "one"}`)
	first.expect("", "update_agent_memory", `{"section": "notes", "content": "## Subtasks\ntwo", "append": true}`)
	if got := call[board.Memory](connect(t, repo, "--agent", "a"), "get_agent_memory", `{}`); got != (board.Memory{Agent: "a", Notes: "one\n## Subtasks\ntwo"}) {
		t.Errorf("the next session reads %#v", got)
	}
	if got := call[board.Memory](connect(t, repo, "--agent", "b"), "get_agent_memory", `{}`); got != (board.Memory{Agent: "b"}) {
		t.Errorf("another agent reads %#v", got)
	}
}
