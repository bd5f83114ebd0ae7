//go:build interop && unix

package tools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// TestPullRequestsOnAForge has three people open pull requests from one commit of
// main, twice over. The first round is caught up after each merge, and the second
// only at its end.
func TestPullRequestsOnAForge(t *testing.T) {
	forge := startGitea(t)
	forge.call(http.MethodPost, "/user/repos", `{"name": "shop", "default_branch": "main"}`)
	url := forge.url + "/team/shop.git"
	founder := testenv.NewRepo(t).WithPrograms()
	founder.Env = append(founder.Env, "no_proxy=127.0.0.1")
	founder.Write(".gsd-state.yml", "branches: [main]\n")
	founder.Write(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: Shop\n")
	for n := 1; n <= 12; n++ {
		founder.Write(fmt.Sprintf(".planning/phases/01-shop/01-%02d-PLAN.md", n), "Plan\n")
	}
	founder.Run("sh", "-ec", "gsd-state init; git add -A; git commit -qm Start; git push -q "+url+" main")
	clone := func() *testenv.Repo {
		dir := filepath.Join(t.TempDir(), "shop")
		founder.Git("clone", "-q", url, dir)
		return founder.At(dir)
	}
	people := []*testenv.Repo{clone(), clone(), clone()}
	people[0].Run("gsd-state", "install")
	people[1].Run("gsd-state", "install")
	catchUp := func() {
		job := clone()
		job.Run("gsd-state", "catch-up", "--push")
		job.Run("gsd-state", "validate", "--strict")
	}

	var want []string
	for round := range 2 {
		for i, person := range people {
			number := 3*round + i + 1
			want = append(want, propose(person, number)...)
			forge.call(http.MethodPost, "/repos/team/shop/pulls", fmt.Sprintf(`{"head": "topic-%d", "base": "main", "title": "Work %[1]d"}`, number))
			job := clone()
			job.Git("switch", "-q", "--detach", fmt.Sprint("origin/topic-", number))
			job.Run("gsd-state", "validate", "--strict")
		}
		for i, person := range people {
			merge := struct{ Do, MergeMessageField string }{Do: []string{"merge", "squash", "rebase"}[(i+round)%3]}
			if merge.Do == "squash" { // as Gitea's page proposes it
				merge.MergeMessageField = person.Git("log", "--reverse", "--format=* %B", "origin/main..")
			}
			forge.call(http.MethodPost, fmt.Sprintf("/repos/team/shop/pulls/%d/merge", 3*round+i+1), string(must(json.Marshal(merge))))
			if round == 0 {
				catchUp()
			}
		}
	}
	catchUp()

	main := clone()
	var got []string
	for _, row := range decode[[]status.Row](main, "gsd-state", "history", "--all", "--json") {
		got = append(got, row.Outcome+" "+row.Task)
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the rows are\n%q, want\n%q", got, want)
	}
	if state := main.Read(".planning/STATE.md"); !strings.Contains(state, "100% (12/12 plans)") {
		t.Errorf("STATE.md is behind:\n%s", state)
	}
	main.Run("gsd-state", "sync", "--check")
}

// propose pushes a branch that fails at a plan and completes two, with git alone.
// It returns the rows that this deserves.
func propose(person *testenv.Repo, number int) (rows []string) {
	branch := fmt.Sprint("topic-", number)
	person.Run("sh", "-ec", "git fetch -q; git switch -q --no-track -c "+branch+" origin/main")
	for n := 2*number - 1; n <= 2*number; n++ {
		id := fmt.Sprintf("01-%02d", n)
		person.Write("src/"+id, "Half\n")
		person.Git("add", "-A")
		person.Git("commit", "-qm", "wip: try", "--trailer", "GSD-Outcome: FAILURE", "--trailer", "GSD-Task: "+id+": flaky")
		person.Write(".planning/phases/01-shop/"+id+"-SUMMARY.md", "Done "+id+"\n")
		person.Git("add", "-A")
		person.Git("commit", "-qm", "feat: finish")
		rows = append(rows, "FAILURE "+id+": flaky", "SUCCESS "+id)
	}
	person.Git("diff", "--exit-code", "origin/main", "--", ".planning/STATE.md")
	person.Git("push", "-q", "origin", branch)
	return rows
}
