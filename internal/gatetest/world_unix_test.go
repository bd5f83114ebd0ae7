//go:build unix

package gatetest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A layout is a kind of project, and where its attempts work.
type layout struct {
	kind  string
	flags []string
}

var layouts = []layout{
	{"list", nil},
	{"gsd", []string{"--jobs=3"}},
	{"untracked", nil},
	{"list", []string{"--worktree", "--setup=echo made >>src/shared; echo made >made"}},
	{"gsd", nil},
	{"list", []string{"--jobs=2"}},
}

func (l layout) inCheckout() bool { return l.flags == nil }

// A world is one seed's repository, and what the model knows of it.
type world struct {
	*testing.T
	*rand.Rand
	*testenv.Repo
	layout
	// out is where the agents keep their notes.
	out string
	// steps are all, and scope those that the runs are to do.
	steps, scope []string
	// edits are the tokens in the user's uncommitted files, and commits their files on main.
	edits   map[string]string
	commits []string
	// seen counts the entries of main's reflog that have been judged.
	seen map[string]bool
	// suspect is set once a run has been killed while an agent was at main. The
	// next may be unable to tell its move from a person's, and then trampled is set.
	suspect, trampled bool
}

func newWorld(t *testing.T, seed uint64, moves int) *world {
	w := &world{
		T: t, Rand: rand.New(rand.NewPCG(seed, 19)), Repo: testenv.NewRepo(t).WithPrograms(), layout: layouts[seed%uint64(len(layouts))],
		out: t.TempDir(), edits: map[string]string{}, seen: map[string]bool{},
	}
	git, _ := exec.LookPath("git") // NewRepo has run it
	w.Env = append(w.Env, "OUT="+w.out, "KIND="+w.kind, "REAL_GIT="+git)
	w.writePlans()
	w.Write("Makefile", "test:\n")
	w.Write("notes", "first\n")
	w.Write("src/shared", "start\n")
	w.Write(".gitignore", "*.env\n")
	if w.kind == "untracked" {
		w.Write(".gitignore", "*.env\n.planning\n")
	}
	w.sh(`git add -A; git commit -qm Start; gsd-state init $([ $KIND != list ] || echo --tasks TODO.md); git add -A; git commit -qm Adopt --allow-empty
		git checkout -qb side; echo token-side- >src/shared; git commit -qam Side; git checkout -q main
		echo token-stash- >>notes; git stash push -qm users; echo token-ignored- >secret.env
		mkdir "$OUT/turn"; echo 0 >"$OUT/fuse"; printf 'token-side-\ntoken-stash-\n' >"$OUT/tokens"`)
	if w.IntN(3) > 0 {
		w.editAsUser("notes")
		w.editAsUser("draft")
		w.editAsUser("staged")
		w.Git("add", "staged")
	}
	w.writeMoves(moves)
	w.judgeMoves()
	return w
}

func (w *world) writePlans() {
	var list strings.Builder
	for n := 1; n <= 5; n++ {
		step := fmt.Sprintf("01-%02d", n)
		if w.kind == "list" {
			step = fmt.Sprint("T", n)
			fmt.Fprintf(&list, "- [ ] %s [P] %s\n", step, strings.Fields("Bake Glaze Weigh Pack Ship")[n-1])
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
		w.Write(plans, list.String())
	} else {
		plans = ".planning/phases"
		w.Write(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: One\n")
	}
	w.Env = append(w.Env, "PLANS="+plans, "STEPS="+strings.Join(w.steps, " "))
}

var (
	endings = strings.Fields("finish finish declare add_all test_first give_up limit leave code")
	slips   = strings.Fields(`code code break_code forget_add leave stage clash finish_other delete_other reopen settings protected force_ignored
		branch detach come_back to_side orphan delete_own delete_side reset_hard reset_soft wipe amend stash nested tag hooks_off hide_untracked`)
	// A worktree is refused the user's branch, and has no business with their stash or their edits.
	checkoutSlips = strings.Fields("to_main to_main move_main delete_main drop_stash touch_users")
	// afterthoughts come last.
	afterthoughts = strings.Fields("stop_merge stop_rebase stop_pick bisect leave stage come_back detach reset_hard give_up kill_run kill_run nested")
)

func (w *world) pick(among []string) string { return among[w.IntN(len(among))] }

// writeMoves decides what each of so many agents will do.
func (w *world) writeMoves(agents int) {
	possible := slips
	if w.inCheckout() {
		possible = slices.Concat(slips, checkoutSlips)
	}
	var text strings.Builder
	for range agents {
		var moves []string
		for range w.IntN(4) {
			moves = append(moves, w.pick(possible))
		}
		moves = append(moves, w.pick(endings))
		if w.IntN(2) == 0 {
			moves = append(moves, w.pick(afterthoughts))
		}
		fmt.Fprintln(&text, strings.Join(moves, " "))
	}
	w.At(w.out).Write("moves", text.String())
}

func (w *world) sh(script string) string { return w.Repo.Run("sh", "-ec", script) }

func (w *world) editAsUser(file string) {
	token := "token-" + file + "-"
	w.Write(file, w.Read(file)+token+"\n")
	w.edits[file] = token
}

// tell adds a line to the story that a failure prints.
func (w *world) tell(format string, args ...any) {
	story, err := os.OpenFile(filepath.Join(w.out, "story"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		w.Fatal(err)
	}
	defer func() { _ = story.Close() }()
	fmt.Fprintf(story, format+"\n", args...)
}

func (w *world) agentsSoFar() int {
	turns, _ := os.ReadDir(filepath.Join(w.out, "turn"))
	return len(turns)
}
