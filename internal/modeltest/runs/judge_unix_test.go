//go:build unix

package runs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// judgeEnd checks all that must hold once a run has ended, or has been killed.
func (w *world) judgeEnd(status int, printed string) {
	isBranchRed := strings.Contains(printed, "no commit has passed") || strings.Contains(printed, "even without the work")
	if status > 1 || status == 1 && !strings.Contains(printed, " end ") || strings.Contains(printed, "by an error") && !isBranchRed {
		w.Errorf("the run ended with status %d, or by an error", status)
	}
	w.judgeBranch()
	if status >= 0 || !w.isHalfLanded() {
		w.judgeBelongings()
	}
	w.judgePrivacy()
	w.judgeLosses()
	// The person may have moved the branch after the run's last look.
	if status == 0 && !slices.ContainsFunc(w.tips, w.isDone) {
		w.Errorf("the run says that it is done, but none of %.7s is complete and checked", w.tips)
	}
}

func (w *world) judgeBelongings() {
	if now := w.Repo.Run(testdata("belongings.sh")); now != w.belongings {
		w.Errorf("the person's things have changed:\n%s", diff.Diff("before", []byte(w.belongings+"\n"), "after", []byte(now+"\n")))
		w.belongings = now
	}
}

// judgeBranch goes through the moves of main since it was last seen. They are all a run's.
func (w *world) judgeBranch() {
	moves := strings.Fields(w.Git("rev-list", "--walk-reflogs", "refs/heads/main"))
	if seen := slices.Index(moves, w.tip); seen >= 0 { // unless the person has emptied the reflog
		moves = moves[:seen]
	}
	for _, to := range slices.Backward(moves) {
		w.judgeLanding(w.tip, to)
		w.tip, w.tips = to, append(w.tips, to)
	}
}

func (w *world) judgeLanding(from, to string) {
	parent := from
	for line := range strings.Lines(w.Git("rev-list", "--reverse", "--parents", from+".."+to)) {
		ids := strings.Fields(line)
		if !slices.Equal(ids[1:], []string{parent}) {
			break
		}
		parent = ids[0]
	}
	if parent != to {
		w.Errorf("%.7s does not follow %.7s in one line", to, from)
	}
	changed := strings.Fields(w.Git("diff", "--name-only", from, to))
	if slices.ContainsFunc(changed, isCode) {
		w.landings++
		if !w.hasPassed(to) {
			w.Errorf("%.7s landed, and no check has passed on its tree", to)
		}
	}
	if slices.Contains(changed, "Makefile") || slices.Contains(changed, ".gsd-state.yml") {
		w.Errorf("landing %.7s changed %v", to, changed)
	}
	w.judgeOwnership(from, to)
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

func isCode(file string) bool { return !strings.HasPrefix(file, ".planning/") && file != "TODO.md" }

func (w *world) hasPassed(commit string) bool {
	return strings.Contains(w.notes.Read("passed"), w.Git("rev-parse", commit+"^{tree}"))
}

// judgeOwnership checks that a landing neither adds nor removes the person's lines.
// An agent may restore a plan, so those do not count.
func (w *world) judgeOwnership(from, to string) {
	if _, err := os.Stat(filepath.Join(w.notes.Dir, "history-copied")); err == nil {
		return
	}
	patch := w.Git("diff", from, to, "--", ":!TODO.md", ":!.planning")
	for _, token := range slices.Concat(tokensIn(patch, "+"), tokensIn(patch, "-")) {
		if strings.HasPrefix(token, "mine-") {
			w.Errorf("landing %.7s adds or removes the person's %s", to, token)
		}
	}
}

var tokenPattern = regexp.MustCompile(`(token-\d+|mine)-\d+-`)

// tokensIn returns the tokens on the lines that start with a prefix.
func tokensIn(text, prefix string) (tokens []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, prefix) {
			tokens = append(tokens, tokenPattern.FindAllString(line, -1)...)
		}
	}
	return tokens
}

// isDone reports whether a commit has passed, with just the steps in scope complete.
func (w *world) isDone(commit string) bool {
	complete := w.plansAt(commit)
	for _, step := range w.steps {
		if complete[step] != slices.Contains(w.scope, step) {
			return false
		}
	}
	return w.hasPassed(commit)
}

// plansAt returns the steps that a commit has, and whether each is complete.
func (w *world) plansAt(commit string) map[string]bool {
	var text string
	switch w.kind {
	case "list":
		text, _ = w.Try("git", "show", commit+":TODO.md")
	case "gsd":
		text = w.Git("ls-tree", "-r", "--name-only", commit)
	default:
		text, _ = w.Try("ls", ".planning/phases/01-one")
	}
	plans := map[string]bool{}
	for _, step := range w.steps {
		if strings.Contains(text, "] "+step+" ") || strings.Contains(text, step+"-PLAN") {
			plans[step] = strings.Contains(text, "[x] "+step+" ") || strings.Contains(text, step+"-SUMMARY")
		}
	}
	return plans
}

// judgePrivacy reads all that the person might push.
func (w *world) judgePrivacy() {
	for commit := range strings.SplitSeq(w.Git("log", "-z", "--branches", "--patch", "-m"), "\x00commit ") {
		if strings.Contains(commit, "private-") {
			w.Errorf("a branch has something private, in %s", commit)
		}
	}
}

// owed returns the tokens that agents have left, and that nobody has thrown away since.
func (w *world) owed() map[string]bool {
	owed := map[string]bool{}
	for turn := 1; turn <= w.agentsSoFar(); turn++ {
		left := tokensIn(w.notes.Read(fmt.Sprintf("turn/%d/after", turn)), "")
		for _, token := range tokensIn(w.notes.Read(fmt.Sprintf("turn/%d/before", turn)), "") {
			if !slices.Contains(left, token) {
				delete(owed, token)
			}
		}
		for _, token := range left {
			if strings.HasPrefix(token, fmt.Sprintf("token-%d-", turn)) && !w.dropped[token] {
				owed[token] = true
			}
		}
	}
	return owed
}

func (w *world) judgeLosses() {
	kept := w.sh(`git log --branches --patch -m --format=
		grep -rhs --exclude-dir=.git --exclude='*.log' --exclude='*.jsonl' token- .planning .git/gsd-state/runs ../*.gsd-run-* || true
		for dir in ../*.gsd-run-*/.git $(find .git/gsd-state/runs -name .git); do
			git --git-dir "$dir" log --all $(git --git-dir "$dir" stash list --format=%H) --patch -m --format= || true
			git --git-dir "$dir" grep -h --cached token- || true
		done 2>/dev/null`)
	for token := range w.owed() {
		if !strings.Contains(kept, token) {
			w.Errorf("%s is lost", token)
		}
	}
}

// judgeLeftovers checks that the history records each attempt once, and that no
// half-done landing or workspace of a check is left.
func (w *world) judgeLeftovers() {
	recorded := strings.Fields(w.Git("log", "--format=%(trailers:key=GSD-Run,valueonly)", "main"))
	if slices.Sort(recorded); len(slices.Compact(slices.Clone(recorded))) < len(recorded) {
		w.Errorf("an attempt is recorded twice: %v", recorded)
	}
	if left := w.sh("ls -d ../*.gsd-run-check* .git/gsd-state/runs/backup* 2>/dev/null || true"); left != "" {
		w.Errorf("the run left %s", left)
	}
}
