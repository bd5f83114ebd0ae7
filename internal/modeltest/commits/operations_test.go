package commits

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

type operation struct {
	weight int
	name   string
	do     func()
}

func (w *world) operations() []operation {
	if w.layout == untracked {
		return w.untrackedOperations()
	}
	return []operation{
		{6, "the layout's own", w.ownOperation},
		{22, "commit", w.commit},
		{8, "record", w.record},
		{1, "record twice in a second", w.recordTwice},
		{5, "amend", w.amend},
		{3, "fixup", w.fixup},
		{2, "rejected commit", w.rejectedCommit},
		{2, "rewrite STATE.md", w.rewriteState},
		{3, "edit", w.edit},
		{2, "sync", w.sync},
		{3, "tag", w.tag},
		{5, "branch", w.branch},
		{8, "switch", w.switchBranch},
		{1, "detach", w.detach},
		{3, "reset", w.reset},
		{2, "forget", w.forget},
		{8, "merge", w.merge},
		{3, "squash", w.squash},
		{1, "octopus", w.octopus},
		{2, "executors", w.executors},
		{6, "rebase", w.rebase},
		{4, "interactive rebase", w.rebaseInteractively},
		{3, "drop", w.drop},
		{2, "pull", w.pull},
		{4, "cherry-pick", w.cherryPick},
		{4, "revert", w.revert},
		{2, "am", w.am},
		{2, "stash", w.stash},
	}
}

// step runs one operation, chosen by weight.
func (w *world) step() {
	choices, total := w.operations(), 0
	for _, choice := range choices {
		total += choice.weight
	}
	lot := w.IntN(total)
	for _, choice := range choices {
		if lot -= choice.weight; lot < 0 {
			w.note("%s", choice.name)
			w.clock++
			choice.do()
			return
		}
	}
}

// unchanged is the effect of an operation that leaves the user's work alone.
func (w *world) unchanged() effect {
	return effect{head: w.now.head.files.work(), index: w.now.index.work(), working: w.now.working.work()}
}

// tidy commits the edits that would be in an operation's way.
func (w *world) tidy() {
	if len(w.now.changed) > 0 {
		w.commitAll()
	}
}

// catchUp ends a run with an ordinary commit, after which all must be true.
func (w *world) catchUp() {
	if w.layout == untracked {
		w.runUntracked(true, "git commit --allow-empty -m last")
		return
	}
	if w.leftAlone() {
		w.run("git switch -c topic")
	}
	w.commitAll()
	w.checkClone()
}

// other returns another branch, which if it can has work that HEAD lacks.
func (w *world) other() (name string, tip *commit) {
	for _, i := range w.Perm(len(w.branches)) {
		name = w.branches[i]
		if tip = w.list("rev-parse", name)[0]; !w.now.head.reaches(tip) {
			break
		}
	}
	return name, tip
}

// ancestor returns one of the last few commits on the first-parent line.
func (w *world) ancestor(most int) *commit {
	c := w.now.head
	for steps := 1 + w.IntN(most); steps > 0 && len(c.parents) > 0; steps-- {
		c = c.parent()
	}
	return c
}

func (w *world) goTo(c *commit, command string) {
	w.run(command)
	w.expect(effect{head: c.files.work(), parents: c.parents, subject: c.subject()})
}

func (w *world) branch() {
	w.tidy()
	name, start := w.word(oneOf(w, "topic", "draft")), w.ancestor(3)
	w.branches = append(w.branches[max(0, len(w.branches)-3):], name)
	w.goTo(start, fmt.Sprintf("git switch -c %s %.7s", name, start.id))
	w.commits1To(3)
}

func (w *world) switchBranch() {
	w.tidy()
	name, tip := w.other()
	w.goTo(tip, "git switch "+name)
}

func (w *world) detach() {
	w.tidy()
	c := oneOf(w, w.visited...)
	w.goTo(c, fmt.Sprintf("git switch --detach %.7s", c.id))
}

// reset drops the last commits, or makes one of them all.
func (w *world) reset() {
	old, target := w.now.head, w.ancestor(3)
	if w.chance(40) {
		w.goTo(target, fmt.Sprintf("git reset --hard %.7s", target.id))
		return
	}
	e := w.unchanged()
	e.head, e.parents, e.carried, e.kept = e.index, []*commit{target}, old.stored(), true
	w.run(fmt.Sprintf("git reset --soft %.7s", target.id))
	w.run("git commit --allow-empty -m", w.word("redo "))
	w.expect(e)
}

func (w *world) tag() {
	if phase := w.word(""); w.chance(30) {
		e := w.unchanged()
		w.run("gsd-state tag " + phase)
		w.expect(e)
	} else {
		w.run(oneOf(w, "git tag phase-", "git tag -m done gsd/phase-") + phase)
	}
	if !slices.Contains(w.tagged, w.now.head) {
		w.tagged = append(w.tagged, w.now.head)
	}
}

// forget deletes what the tool remembers. It then looks back over only a few
// changes of the table, which is too few for a branch that is never folded.
func (w *world) forget() {
	if w.layout == someBranches {
		return
	}
	if err := os.RemoveAll(filepath.Join(w.Dir, ".git", "gsd-state")); err != nil {
		w.Fatal(err)
	}
}

func (w *world) sync() {
	w.run("gsd-state sync")
	synced, working := maps.Clone(w.now.head.files), w.status().working
	synced[statePath], synced[archivePath] = working[statePath], working[archivePath]
	w.checkTrue(synced)
	w.commitAll()
}

// stash puts an edit aside while HEAD moves.
func (w *world) stash() {
	w.editNote()
	before := w.now
	w.run("git stash")
	w.expect(effect{head: before.head.files.work()})
	oneOf(w, w.record, w.merge, w.switchBranch)()
	e := w.unchanged()
	e.working = e.head.with(before.head.files.work(), before.working.work())
	if out, ok := w.try("git stash pop"); !ok && !w.resolve() {
		w.Fatal(out)
	}
	w.run("git add -A")
	e.index = e.working
	w.expect(e)
}
