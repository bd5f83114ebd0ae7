package commits

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// An attempt is a row without its date, which a squash may change. The words
// of each task are unique.
type attempt struct{ outcome, task string }

// inPlace is the model of a STATE.md that git ignores. Its history belongs to
// the working tree, so it follows no switch, and only an amend takes a row out.
type inPlace struct {
	// rows are those that the files had when last seen.
	rows []row
	// possible are the attempts that may have a row, and owed the completions
	// that must get one.
	possible, owed map[attempt]bool
	// unwatched is set while the program has forgotten which plans were complete.
	unwatched bool
}

func (w *world) untrackedOperations() []operation {
	return []operation{
		{20, "commit", w.commitUntracked},
		{6, "record", w.recordUntracked},
		{4, "amend", w.amendUntracked},
		{8, "switch", w.switchUntracked},
		{10, "join branches", w.joinUntracked},
		{3, "edit", w.editNote},
		{2, "forget", w.forgetUntracked},
	}
}

func (w *world) filesOnDisk() files {
	f := files{statePath: w.Read(statePath), archivePath: w.Read(archivePath)}
	for _, p := range f.open() {
		f[p.path("SUMMARY")] = w.Read(p.path("SUMMARY"))
	}
	return f
}

func (w *world) commitUntracked() {
	if open := w.filesOnDisk().open(); len(open) > 0 && w.chance(40) {
		p := open[w.IntN(min(len(open), 5))]
		w.note("  complete %s", p.id())
		w.Write(p.path("SUMMARY"), "# Summary\n")
		w.disk.possible[attempt{"SUCCESS", p.task()}] = true
		w.disk.owed[attempt{"SUCCESS", p.task()}] = !w.disk.unwatched
	}
	name := w.word("src/file")
	w.Write(name, name+"\n")
	w.run("git add", name)
	command, held := w.committer()
	_, message := w.message()
	w.runUntracked(!held, command+" -m", message)
}

func (w *world) recordUntracked() {
	outcome, task := w.attempt()
	w.runUntracked(true, "gsd-state record "+outcome+" --task", task)
}

func (w *world) amendUntracked() {
	if len(w.now.head.parents) != 1 {
		return
	}
	if w.chance(50) {
		w.runUntracked(true, "git commit --amend --allow-empty --no-edit")
		return
	}
	// The old message's rows go, which frees their numbers.
	for i := range w.now.head.retractable() {
		w.disk.rows = slices.DeleteFunc(w.disk.rows, func(r row) bool { return r.task == i.task })
	}
	_, message := w.message()
	w.runUntracked(true, "git commit --amend --allow-empty -m", message)
}

func (w *world) switchUntracked() {
	if w.chance(50) {
		name, _ := w.other()
		w.runUntracked(false, "git switch "+name)
		return
	}
	name := w.word("topic")
	w.branches = append(w.branches, name)
	w.runUntracked(false, fmt.Sprintf("git switch -c %s %.7s", name, w.ancestor(3).id))
	w.commitUntracked()
}

// joinUntracked cannot conflict, since each commit adds a file of its own.
func (w *world) joinUntracked() {
	name, tip := w.other()
	if w.now.head.reaches(tip) {
		return
	}
	switch w.IntN(3) {
	case 0:
		w.runUntracked(true, "git merge --no-ff -X ours "+name)
	case 1:
		w.runUntracked(false, "git rebase --empty=keep "+name)
	default:
		w.run("git merge --squash " + name)
		w.runUntracked(true, "git commit --allow-empty --no-edit")
	}
}

// forgetUntracked may cost the rows of plans, since git never saw those.
func (w *world) forgetUntracked() {
	if w.chance(50) {
		_ = os.Remove(filepath.Join(w.Dir, ".git", "gsd-state", "settled"))
		return
	}
	w.forget()
	w.disk.unwatched = true
	clear(w.disk.owed)
}

// runUntracked runs a command and checks the working files, which must be up
// to date if it ends with a commit that runs the hooks.
func (w *world) runUntracked(updates bool, line string, more ...string) {
	before := w.filesOnDisk().work()
	w.run(line, more...)
	w.now = w.status()
	f := w.filesOnDisk()
	if len(w.now.changed) > 0 || w.now.head.files[statePath] != "" {
		w.Fatalf("git sees the files: %v", w.now.changed)
	}
	for key, text := range f.work() {
		if before[key] != text {
			w.Fatalf("%s is %q, not %q", key, text, before[key])
		}
	}
	declared := w.declaredUpTo(w.now.head)
	has := w.checkRowsInPlace(f.rows())
	if !updates {
		return
	}
	for a, owed := range w.disk.owed {
		if owed {
			declared = append(declared, a)
		}
	}
	for _, a := range declared {
		if !has[a] {
			w.Fatalf("the row of %v is lost", a)
		}
	}
	w.disk.unwatched = false
	w.checkPosition(f)
}

// declaredUpTo returns the attempts in the messages of a commit and all before it.
func (w *world) declaredUpTo(head *commit) (attempts []attempt) {
	for _, c := range w.list("rev-list", head.id) {
		for i := range c.declared() {
			attempts = append(attempts, attempt{i.outcome, i.task})
			w.disk.possible[attempt{i.outcome, i.task}] = true
		}
	}
	return attempts
}

// checkRowsInPlace checks that none is doubled, made up, taken out or renumbered.
func (w *world) checkRowsInPlace(rows []row) (has map[attempt]bool) {
	has = map[attempt]bool{}
	for _, r := range rows {
		a := attempt{r.outcome, r.task}
		if has[a] || !w.disk.possible[a] {
			w.Fatalf("the row %v is doubled or made up", r)
		}
		has[a] = true
	}
	w.checkNumbers(rows, w.disk.rows)
	w.disk.rows = rows
	return has
}
