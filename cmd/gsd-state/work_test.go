package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

const crowd = 32

// workAtOnce runs one work command in each repository, all at once, as the
// agents agent-0, agent-1 and so on. In the arguments, # stands for that number.
func workAtOnce(t *testing.T, repos []*testenv.Repo, args string) []board.Reply {
	t.Helper()
	replies := make([]board.Reply, len(repos))
	var agents sync.WaitGroup
	for n, repo := range repos {
		cmd := repo.Command(programName, strings.Fields(strings.ReplaceAll("work "+args+" --json --agent agent-#", "#", fmt.Sprint(n)))...)
		agents.Go(func() {
			out, err := cmd.Output()
			if json.Unmarshal(out, &replies[n]) != nil || replies[n].Success != (err == nil) {
				t.Errorf("agent-%d: %v\n%s", n, err, out)
			}
		})
	}
	agents.Wait()
	return replies
}

func listWork(tb testing.TB, repo *testenv.Repo, args ...string) (listing board.Listing) {
	tb.Helper()
	if err := json.Unmarshal([]byte(repo.Run(programName, append([]string{"work", "list", "--json"}, args...)...)), &listing); err != nil {
		tb.Fatal(err)
	}
	return listing
}

func checkOneWinner(t *testing.T, replies []board.Reply, after board.Listing) {
	t.Helper()
	owner := after.Items[0].ClaimedBy
	for n, reply := range replies {
		won := owner == fmt.Sprint("agent-", n)
		if reply.Success != won || reply.Item.ClaimedBy != owner || !won && reply.Reason != board.NotAvailable {
			t.Errorf("%q owns the item, and agent-%d was told %+v", owner, n, reply)
		}
	}
}

func TestOneOfManyClaimsWins(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	repo.Git("commit", "--allow-empty", "-m", "start")
	linked := repo.At(filepath.Join(t.TempDir(), "linked"))
	repo.Git("worktree", "add", linked.Dir)
	repo.Run(programName, "work", "add", "Build auth")
	replies := workAtOnce(t, slices.Repeat([]*testenv.Repo{repo, linked}, crowd/2), "claim auth")
	checkOneWinner(t, replies, listWork(t, repo))
}

func TestEachReadyPlanGoesToOneOfManyAgents(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	repo.Write(".planning/ROADMAP.md", "### Phase 1: Core\n\n- [ ] 01-01: A\n- [ ] 01-02: B\n- [ ] 01-03: C\n")
	repo.Git("add", ".")
	repo.Git("commit", "-m", "Plan")
	var won []string
	for _, reply := range workAtOnce(t, slices.Repeat([]*testenv.Repo{repo}, crowd), "claim --next") {
		if reply.Success {
			won = append(won, reply.Item.Description)
		}
	}
	if slices.Sort(won); !slices.Equal(won, []string{"01-01: A", "01-02: B", "01-03: C"}) {
		t.Errorf("the agents won %q", won)
	}
}

func TestAllOfManyAddsSurviveAndReadersSeeWholeBoards(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	const padding = 500
	repo.Write(".hfs/state.md", "## Available Work Items\n\n"+boardSection("Completed", "x", padding))
	written := make(chan struct{})
	go func() {
		defer close(written)
		workAtOnce(t, slices.Repeat([]*testenv.Repo{repo}, crowd), "add Item #")
	}()
	for seen, writing := 0, true; writing; {
		select {
		case <-written:
			writing = false
		default:
		}
		counts := listWork(t, repo).Counts
		if counts.Completed != padding || counts.Available < seen || !writing && counts.Available != crowd {
			t.Errorf("after %d available items a reader saw %v", seen, counts)
		}
		seen = counts.Available
	}
}

func boardSection(title, box string, items int) string {
	var text strings.Builder
	text.WriteString("## " + title + "\n\n")
	for n := range items {
		fmt.Fprintf(&text, "- [%s] Task %d of the project, described in a few more words\n", box, n)
	}
	return text.String()
}

func TestBoardWritersQueueInOrderOfArrival(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	queue := lockedfile.Queue{Dir: filepath.Join(repo.Dir, ".git/gsd-state/locks/board")}
	lock, err := queue.Acquire()
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Release()

	repo.Git("config", "gsd-state.lockTimeout", "100ms")
	out, err := repo.Try(programName, "work", "add", "Too late")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != exitLockTimeout || !strings.Contains(out, "held by pid") {
		t.Errorf("a writer that timed out gave %v: %s", err, out)
	}
	repo.Git("config", "gsd-state.lockTimeout", "5m")

	var writers []*exec.Cmd
	var want []board.Item
	for n := range 8 {
		want = append(want, board.Item{Description: fmt.Sprint("Item ", n), Status: board.Available})
		writer := repo.Command(programName, "work", "add", want[n].Description)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		writers = append(writers, writer)
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			if tickets, _ := filepath.Glob(filepath.Join(queue.Dir, "ticket-*")); len(tickets) == n+2 {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("writer %d did not join the queue", n)
			}
		}
	}
	if got := listWork(t, repo).Items; len(got) > 0 {
		t.Errorf("%v were written out of turn", got)
	}
	lock.Release()
	for _, writer := range writers {
		if err := writer.Wait(); err != nil {
			t.Error(err)
		}
	}
	if got := listWork(t, repo).Items; !slices.Equal(got, want) {
		t.Errorf("the board has %v", got)
	}
}

func TestClonesRaceOnARemoteBoard(t *testing.T) {
	t.Parallel()
	origin := testenv.NewRepo(t, "--bare")
	var clones []*testenv.Repo
	for range 5 {
		clone := origin.At(t.TempDir())
		clone.Git("clone", origin.Dir, ".")
		clone.Git("config", "gsd-state.lockTimeout", "5m")
		clones = append(clones, clone)
	}
	workAtOnce(t, clones, "add Item # --remote origin")
	before := listWork(t, clones[0], "--remote", "origin")
	if before.Counts.Available != len(clones) {
		t.Fatalf("the board has %v", before.Items)
	}
	replies := workAtOnce(t, clones, "claim Item 0 --remote origin")
	checkOneWinner(t, replies, listWork(t, clones[0], "--remote", "origin", "--status", "in_progress"))
}
