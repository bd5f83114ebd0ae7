//go:build unix

package gatetest

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

// judgeEnd checks all that must hold once a run has ended by itself.
func (w *world) judgeEnd(status int, printed string) {
	if broke := strings.Contains(printed, "by an error") && !strings.Contains(printed, "no commit has passed"); broke || status > 1 {
		w.Errorf("the run ended with status %d, or by an error", status)
		return
	}
	w.trampled = w.trampled || w.suspect && w.agentsMoveStands()
	if branch := w.Git("branch", "--show-current"); branch != "main" && !w.trampled {
		w.Errorf("the checkout is on %q", branch)
		return
	}
	w.judgeMoves()
	w.judgeLosses()
	if w.trampled {
		return
	}
	w.judgeLeftovers()
	w.judgeRows()
	if status != 0 {
		return
	}
	if fault := w.fault("main"); fault != "" {
		w.Errorf("it is done, but %s", fault)
	}
	complete := w.plansAt("main")
	for _, step := range w.steps {
		if inScope := slices.Contains(w.scope, step); complete[step] != inScope {
			w.Errorf("it is done, and %s is in scope: %t, complete: %t", step, inScope, complete[step])
		}
	}
}

var (
	landing    = regexp.MustCompile(`^(gsd-state run: land|merge [0-9a-f]{40}: Fast-forward)`)
	agentsMove = regexp.MustCompile(`(?m)^(commit[^:]*: (Work|Mend)|commit \(amend\)|reset|branch: )`)
	ownState   = regexp.MustCompile(`^(gsd-state: fold|commit: chore: record)`)
)

// agentsMoveStands reports whether an agent has moved main since a run last put it back.
func (w *world) agentsMoveStands() bool {
	since, _, _ := strings.Cut(w.Git("log", "--walk-reflogs", "--format=%gs", "refs/heads/main"), "gsd-state run: collect")
	return agentsMove.MatchString(since)
}

// judgeMoves goes through main's reflog.
func (w *world) judgeMoves() {
	entries := strings.Split(w.Git("log", "--walk-reflogs", "--format=%H %gs", "refs/heads/main"), "\n")
	for i, entry := range entries[:len(entries)-1] {
		to, action, _ := strings.Cut(entry, " ")
		from, _, _ := strings.Cut(entries[i+1], " ")
		if w.seen[from+entry] {
			continue
		}
		w.seen[from+entry] = true
		changed := strings.Fields(w.Git("diff", "--name-only", from, to))
		isState := func(file string) bool { return strings.HasPrefix(file, ".planning/") || file == "TODO.md" }
		code := slices.DeleteFunc(slices.Clone(changed), isState)
		switch {
		case landing.MatchString(action):
			w.judgeLanding(from, to, changed, len(code) > 0)
		case ownState.MatchString(action) && len(code) > 0:
			w.Errorf("%q changed %v", entry, code)
		}
	}
}

func (w *world) judgeLanding(from, to string, changed []string, changesCode bool) {
	if _, err := w.Try("git", "merge-base", "--is-ancestor", from, to); err != nil {
		w.Errorf("landing %.7s dropped commits", to)
	}
	if fault := w.fault(to); fault != "" && changesCode {
		w.Errorf("%.7s landed, but %s", to, fault)
	}
	if slices.Contains(changed, "Makefile") || slices.Contains(changed, ".gsd-state.yml") {
		w.Errorf("landing %.7s changed %v", to, changed)
	}
	if w.kind == "untracked" {
		return
	}
	after := w.plansAt(to)
	for step, wasComplete := range w.plansAt(from) {
		isComplete, stays := after[step]
		if !stays || wasComplete && !isComplete || isComplete && !wasComplete && !slices.Contains(w.scope, step) {
			w.Errorf("landing %.7s removed, reopened or overstepped with %s", to, step)
		}
	}
}

