package commits

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// replayed returns the work of a commit after others are applied to it.
func replayed(onto *commit, picks ...*commit) work {
	result := onto.files.work()
	for _, c := range picks {
		result = result.with(c.parent().files.work(), c.files.work())
	}
	return result
}

// seeThrough runs a command that may stop at conflicts or at empty commits.
// It reports false if it chose to abort instead.
func (w *world) seeThrough(verb, line string, more ...string) bool {
	out, ok := w.try(line, more...)
	for stops := 0; !ok; stops++ {
		conflicted := w.resolve()
		switch {
		case conflicted && w.chance(15):
			w.run("git " + verb + " --abort")
			return false
		case conflicted:
			out, ok = w.try("git " + verb + " --continue")
		case strings.Contains(out, "doing so would make"): // a fixup that undoes its commit
			w.run("git commit --amend --allow-empty --no-edit")
			out, ok = w.try("git " + verb + " --continue")
		case stops < 50 && (strings.Contains(out, "empty") || strings.Contains(out, "nothing to commit") || strings.Contains(out, "No changes")):
			if verb == "revert" && !w.isMidSequence() {
				return false
			}
			out, ok = w.try("git " + verb + " --skip")
		default:
			w.Fatal(out)
		}
	}
	return true
}

func (w *world) isMidSequence() bool {
	_, err := os.Stat(filepath.Join(w.Dir, ".git", "sequencer"))
	return err == nil
}

// toReplay returns the commits that a rebase onto upstream picks.
func (w *world) toReplay(upstream *commit) []*commit {
	return w.list("rev-list", "--reverse", "--topo-order", "--no-merges", "--right-only", "--cherry-pick", upstream.id+"...HEAD")
}

// rebased returns the effect of replaying HEAD's commits onto another.
// A dropped commit takes its rows along, unless a pick's patch writes them.
func (w *world) rebased(onto *commit, picks []*commit, dropped ...*commit) effect {
	e := effect{head: replayed(onto, picks...), kept: true}
	var gone tally
	for _, c := range dropped {
		gone = union(gone, c.gained(), c.events())
	}
	for _, c := range picks {
		e.carried, gone = union(e.carried, c.gained()), gone.without(c.written())
	}
	e.allowed = w.now.head.may.without(gone)
	return e
}

func (w *world) finishRebase(e effect, line string, more ...string) {
	aborted := w.unchanged()
	if !w.seeThrough("rebase", line, more...) {
		e = aborted
	}
	w.expect(e)
}

func (w *world) rebase() {
	w.tidy()
	name, tip := w.other()
	if w.now.head.reaches(tip) {
		w.rebaseInteractively()
		return
	}
	e := w.rebased(tip, w.toReplay(tip))
	if w.chance(75) {
		option := oneOf(w, "", "", "--empty=keep ", "--apply ")
		// That backend runs its last hook on a detached HEAD, which is no listed branch.
		e.held = e.held || option == "--apply " && w.layout == someBranches
		w.finishRebase(e, "git rebase "+option+name)
		return
	}
	head := w.now.head
	w.editNote()
	edited := w.now.working.work()
	if w.seeThrough("rebase", "git rebase --autostash "+name) {
		e.held = true
	} else {
		e = effect{head: head.files.work()}
	}
	w.resolve()
	w.run("git add -A")
	e.working = e.head.with(head.files.work(), edited)
	e.index = e.working
	w.expect(e)
}

// rebaseInteractively reorders, drops, joins and rewords the last commits.
func (w *world) rebaseInteractively() {
	w.tidy()
	onto := w.ancestor(5)
	picks := w.toReplay(onto)
	if len(picks) == 0 {
		return
	}
	if w.chance(30) {
		e := w.rebased(onto, picks)
		e.head = nil // a fixup that moves can lose a note to a later commit
		w.finishRebase(e, fmt.Sprintf("git rebase -i --autosquash %.7s", onto.id))
		return
	}
	if i, j := w.IntN(len(picks)), w.IntN(len(picks)); w.chance(50) {
		picks[i], picks[j] = picks[j], picks[i]
	}
	var dropped []*commit
	if i := w.IntN(len(picks)); len(picks) > 1 && w.chance(50) {
		dropped = append(dropped, picks[i])
		picks = slices.Delete(picks, i, i+1)
	}
	var todo strings.Builder
	for i, c := range picks {
		verb := oneOf(w, "pick", "pick", "pick", "reword", "squash", "fixup")
		if i == 0 {
			verb = "pick"
		}
		fmt.Fprintf(&todo, "%s %.7s\n", verb, c.id)
	}
	w.note("  plan %q", todo.String())
	w.Write(".git/todo", todo.String())
	w.finishRebase(w.rebased(onto, picks, dropped...), "git -c", "sequence.editor=cp .git/todo", "rebase", "-i", onto.id[:7])
}

