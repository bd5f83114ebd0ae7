//go:build interop

package packages

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const (
	teams     = "../../docs/teams.md"
	stateFile = ".planning/STATE.md"
	stray     = "<!-- NEXT_START -->\n"
)

func installed(t *testing.T, source *testenv.Repo) (bin string) {
	t.Helper()
	prefix := t.TempDir()
	source.Run("make", "install", "PREFIX="+prefix)
	return filepath.Join(prefix, "bin")
}

func TestPreCommitHooksOfTheManual(t *testing.T) {
	source := release(t)
	source.Run("pre-commit", "validate-manifest", ".pre-commit-hooks.yaml")
	bin := installed(t, source)
	for _, id := range []string{"gsd-state-validate", "gsd-state-validate-system"} {
		t.Run(id, func(t *testing.T) {
			user := userWith(t, bin)
			adopt(user)
			sh(user, "gsd-state uninstall")
			if id == "gsd-state-validate" {
				user.Env = append(user.Env, "PATH="+newUser(t).Run("printenv", "PATH"))
			}
			user.Write(".pre-commit-config.yaml", strings.NewReplacer("https://github.com/gsd-state/gsd-state", source.Dir,
				"REVISION", "v"+version, "gsd-state-validate", id).Replace(testenv.Example(t, teams, "The pre-commit framework")))
			user.Write("docs/STATE.md", stray)
			sh(user, "pre-commit install; git add -A; git commit -qm 'Not our file'")

			sound := user.Read(stateFile) + "\nA decision.\n"
			user.Write(stateFile, sound+stray)
			out, err := user.Try("git", "commit", "-am", "Damage")
			if wantText(t, out, "Failed", stateFile+":"); err == nil {
				t.Error("a damaged file was committed")
			}

			// What is staged decides, and the unstaged edit survives the framework's stash.
			user.Write(stateFile, sound)
			user.Git("add", stateFile)
			user.Write(stateFile, sound+stray)
			wantText(t, sh(user, "git commit -m Decide 2>&1"), "Passed")
			if user.Read(stateFile) != sound+stray {
				t.Error("the unstaged edit is lost")
			}
		})
	}
}

// An action is as much of action.yml as a runner needs for its shell steps.
type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			Run string
			Env map[string]string
		}
	}
}

// run stands in for a runner, and returns the output of the last step to run.
func (a action) run(job *testenv.Repo, with map[string]string) (out string, err error) {
	expressions := []string{"${{ github.event.pull_request.base.sha }}", with["base"], "${{ github.event.pull_request.head.sha }}", with["head"]}
	for name, input := range a.Inputs {
		if value, ok := with[name]; ok {
			input.Default = value
		}
		expressions = append(expressions, "${{ inputs."+name+" }}", input.Default)
	}
	for _, step := range a.Runs.Steps {
		shell := job.At(job.Dir)
		for name, value := range step.Env {
			shell.Env = append(shell.Env, name+"="+strings.NewReplacer(expressions...).Replace(value))
		}
		if out, err = shell.Try("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run); err != nil {
			break
		}
	}
	return out, err
}

func TestActionInAShallowClone(t *testing.T) {
	source := release(t)
	var steps action
	if err := yaml.Unmarshal([]byte(source.Read("action.yml")), &steps); err != nil {
		t.Fatal(err)
	}
	author := userWith(t, installed(t, source))
	author.Write("my app/README", "")
	project := author.At(filepath.Join(author.Dir, "my app"))
	adopt(project)
	remove(t, filepath.Join(source.Dir, ".git")) // a runner gets an action's files alone
	temp := t.TempDir()
	summary := filepath.Join(temp, "summary.md")
	author.Git("config", "receive.denyCurrentBranch", "updateInstead")
	check := func(with map[string]string, passes bool, annotation string) {
		t.Helper()
		job := newUser(t)
		job.Git("clone", "-q", "--depth=1", "--branch="+cmp.Or(with["branch"], "main"), "file://"+author.Dir, "workspace")
		job = job.At(filepath.Join(job.Dir, "workspace"))
		job.Env = append(job.Env, "GITHUB_ACTION_PATH="+source.Dir, "RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+summary, "GITHUB_BASE_REF=main")
		job.Run("cp", os.DevNull, summary)
		if out, err := steps.run(job, with); (err == nil) != passes || !regexp.MustCompile(annotation).MatchString(out) {
			t.Errorf("with %v: %v, and no %#q in:\n%s", with, err, annotation, out)
		}
	}
	strict := map[string]string{"strict": "true", "directory": "my app"}
	check(strict, true, `^$`)

	project.Write(".planning/phases/01-start/01-01-SUMMARY.md", "Done.\n")
	sh(author, "git add -A; GSD_STATE=0 git commit -qm Stale")
	check(nil, true, `^::warning file=my app/.planning/STATE.md,line=\d+::`)
	check(strict, false, `^::error file=my app/.planning/STATE.md,line=\d+::`)

	// The pull request completes 01-02, and the event's base is from before main completed 01-01.
	sh(project, `export GSD_STATE=0; git switch -qc pull HEAD~
		echo Done. >.planning/phases/01-start/01-02-SUMMARY.md; git add -A; git commit -qm Second
		git switch -qc updated; git merge -q --no-edit main
		git switch -qc test-merge main; git merge -q --no-edit pull; git switch -q main`)
	for checkout, head := range map[string]string{"test-merge": "pull", "updated": "updated", "pull": "pull"} {
		check(map[string]string{"branch": checkout, "base": author.Git("rev-parse", "main~"), "head": author.Git("rev-parse", head)}, true, `^::warning`)
		text := author.Run("cat", summary)
		if wantText(t, text, "### Progress: ", "- 01-02"); strings.Contains(text, "- 01-01") {
			t.Errorf("%s is credited with the work of main:\n%s", checkout, text)
		}
	}

	check(map[string]string{"mode": "catch-up"}, true, `Pushed to origin/`)
	if message := author.Git("log", "-1"); strings.Contains(message, "[skip ci]") {
		t.Errorf("a tag on this commit would start no workflow:\n%s", message)
	}
	author.Git("reset", "-q", "--hard", "HEAD~")
	check(map[string]string{"mode": "catch-up", "skip-ci": "true"}, true, `Pushed to origin/`)
	wantText(t, author.Git("log", "-1"), "[skip ci]")
	check(map[string]string{"mode": "catch-up"}, true, `up to date`)
	check(strict, true, `^$`)

	project.Write(stateFile, project.Read(stateFile)+stray)
	sh(author, "GSD_STATE=0 git commit -qam Damage")
	check(nil, false, `^::error file=my app/.planning/STATE.md,line=\d+::.*NEXT_START`)
}

func TestActionlintOnTheWorkflowOfTheManual(t *testing.T) {
	source := release(t)
	// Actionlint reads an action.yml only if the workflow uses it by its path.
	workflow := strings.Replace(testenv.Example(t, teams, "GitHub Actions"), "gsd-state/gsd-state@REVISION", "./", 1)
	source.Write(".github/workflows/state.yml", workflow)
	source.Write(".github/workflows/team.yml", strings.ReplaceAll(testenv.Example(t, teams, "Catching up on GitHub"), "gsd-state/gsd-state@REVISION", "./"))
	source.Run("actionlint")
	source.Write(".github/workflows/state.yml", strings.Replace(workflow, "strict:", "stern:", 1))
	out, _ := source.Try("actionlint")
	wantText(t, out, `input "stern" is not defined`)
}