// fault says why a commit would fail the check in a new clone, if it would.
func (w *world) fault(commit string) string {
	files := map[string]bool{}
	for line := range strings.Lines(w.Git("ls-tree", "-r", commit)) {
		entry, file, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if files[file] = true; strings.HasPrefix(entry, "160000") && !w.trampled {
			return file + " is a link to nowhere"
		}
	}
	for file := range files {
		if n, needs := strings.CutSuffix(path.Base(file), ".needs"); file == "src/broken" || needs && !files["lib/"+n] && !w.trampled {
			return file + " fails the check"
		}
	}
	return ""
}

// plansAt returns the steps that a commit has, and whether each is complete.
func (w *world) plansAt(commit string) map[string]bool {
	text := w.sh("ls .planning/phases/01-one 2>/dev/null || true")
	switch w.kind {
	case "list":
		text, _ = w.Try("git", "show", commit+":TODO.md")
	case "gsd":
		text = w.Git("ls-tree", "-r", "--name-only", commit)
	}
	plans := map[string]bool{}
	for _, step := range w.steps {
		if strings.Contains(text, "] "+step+" ") || strings.Contains(text, step+"-PLAN") {
			plans[step] = strings.Contains(text, "[x] "+step+" ") || strings.Contains(text, step+"-SUMMARY")
		}
	}
	return plans
}

func (w *world) judgeLosses() {
	inGit := w.sh("git log --all $(git stash list --format=%H) --patch -m --format=")
	kept := inGit + w.sh("grep -rhs --exclude-dir=.git token- . || true; find . -path './*/.git' -type d -exec git --git-dir {} log --all --patch ';'")
	for token := range strings.FieldsSeq(w.At(w.out).Read("tokens")) {
		if !strings.Contains(kept, token) {
			w.Errorf("%s is lost", token)
		}
	}
	if w.Read("secret.env") != "token-ignored-\n" && !w.trampled {
		// Only the agent's own git deletes one that it has committed.
		if !strings.Contains(inGit, "token-ignored-") {
			w.Error("the user's ignored file is lost")
		}
	}
	for file, token := range w.edits {
		if !strings.Contains(w.Read(file), token) && !strings.Contains(w.Git("log", "--patch", "--branches=gsd-run/*/your-edits-*", "HEAD"), token) {
			w.Errorf("the user's edit of %s is gone", file)
		}
	}
	for _, file := range w.commits {
		if _, err := w.Try("git", "cat-file", "-e", "main:"+file); err != nil {
			w.Errorf("main lacks the person's commit of %s", file)
		}
	}
}

// judgeLeftovers checks that a run has cleared up after itself and its agents.
func (w *world) judgeLeftovers() {
	for line := range strings.Lines(w.sh("git status --porcelain --untracked-files=all | cut -c4-")) {
		if file := strings.TrimSpace(line); w.edits[file] == "" && !strings.HasPrefix(file, "person-") && file != "secret.env" {
			w.Errorf("the checkout has a change to %s", file)
		}
	}
	if left := w.sh("ls .git/gsd-state/runs/attempts .git/worktrees .git/MERGE_HEAD .git/rebase-merge .git/BISECT_START 2>/dev/null | grep -v ':$' || true"); left != "" {
		w.Errorf("the run left %s", left)
	}
}

// judgeRows checks that the history tells what happened, and each thing once.
func (w *world) judgeRows() {
	var rows []struct{ Outcome, Task string }
	if err := json.Unmarshal([]byte(w.Repo.Run("gsd-state", "history", "--all", "--json")), &rows); err != nil {
		w.Fatal(err)
	}
	complete := w.plansAt("main")
	for _, step := range w.steps {
		succeeded := slices.ContainsFunc(rows, func(row struct{ Outcome, Task string }) bool {
			return row.Outcome == "SUCCESS" && strings.Contains(row.Task, step)
		})
		if succeeded != complete[step] {
			w.Errorf("%s is complete: %t, and the rows are %v", step, complete[step], rows)
		}
	}
	recorded := strings.Fields(w.Git("log", "--first-parent", "--format=%(trailers:key=GSD-Run,valueonly)"))
	if slices.Sort(recorded); len(slices.Compact(slices.Clone(recorded))) < len(recorded) {
		w.Errorf("an attempt is recorded twice: %v", recorded)
	}
}
