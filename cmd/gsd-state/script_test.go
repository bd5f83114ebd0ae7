package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// TestScript runs the scripts of each directory below testdata/script. The
// README there lists the commands and conditions that they can use.
func TestScript(t *testing.T) {
	topics, err := os.ReadDir("testdata/script")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		if topic.IsDir() {
			t.Run(topic.Name(), func(t *testing.T) {
				t.Parallel()
				testscript.Run(t, scriptParams(t, filepath.Join("testdata/script", topic.Name())))
			})
		}
	}
}

func scriptParams(t *testing.T, dir string) testscript.Params {
	t.Helper()
	bin := testenv.BinDir(t)
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			isolated, err := testenv.GitEnv(filepath.Join(env.WorkDir, ".home"))
			env.Vars = append(env.Vars, isolated...)
			env.Setenv("BIN", bin)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			return err
		},
		Condition: func(condition string) (bool, error) {
			if condition == "unprivileged" {
				return canDropPrivileges(), nil
			}
			return gitVersionCondition(condition)
		},
		Cmds: map[string]scriptCommand{
			"spy":       positive(spy),
			"snapshot":  positive(snapshot),
			"git":       program("git"),
			"gsd-state": program("gsd-state"),
			"exits":     positive(exits),
			"capture":   positive(capture),
			"write":     positive(write),
			"append":    positive(appendLines),
			"replace":   positive(replace),
			"clean":     positive(clean),
			"project":   positive(project),
			"finish":    positive(finish),
			"rows":      positive(rows),

			"adopt":        positive(adopt),
			"complete":     positive(complete),
			"work":         positive(work),
			"current":      positive(current),
			"moves":        positive(moves),
			"calls":        positive(calls),
			"at":           at,
			"processes":    positive(processes),
			"unprivileged": unprivileged,
			"clone-agrees": positive(cloneAgrees),
			"lose":         positive(lose),
		},
	}
}

// gitVersionCondition answers [git:2.45].
func gitVersionCondition(condition string) (bool, error) {
	wanted, err := strconv.Atoi(strings.TrimPrefix(condition, "git:2."))
	if err != nil {
		return false, err
	}
	out, err := exec.Command("git", "version").Output()
	if err != nil {
		return false, err
	}
	parts := strings.Split(strings.TrimPrefix(string(out), "git version "), ".")
	minor, err := strconv.Atoi(strings.TrimSpace(parts[1]))
	return parts[0] != "2" || minor >= wanted, err
}