// drop takes out a commit whose row the next one's table shows too.
func (w *world) drop() {
	w.tidy()
	w.record()
	dropped := w.now.head
	w.record()
	e := w.rebased(dropped.parent(), []*commit{w.now.head}, dropped)
	w.finishRebase(e, fmt.Sprintf("git rebase --onto %.7s %.7s", dropped.parent().id, dropped.id))
}

// pull takes in the work of a colleague, whose clone has its own hooks.
func (w *world) pull() {
	w.tidy()
	start := w.ancestor(3)
	if w.colleague == nil {
		dir := filepath.Join(filepath.Dir(w.home.Dir), "colleague")
		w.run("git clone --no-tags .", dir)
		w.run("git remote add --no-tags origin", dir)
		w.colleague = openSite(w.At(dir))
		w.colleague.Run("gsd-state", "install")
	}
	w.moveTo(w.colleague)
	w.run("git fetch origin HEAD")
	w.goTo(start, fmt.Sprintf("git switch -C shared %.7s", start.id))
	w.commits1To(3)
	w.tidy()
	tip := w.now.head
	w.moveTo(w.home)
	w.run("git fetch origin")
	w.clock++
	if w.chance(30) {
		w.mergeBranch("origin/shared", tip)
		return
	}
	// Without its reflog, git looks for no fork point in earlier pulls.
	w.run("git reflog expire --expire=all refs/remotes/origin/shared")
	w.finishRebase(w.rebased(tip, w.toReplay(tip)), "git pull --rebase origin shared")
}

// foreign returns a few commits of another branch that HEAD lacks.
func (w *world) foreign() []*commit {
	_, tip := w.other()
	commits := w.list("rev-list", "--reverse", "--topo-order", "--no-merges", "--right-only", "--cherry-pick", "HEAD..."+tip.id)
	if len(commits) == 0 {
		return nil
	}
	commits = commits[w.IntN(len(commits)):]
	return commits[:min(len(commits), 1+w.IntN(2))]
}

func ids(commits []*commit) (list string) {
	for _, c := range commits {
		list += " " + c.id[:7]
	}
	return list
}

// finishPicks runs a command that copies commits onto HEAD.
func (w *world) finishPicks(picks []*commit, verb, line string) {
	e := w.rebased(w.now.head, picks)
	e.held, e.allowed = true, nil
	for _, c := range picks {
		e.allowed = union(e.allowed, c.may)
	}
	if aborted := w.unchanged(); !w.seeThrough(verb, line) {
		e = aborted
	}
	w.expect(e)
}

func (w *world) cherryPick() {
	w.tidy()
	if picks := w.foreign(); len(picks) > 0 {
		w.finishPicks(picks, "cherry-pick", "git cherry-pick --allow-empty"+oneOf(w, "", " -x")+ids(picks))
	}
}

func (w *world) am() {
	w.tidy()
	if picks := w.foreign(); len(picks) > 0 {
		w.Write(".git/patch", w.Git("format-patch", "--stdout", "--always", "-1", picks[0].id)+"\n")
		w.finishPicks(picks[:1], "am", "git am -3 --empty=keep .git/patch")
	}
}

func (w *world) revert() {
	w.tidy()
	head := w.now.head
	targets := slices.Compact([]*commit{oneOf(w, head, w.ancestor(4)), w.ancestor(4)}[:1+w.IntN(2)])
	e := effect{head: head.files.work(), held: len(targets) > 1}
	for _, c := range targets {
		if len(c.parents) == 0 {
			return
		}
		e.head = e.head.with(c.files.work(), c.parent().files.work())
		e.allowed = union(e.allowed, c.may)
	}
	before := len(w.transcript)
	if !w.seeThrough("revert", "git revert --no-edit -m 1"+ids(targets)) {
		w.goTo(head, "git reset --hard")
		return
	}
	// After a conflict, nothing tells a second revert from the end of a sequence.
	stopped := len(w.transcript) > before+1
	e.held = e.held || stopped && strings.Contains(head.message, "\nThis reverts commit ")
	w.expect(e)
}
