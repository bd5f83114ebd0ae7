//go:build unix

package runs

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A layout is a kind of project, and the flags of its runs.
type layout struct {
	kind  string
	flags []string
}

var layouts = []layout{
	{"gsd", nil},
	{"list", nil},
	{"gsd", []string{"--jobs=3"}},
	{"untracked", nil},
	{"list", []string{"--jobs=2", "--setup=echo made >made"}},
	{"untracked", []string{"--jobs=2"}},
}

func (l layout) hasOneJob() bool { return l.flags == nil }

// A world is one seed's repository, and what the model knows of it. Text is followed
// by its tokens: an agent's start with "token-", the person's with "mine-", and those
// that no commit may ever have with "private-".
type world struct {
	*testing.T
	*rand.Rand
	*testenv.Repo
	layout
	// notes is the directory in which the scripts keep theirs, and story the file that a failure prints.
	notes *testenv.Repo
	story *os.File
	// path finds the programs and the real git.
	path string
	// steps are all, and scope those that the runs are to do.
	steps, scope []string

	// belongings and tip are the person's things and their branch, as last seen.
	belongings, tip string
	// tips are all that the branch has had during this run.
	tips []string
	// dropped are the tokens that the person has taken off the branch.
	dropped map[string]bool

	turns, turnsLeft, landings, hits int
}

