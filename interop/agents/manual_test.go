//go:build agents && linux

package agents

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// agentCommand finds a line that starts an agent program, or a run of one.
var agentCommand = regexp.MustCompile(`(?m)^[$ ]*((?:gsd-state run (?:.* )?(?:--agent|--) )?(?:claude|codex|gemini|opencode)(?: .*)?)$`)

// TestCommandsOfTheManual runs each such line of the README, the docs and --help.
func TestCommandsOfTheManual(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	l := newLab(t, programs[0], worker(), "one")
	examples := []string{l.sh("gsd-state --help; gsd-state run --help; gsd-state-mcp --help")}
	for _, page := range append(pages, "../../README.md") {
		for i, part := range strings.Split(l.At(".").Read(page), "\n```") {
			if i%2 == 1 {
				examples = append(examples, part)
			}
		}
	}
	found := agentCommand.FindAllStringSubmatch(strings.Join(examples, "\n"), -1)
	slices.SortFunc(found, func(a, b []string) int { return strings.Compare(a[1], b[1]) })
	if found = slices.CompactFunc(found, func(a, b []string) bool { return a[1] == b[1] }); len(found) < len(programs) {
		t.Fatalf("only these were found: %q", found)
	}
	for _, line := range found {
		t.Run(line[1], func(t *testing.T) {
			l := newLab(t, programs[0], worker(), "one")
			for _, p := range programs[1:] { // a line may name several
				l.install(p)
			}
			for _, own := range []string{"npm", "notify-send"} { // these are the reader's own
				must(t, os.Symlink("/bin/true", filepath.Join(l.root, "bin", own)))
			}
			t.Log(l.sh(line[1]))
			if strings.Contains(line[1], " --save") {
				t.Log(l.sh("gsd-state run"))
			}
			// With --onto the work is on another branch.
			if strings.HasPrefix(line[1], "gsd-state") && l.Git("log", "--branches", "--format=%h", "--", "one.txt") == "" {
				t.Error("the task was not done")
			}
		})
	}
}

func TestTheLoopOfTheManual(t *testing.T) {
	l := newLab(t, programs[0], func(t turn) move {
		task := taskInPrompt.FindStringSubmatch(t.text)[2]
		commit := t.command("gsd-state commit --outcome") + " -m 'Do it'"
		return plays(move{write: task + ".txt"}, move{shell: "git add -A && " + commit}, move{say: "It is done."})(t)
	}, "one", "two")
	if l.sh(testenv.Example(t, "../../docs/start.md", "The loop")); l.Read("two.txt") == "" {
		t.Error("the tasks were not done")
	}
}

func TestTheManualNamesTheVersions(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, worker(), "one")
		version := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(l.sh(p.name + " --version"))
		if version == "" || !strings.Contains(l.At(".").Read(manual), " "+version+" ") {
			t.Errorf("%s does not name the version %q", manual, version)
		}
	})
}
