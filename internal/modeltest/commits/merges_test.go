package commits

import (
	"path/filepath"
	"slices"
	"strings"
)

// merged returns the work of a merge of tips into HEAD, or nil if git has to
// make up a merge base.
func (w *world) merged(tips ...*commit) work {
	result, ours := w.now.head.files.work(), []string{w.now.head.id}
	for _, tip := range tips {
		bases := w.list(append([]string{"merge-base", "--all", tip.id}, ours...)...)
		if len(bases) > 1 {
			return nil
		}
		result, ours = result.with(bases[0].files.work(), tip.files.work()), append(ours, tip.id)
	}
	return result
}

func (w *world) merge() {
	w.tidy()
	w.mergeBranch(w.other())
}

func (w *world) mergeBranch(name string, tip *commit) {
	w.clock++
	head, e := w.now.head, effect{head: w.merged(tip)}
	command := oneOf(w, "git merge", "git merge", "git merge --no-ff", "git merge --no-ff --no-commit", "GSD_STATE=0 git merge")
	switch {
	case head.reaches(tip):
		w.goTo(head, command+" "+name)
		return
	case tip.reaches(head) && !strings.Contains(command, "--no-ff"):
		w.goTo(tip, command+" "+name)
		return
	}
	out, ok := w.try(command + " " + name)
	switch {
	case !ok && !w.resolve():
		w.Fatal(out)
	case !ok && w.chance(20):
		w.goTo(head, "git merge --abort")
		return
	case !ok || strings.Contains(command, "--no-commit"):
		w.run("git commit --no-edit")
	default:
		e.held = strings.HasPrefix(command, "GSD_STATE=0")
	}
	e.parents = []*commit{head, tip}
	w.expect(e)
}

func (w *world) squash() {
	w.tidy()
	name, tip := w.other()
	if w.now.head.reaches(tip) {
		return
	}
	e := effect{head: w.merged(tip), parents: []*commit{w.now.head}, carried: tip.stored(), kept: true}
	if out, ok := w.try("git merge --squash " + name); !ok && !w.resolve() {
		w.Fatal(out)
	}
	if w.chance(30) {
		e.held = true
		w.run("GSD_STATE=0 git commit --allow-empty -m", w.forgeMessage(tip))
	} else {
		w.run("git commit --allow-empty " + oneOf(w, "--no-edit", w.word("--message=squash")))
	}
	w.expect(e)
}

// forgeMessage is that of a squash by a merge button, which lists the messages
// of the commits without their dates.
func (w *world) forgeMessage(tip *commit) string {
	var message strings.Builder
	message.WriteString(w.word("pull request ") + "\n")
	for _, c := range w.list("rev-list", "--reverse", "--no-merges", "HEAD.."+tip.id) {
		message.WriteString("\n* " + c.message)
	}
	return message.String()
}

// delegate has executors work from HEAD, each in its own worktree.
func (w *world) delegate() (names []string, tips []*commit) {
	for range 2 + w.IntN(2) {
		name := w.word(oneOf(w, "agent-", "worktree-agent-"))
		dir := filepath.Join(filepath.Dir(w.home.Dir), name)
		w.run("git worktree add -b "+name, dir)
		executor := *w.home
		executor.Repo, executor.executor = w.At(dir), true
		w.moveTo(&executor)
		w.commits1To(2)
		w.tidy()
		names, tips = append(names, name), append(tips, w.now.head)
		w.moveTo(w.home)
		w.run("git worktree remove", dir)
	}
	return names, tips
}

func (w *world) executors() {
	w.tidy()
	names, tips := w.delegate()
	for _, i := range w.Perm(len(names)) {
		w.mergeBranch(names[i], tips[i])
	}
}

func (w *world) octopus() {
	w.tidy()
	names, tips := w.delegate()
	w.record()
	head := w.now.head
	e := effect{head: w.merged(tips...), parents: slices.Insert(tips, 0, head)}
	if _, ok := w.try("git merge " + strings.Join(names, " ")); ok {
		w.expect(e)
	} else {
		// This strategy runs no merge driver, and gives up at any conflict.
		w.goTo(head, "git reset --hard")
	}
}
