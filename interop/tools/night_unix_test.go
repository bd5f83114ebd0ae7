//go:build interop && unix

package tools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// nightAgent notes each call, and does its task.
const nightAgent = `echo "$GSD_TASK" >>"$HOME/calls"
	echo "$GSD_TASK" >>work
	git add -A
	gsd-state commit --outcome success --task "$GSD_TASK" -m "feat: do $GSD_TASK" -m "GSD-Note: assumed for $GSD_TASK"`

// TestANightAsAPullRequest runs the manual's recipes. Each pull request is open
// for two nights, and is then merged by a squash or a rebase.
func TestANightAsAPullRequest(t *testing.T) {
	forge := startGitea(t)
	for name, c := range map[string]struct {
		heading, settings string
		// clone has the flags of a job's new clone. A laptop keeps its own.
		clone []string
	}{
		"laptop":      {heading: "A night as a pull request"},
		"team-laptop": {heading: "A night as a pull request", settings: "branches: [main]\n"},
		"job":         {heading: "In a scheduled job", clone: []string{"--no-tags"}},
		"shallow-job": {heading: "In a scheduled job", settings: "branches: [main]\n", clone: []string{"--depth=1"}},
	} {
		t.Run(name, func(t *testing.T) {
			forge := gitea{t, forge.url}
			api, url := "/repos/team/"+name, forge.url+"/team/"+name+".git"
			laptop := protectedProject(forge, name, c.settings)
			recipe := testenv.Example(t, "../../docs/teams.md", c.heading)
			// night has the agent do one more task, and returns the pull request's text.
			done := 0
			night := func() string {
				clone := laptop
				if c.clone != nil {
					clone = laptop.At(filepath.Join(t.TempDir(), name))
					laptop.Git(append([]string{"clone", "-q", url, clone.Dir}, c.clone...)...)
				}
				done++
				var flags []string
				for n := 1; n <= done; n++ {
					flags = append(flags, fmt.Sprint("--only T", n))
				}
				clone.Run("sh", "-ec", strings.Replace(recipe, "--agent claude", strings.Join(flags, " ")+` -- sh -ec "$AGENT"`, 1))
				return clone.Read("../pull-request.md")
			}
			for i, how := range []string{"squash", "rebase", "squash"} {
				request := map[string]string{"head": "night", "base": "main", "title": "A night", "body": night()}
				forge.call(http.MethodPost, api+"/pulls", string(must(json.Marshal(request))))
				text := night()
				for n := 1; n <= done; n++ {
					if has := strings.Contains(text, fmt.Sprint("assumed for TODO/T", n)); has != (n > done-2) {
						t.Fatalf("T%d is wrong in the text of pull request %d:\n%s", n, i+1, text)
					}
				}
				// The job's recipe also copes with a merged branch that stays.
				forge.call(http.MethodPost, fmt.Sprintf("%s/pulls/%d/merge", api, i+1), fmt.Sprintf(`{"Do": %q, "delete_branch_after_merge": %t}`, how, c.clone == nil || i == 1))
			}
			if got, want := laptop.Run("sh", "-c", `echo $(cat "$HOME/calls")`), "TODO/T1 TODO/T2 TODO/T3 TODO/T4 TODO/T5 TODO/T6"; got != want {
				t.Errorf("the agent was called for %s, want %s", got, want)
			}
			got := laptop.Run("sh", "-ec", `git pull -q; gsd-state clean >/dev/null; git branch; git rev-list --merges --count main; grep -c . work; grep -c '\[x\]' TODO.md`)
			if want := "* main\n0\n6\n6"; got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

// protectedProject returns a clone of six tasks, whose main takes no push and no merge commit.
func protectedProject(forge gitea, name, settings string) *testenv.Repo {
	api := "/repos/team/" + name
	forge.call(http.MethodPost, "/user/repos", fmt.Sprintf(`{"name": %q, "default_branch": "main"}`, name))
	repo := testenv.NewRepo(forge.t).WithPrograms()
	repo.Env = append(repo.Env, "no_proxy=127.0.0.1", "AGENT="+nightAgent)
	repo.Write(".gsd-state.yml", "tasks: [TODO.md]\n"+settings)
	repo.Run("sh", "-ec", `for n in 1 2 3 4 5 6; do echo "- [ ] T$n Part $n"; done >TODO.md
		gsd-state init; git add -A; git commit -qm Start
		git remote add origin `+forge.url+"/team/"+name+`.git; git push -qu origin main`)
	forge.call(http.MethodPatch, api, `{"has_pull_requests": true, "allow_merge_commits": false, "allow_rebase_explicit": false, "default_merge_style": "squash"}`)
	forge.call(http.MethodPost, api+"/branch_protections", `{"rule_name": "main", "enable_push": false}`)
	if out, err := repo.Try("sh", "-ec", `git push origin "$(git commit-tree -p HEAD -m Direct HEAD^{tree}):main"`); err == nil || !strings.Contains(out, "protected") {
		forge.t.Fatalf("main is not protected: %s", out)
	}
	return repo
}