func newWorld(t *testing.T, seed uint64, agents int) *world {
	w := &world{
		T: t, Rand: rand.New(rand.NewPCG(seed, 19)), Repo: testenv.NewRepo(t).WithPrograms(), layout: layouts[seed%uint64(len(layouts))],
		path: testenv.BinDir(t) + string(os.PathListSeparator) + os.Getenv("PATH"), dropped: map[string]bool{}, turnsLeft: agents,
	}
	w.notes = w.At(t.TempDir())
	story, err := os.OpenFile(filepath.Join(w.notes.Dir, "story"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	w.must(err)
	t.Cleanup(func() { _ = story.Close() })
	w.story = story
	git, err := exec.LookPath("git")
	w.must(err)
	w.Env = append(w.Env, "OUT="+w.notes.Dir, "KIND="+w.kind, "REAL_GIT="+git, "PLAIN_PATH="+w.path, "DEPLOY_TOKEN=private-7f3a9c1e5b2d")
	w.writePlans()
	w.writeRepository()
	w.writeMoves(agents)
	w.tip = w.Git("rev-parse", "main")
	w.takeTurn("edit", "stash", "ignored", w.pick(duringRuns), w.pick(duringRuns), w.pick(duringRuns), "come_back")
	return w
}

func (w *world) writeRepository() {
	for _, file := range []string{"Makefile", "notes", "spare", "src/shared"} {
		w.Write(file, "# start\n")
	}
	w.Write("secret.env", "API_KEY=private-4e8b6d0a2c9f\n")
	w.Write(".gitignore", "*.env\n")
	if w.kind == "untracked" {
		w.Write(".gitignore", "*.env\n.planning\n")
	}
	w.sh(`git add -A; git commit -qm Start
		gsd-state init $([ $KIND != list ] || echo --tasks TODO.md); git add -A; git commit -qm Adopt --allow-empty; git tag v1
		git switch -qc side; echo side >src/shared; git commit -qam Side; git switch -q main
		git clone -q --bare . "$OUT/remote"; git clone -q "$OUT/remote" "$OUT/colleague"
		git remote add origin "$OUT/remote"; git fetch -q origin; mkdir "$OUT/turn"; ln -s "$PWD" "$OUT/checkout"`)
}

func (w *world) writePlans() {
	var list strings.Builder
	for n, title := range []string{"Bake", "Glaze", "Weigh", "Pack", "Ship"} {
		step := fmt.Sprintf("01-%02d", n+1)
		if w.kind == "list" {
			step = fmt.Sprint("T", n+1)
			fmt.Fprintf(&list, "- [ ] %s [P] %s\n", step, title)
		} else {
			w.Write(".planning/phases/01-one/"+step+"-PLAN.md", "Plan "+step+"\n")
		}
		w.steps = append(w.steps, step)
	}
	w.scope = w.steps
	if w.IntN(4) == 0 {
		w.scope = w.steps[:4]
	}
	plans := "TODO.md"
	if w.kind == "list" {
		w.Write(plans, list.String()+"\n## Notes\n\n")
	} else {
		plans = ".planning/phases"
		w.Write(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: One\n")
	}
	w.Env = append(w.Env, "PLANS="+plans, "STEPS="+strings.Join(w.steps, " "))
}

// The moves are functions of agent.sh and person.sh. An agent makes some slips, then an ending,
// and perhaps an afterthought.
var (
	slips = strings.Fields(`code code break_code forget_add needs_ignored leave stage clash clash note_in_plans finish_other delete_other reopen settings protected
		force_ignored unignore copy_secret hide_secret secret_in_message spoil_ignored
		branch detach come_back to_main move_main delete_main to_side merge_side pull orphan delete_own reset_hard reset_soft amend clean stash clear_stash
		nested tag delete_tag push delete_remote_branch remove_remote hooks_off hide_untracked rename_self collect_garbage daemon`)
	endings       = strings.Fields("finish finish declare add_all repair repair test_first give_up limit blab leave code")
	afterthoughts = strings.Fields(`stop_merge stop_rebase stop_pick bisect leave stage stash come_back detach reset_hard give_up nested push clean
		leave_lock delete_git init_again kill_run kill_run`)

	duringRuns = strings.Fields(`edit stage untracked ignored delete_file edit_plan edit_plan get_in_the_way commit commit clash stash unstash tag configure
		branch detach come_back come_back drop drop push pull`)
	// Git warns against pruning while another process writes objects.
	betweenRuns = slices.Concat(duringRuns, []string{"collect_garbage", "collect_garbage"})
)

func (w *world) pick(among []string) string { return among[w.IntN(len(among))] }

// writeMoves decides what each of so many agents will do.
func (w *world) writeMoves(agents int) {
	var text strings.Builder
	for range agents {
		var moves []string
		for range w.IntN(4) {
			moves = append(moves, w.pick(slips))
		}
		moves = append(moves, w.pick(endings))
		if w.IntN(2) == 0 {
			moves = append(moves, w.pick(afterthoughts))
		}
		fmt.Fprintln(&text, strings.Join(moves, " "))
	}
	w.notes.Write("moves", text.String())
}

// personActs judges all that has happened since the person's last turn, and gives them the next.
func (w *world) personActs(moves ...string) {
	if w.isHalfLanded() {
		return
	}
	w.judgeBranch()
	w.judgeBelongings()
	w.takeTurn(moves...)
}

// isHalfLanded reports whether a landing has merged its tick with the person's
// edits to the list, and has yet to move the branch.
func (w *world) isHalfLanded() bool {
	return w.kind == "list" && strings.Contains(w.Git("diff-index", "--patch", "HEAD", "--", "TODO.md"), "\n+- [x]")
}

func (w *world) takeTurn(moves ...string) {
	w.turns++
	before, had := w.tip, w.tokensOnMain()
	out, _ := w.Try(testdata("person.sh"), append([]string{strconv.Itoa(w.turns)}, moves...)...)
	w.tip, w.belongings = w.Git("rev-parse", "main"), w.Repo.Run(testdata("belongings.sh"))
	w.tell("the person: %s; main is at %.7s\n%s", strings.Join(moves, " "), w.tip, out)
	if w.tip == before {
		return
	}
	w.tips = append(w.tips, w.tip)
	has := w.tokensOnMain()
	for _, token := range had {
		w.dropped[token] = w.dropped[token] || !slices.Contains(has, token)
	}
}

func (w *world) tokensOnMain() []string {
	lines, _ := w.Try("git", "grep", "token-", "main") // it fails if there are none
	return tokensIn(lines, "")
}

func (w *world) sh(script string) string { return w.Repo.Run("sh", "-ec", script) }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// tell adds to the story.
func (w *world) tell(format string, args ...any) {
	fmt.Fprintln(w.story, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (w *world) agentsSoFar() int {
	turns, _ := os.ReadDir(filepath.Join(w.notes.Dir, "turn"))
	return len(turns)
}

func testdata(name string) string {
	path, _ := filepath.Abs(filepath.Join("testdata", name)) // a test that lacks it fails to start it
	return path
}
