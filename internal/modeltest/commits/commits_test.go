package commits

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
)

func (w *world) editNote() {
	note := "Note " + oneOf(w, "a", "b", "c", "d") + ": "
	line := note + w.word("thought ")
	w.note("  write %q", line)
	w.Write(statePath, regexp.MustCompile("(?m)^"+note+".*$").ReplaceAllString(w.Read(statePath), line))
	w.now.working[statePath] = w.Read(statePath)
}

// edit leaves prose staged, unstaged or both, for later operations to meet.
func (w *world) edit() {
	if w.editNote(); w.chance(50) {
		w.run("git add", statePath)
		if w.chance(50) {
			w.editNote()
		}
	}
	w.now = w.status()
}

// stageWork stages a new file, and often completes plans.
func (w *world) stageWork() (paths []string) {
	add := func(path, content string) {
		w.Write(path, content)
		w.now.index[path], w.now.working[path] = content, content
		paths = append(paths, path)
	}
	name := w.word("src/file")
	add(name, name+"\n")
	for open := w.now.index.open(); len(open) > 0 && w.chance(40); open = w.now.index.open() {
		p := open[w.IntN(min(len(open), 5))]
		if w.layout == checklist {
			add(roadmapPath, strings.Replace(w.now.index[roadmapPath], "[ ] "+p.id(), "[x] "+p.id(), 1))
		} else {
			add(p.path("SUMMARY"), "# Summary "+p.id()+"\n")
		}
	}
	w.run("git add " + strings.Join(paths, " "))
	return paths
}

// attempt returns an outcome and a task, which is often the next plan.
func (w *world) attempt() (outcome, task string) {
	if open := w.now.index.open(); len(open) > 0 && w.chance(60) {
		return oneOf(w, "FAILURE", "FAILURE", "RETRY", "SKIPPED", "ABORTED"), open[0].id() + w.word(": try ")
	}
	return oneOf(w, "SUCCESS", "FAILURE"), oneOf(w, "docs", w.word("chore")) + w.word(": job ")
}

func (w *world) message() (subject, message string) {
	subject = w.word("work ")
	message = subject + "\n"
	if w.chance(40) {
		outcome, task := w.attempt()
		message += "\nGSD-Outcome: " + outcome + "\nGSD-Task: " + task
	}
	if w.chance(5) {
		message += "\nGSD-Phase-Complete: 1"
	}
	return subject, message
}

// committer returns one of the ways to commit, and whether it skips the hooks.
func (w *world) committer() (command string, held bool) {
	if w.chance(15) {
		return "GSD_STATE=0 git commit", true
	}
	return oneOf(w, "git commit", "git commit", "git commit", "git commit --no-verify", "gsd-state commit"), false
}

func (w *world) commit() {
	w.clock++
	if w.chance(25) {
		w.edit()
	}
	paths := w.stageWork()
	subject, message := w.message()
	e := w.unchanged()
	e.subject, e.parents = subject, []*commit{w.now.head}
	command, held := w.committer()
	if e.held = held; command == "gsd-state commit" && !strings.Contains(message, "GSD-") {
		outcome, task := w.attempt()
		command += " --outcome " + strings.ToLower(outcome) + " --task " + strings.ReplaceAll(task[strings.Index(task, " ")+1:], " ", "")
	}
	switch w.IntN(4) {
	case 0:
		w.run(command+" -a -m", message)
		e.head, e.index = e.working, e.working
	case 1:
		w.run(command+" -m", append([]string{message, "--"}, paths...)...)
		committed := maps.Clone(w.now.head.files)
		for _, path := range paths {
			committed[path] = w.now.working[path]
		}
		e.head = committed.work()
	default:
		w.run(command+" -m", message)
		e.head = e.index
	}
	w.expect(e)
	w.checkActivity()
}

func (w *world) commits1To(most int) {
	for range 1 + w.IntN(most) {
		oneOf(w, w.commit, w.commit, w.record)()
	}
}

func (w *world) commitAll() {
	e := effect{head: w.now.working.work(), subject: w.word("tidy "), parents: []*commit{w.now.head}}
	w.clock++
	w.run("git add -A")
	w.run("git commit --allow-empty -m", e.subject)
	w.expect(e)
}

func (w *world) record() {
	w.clock++
	outcome, task := w.attempt()
	w.recordAs(outcome, task, 1)
}

func (w *world) recordTwice() {
	outcome, task := w.attempt()
	w.recordAs(outcome, task, 1)
	w.recordAs(outcome, task, 2)
}

func (w *world) recordAs(outcome, task string, count int) {
	e := w.unchanged()
	e.parents, e.recorded = []*commit{w.now.head}, tally{{w.clock, outcome, task}: count}
	id, why, _ := strings.Cut(task, ": ")
	w.run(fmt.Sprintf("gsd-state record %s --task %s -m", outcome, id), why)
	w.expect(e)
}

func (w *world) amend() {
	old := w.now.head
	if len(old.parents) == 0 {
		return
	}
	w.stageWork()
	e := w.unchanged()
	e.head, e.parents, e.subject, e.carried, e.kept = e.index, old.parents, old.subject(), old.stored(), true
	command, held := w.committer()
	if e.held = held; w.chance(50) {
		w.run(command + " --amend --no-edit")
	} else {
		var message string
		e.subject, message = w.message()
		w.run(command+" --amend -m", message)
		// The row of the old message goes, unless it was there before.
		if replaced := old.retractable().without(old.parent().must); !held && !w.leftAlone() {
			e.carried = e.carried.without(replaced)
		}
	}
	w.expect(e)
}

func (w *world) fixup() {
	target := w.ancestor(3)
	w.stageWork()
	e := w.unchanged()
	e.head, e.parents, e.subject = e.index, []*commit{w.now.head}, "fixup! "+target.subject()
	command, held := w.committer()
	e.held = held
	w.run(fmt.Sprintf("%s --fixup %.7s", command, target.id))
	w.expect(e)
}

// rejectedCommit has a commit refused for a damaged file, or an empty message.
func (w *world) rejectedCommit() {
	w.stageWork()
	head, e, sound := w.now.head, w.unchanged(), w.Read(statePath)
	command := oneOf(w, "git commit -a", "gsd-state commit --outcome failure -a")
	if w.chance(50) {
		w.Write(statePath, sound+"<!-- HISTORY_END -->\n")
		command += " -m damaged"
	} else {
		command = "git commit -a --message="
	}
	if _, ok := w.try(command); ok {
		w.Fatal("the commit was not refused")
	}
	w.Write(statePath, sound)
	if w.expect(e); w.now.head != head {
		w.Fatal("a refused commit has moved HEAD")
	}
}

// rewriteState writes the file anew, as an agent does, without our regions.
func (w *world) rewriteState() {
	w.stageWork()
	e := effect{head: w.now.working.work(), parents: []*commit{w.now.head}}
	w.Write(statePath, notePattern.ReplaceAllStringFunc(stateText, func(line string) string {
		name, _, _ := strings.Cut(line, ":")
		return name + ": " + e.head[name]
	}))
	var command, message string
	command, e.held = w.committer()
	e.subject, message = w.message()
	w.run(command+" -a -m", message)
	w.expect(e)
}
