//go:build interop

package packages

import (
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// runOnGitLab stands in for a runner with Go's image: it runs a job's lines in one
// shell, on a detached HEAD. The project's address leads to the author's repository.
func runOnGitLab(t *testing.T, recipe string, source, author *testenv.Repo) (out string, err error) {
	t.Helper()
	var jobs map[string]struct {
		Variables map[string]string
		Script    []string
	}
	recipe = strings.NewReplacer("https://github.com/gsd-state/gsd-state", "file://"+source.Dir, "REVISION", "v"+version).Replace(recipe)
	if err := yaml.Unmarshal([]byte(recipe), &jobs); err != nil || len(jobs) != 1 {
		t.Fatalf("not one job: %v", err)
	}
	bin := t.TempDir()
	runner := userWith(t, bin)
	runner.Git("config", "--global", "--remove-section", "user")
	runner.Git("config", "--global", "url."+author.Dir+".insteadOf", "https://oauth2:token@gitlab.invalid:8443/team/app.git")
	runner.Env = append(runner.Env, "GOBIN="+bin, "GIT_ALLOW_PROTOCOL=file", "STATE_TOKEN=token", "CI_COMMIT_BRANCH=main",
		"CI_SERVER_PROTOCOL=https", "CI_SERVER_HOST=gitlab.invalid", "CI_PROJECT_URL=https://gitlab.invalid:8443/team/app")
	build := runner.At(filepath.Join(runner.Dir, "build"))
	for _, job := range jobs {
		clone := []string{"clone", "-q", "file://" + author.Dir, build.Dir}
		if job.Variables["GIT_DEPTH"] != "0" {
			clone = append(clone, "--depth=1")
		}
		runner.Git(clone...)
		sh(build, "git checkout -q --detach; git branch -qD main; git remote set-url origin no-such-place")
		for name, value := range job.Variables {
			build.Env = append(build.Env, name+"="+value)
		}
		out, err = build.Try("bash", "-eo", "pipefail", "-c", strings.Join(job.Script, "\n"))
	}
	return out, err
}

func TestGitLabJobsOfTheManual(t *testing.T) {
	source := release(t)
	author := userWith(t, installed(t, source))
	adopt(author)
	author.Git("config", "receive.denyCurrentBranch", "updateInstead")
	check := func(recipe string, passes bool, want string) {
		t.Helper()
		out, err := runOnGitLab(t, recipe, source, author)
		if wantText(t, out, want); (err == nil) != passes {
			t.Errorf("got %v and:\n%s", err, out)
		}
	}
	validate, catchUp := testenv.Example(t, teams, "GitLab CI"), testenv.Example(t, teams, "Catching up on GitLab")

	author.Write(".planning/phases/01-start/01-01-SUMMARY.md", "Done.\n")
	sh(author, "git add -A; GSD_STATE=0 git commit -qm Stale")
	check(validate, true, "warning")
	check(catchUp, true, "Pushed to origin/main")
	wantText(t, author.Read(stateFile), "50% (1/2 plans)")
	check(catchUp, true, "up to date")

	author.Write(stateFile, author.Read(stateFile)+stray)
	sh(author, "GSD_STATE=0 git commit -qam Damage")
	check(validate, false, "NEXT_START")
}
