package upgrade

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// stopped are the signs of git's operations that can be left half done, each with
// the command that ends it and changes no file.
var stopped = [][]string{
	{"rebase-apply/applying", "am", "--quit"},
	{"rebase-apply", "rebase", "--quit"},
	{"rebase-merge", "rebase", "--quit"},
	{"sequencer", "cherry-pick", "--quit"},
	{"BISECT_START", "bisect", "reset", "HEAD"},
	{"MERGE_HEAD", "merge", "--quit"},
	{"MERGE_MSG", "cherry-pick", "--quit"},
	{"SQUASH_MSG", "cherry-pick", "--quit"},
}

// trail returns HEAD's moves since the run last moved it, and the commits that it
// was switched away from. Both are newest first.
func trail(r repo) (moves []move, left []string) {
	moves = r.moves("HEAD")
	for i, m := range moves {
		if strings.HasPrefix(m.action, runAction) || i == len(moves)-1 {
			return moves[:i], left
		}
		if strings.HasPrefix(m.action, "checkout:") {
			left = append(left, moves[i+1].to)
		}
	}
	return nil, nil
}

// collect puts the agent's commits on the work branch, and leaves HEAD detached at
// the commit that it returns. Locks from before a time are those of a killed git.
func (m migration) collect(r repo, killed time.Time) (head string, err error) {
	for _, name := range []string{"index", "HEAD", heads + m.workBranch()} {
		if lock := r.gitFile(name + ".lock"); isOlder(lock, killed) {
			_ = os.Remove(lock) // git has the words for one that stays
		}
	}
	head, own := cmp.Or(r.resolve("HEAD"), m.Start), r.resolve(heads+m.workBranch())
	_, left := trail(r)
	candidates := slices.Concat([]string{head, own}, left)
	if ospath.Exists(r.gitFile("rebase-merge")) || ospath.Exists(r.gitFile("rebase-apply")) {
		candidates = slices.Insert(candidates, 0, own) // HEAD has only a part of the work
	}
	work := own
	if m.Stage == working || m.Version == 0 {
		if work, err = m.firstNew(candidates, own); err != nil {
			return "", err
		}
	}
	if err := r.detach(head); err != nil {
		return "", err
	}
	for _, operation := range stopped {
		if ospath.Exists(r.gitFile(operation[0])) {
			if _, err := r.Run(operation[1:]...); err != nil {
				return "", err
			}
		}
	}
	if work != own {
		if err := r.setBranch(m.workBranch(), own, work); err != nil {
			return "", err
		}
	}
	return head, m.keepCommits(m.Branches, "commits that no other branch had", candidates...)
}

// keepDeleted keeps the user's branches and stashes, which the agent may have deleted.
func (m migration) keepDeleted() error {
	for _, name := range slices.Sorted(maps.Keys(m.Tips)) {
		if err := m.keepCommits(privatePrefix(m.Branches), "what the branch "+name+" had", m.Tips[name]); err != nil {
			return err
		}
	}
	stashes := m.checkout.moves("refs/stash")
	dropped := slices.DeleteFunc(slices.Clone(m.Stashes), func(stash string) bool {
		return slices.ContainsFunc(stashes, func(entry move) bool { return entry.to == stash })
	})
	return m.keepCommits(privatePrefix(m.Branches), "a stash of yours that was dropped", dropped...)
}

// firstNew returns the first of some commits that was not there before the agent.
func (m migration) firstNew(commits []string, otherwise string) (string, error) {
	known := append(slices.Collect(maps.Values(m.Tips)), m.Start, m.Merged)
	if m.Worktree != "" {
		known = append(known, m.targetTip())
	} else if tip, err := m.rightfulTip(); err != nil {
		return "", err
	} else {
		known = append(known, tip)
	}
	for _, commit := range commits {
		added, err := m.checkout.beyond(commit, known, "--max-count=1")
		if err != nil {
			return "", err
		}
		if len(added) > 0 {
			return commit, nil
		}
	}
	return otherwise, nil
}

// keepCommits gives a branch to each of some commits that none holds.
func (m migration) keepCommits(prefix, what string, commits ...string) error {
	for _, commit := range commits {
		lost, err := m.checkout.beyond(commit, []string{m.Merged}, "--max-count=1", "--not", "--branches", "--tags", "--remotes")
		if err != nil {
			return err
		}
		if len(lost) > 0 {
			if err := m.keep(prefix+"rescued", commit, what); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepFiles puts a tree on a new branch, unless that was done before a kill.
func (m migration) keepFiles(stem, tree, parent, what string) error {
	if strings.Contains(m.checkout.ask("for-each-ref", "--format=%(tree)", heads+stem+"-*"), tree) {
		return nil
	}
	commit, err := m.checkout.Run("commit-tree", "-p", parent, "-m", "Keep what a killed run left", tree)
	if err != nil {
		return err
	}
	return m.keep(stem, commit, what)
}

func (m migration) keep(stem, commit, what string) error {
	name := m.freeName(stem)
	if err := m.checkout.setBranch(name, "", commit); err != nil {
		return err
	}
	m.say("the branch %s keeps %s", name, what)
	return nil
}

func (m migration) freeName(stem string) string {
	for n := 1; ; n++ {
		if name := stem + "-" + strconv.Itoa(n); m.checkout.resolve(heads+name) == "" {
			return name
		}
	}
}

// hasLanded reports whether the user's branch has the attempt's work. A row for a
// failure has the first of these trailers too.
func (m migration) hasLanded() bool {
	return m.checkout.ask("rev-list", "--max-count=1", "--all-match", "--grep=^GSD-Run: "+m.ID+"$", "--grep=^GSD-Landed: ", m.Base+".."+m.targetTip()) != ""
}

// dropSpentWork deletes the work branch if the user's has all that is on it. A
// landing rewrote the last commit, so that is not on both.
func (m migration) dropSpentWork() error {
	r := m.checkout
	work := r.resolve(heads + m.workBranch())
	if work == "" {
		return nil
	}
	unlanded, err := r.beyond(work, []string{m.targetTip()}, "--max-count=1")
	if err != nil {
		return err
	}
	if len(unlanded) == 0 || work == m.Tip && m.hasLanded() {
		return r.deleteBranch(m.workBranch(), work)
	}
	// Commits from after the kill are a person's, and must not land as the agent's.
	if work != m.Tip && m.hasLateCommit() {
		if err := m.keep(m.Branches+"rescued", work, "the agent's work and what was committed on it after the run was killed"); err != nil {
			return err
		}
		return r.deleteBranch(m.workBranch(), work)
	}
	return nil
}

func (m migration) hasLateCommit() bool {
	r, ref := m.checkout, heads+m.workBranch()
	moves := r.moves(ref)
	if len(moves) == 0 || !strings.HasPrefix(moves[0].action, "commit") {
		return false
	}
	// A reftable has one date for all refs, and a commit's has only seconds.
	return m.isLate(r.reflogFile(ref)) && r.ask("rev-list", "--max-count=1", "--max-age="+strconv.FormatInt(m.Killed.Unix(), 10), ref) != ""
}

// hidePrivateWork moves the branches whose commits have the user's uncommitted,
// untracked or ignored files to where no agent sees them and nothing lands them.
// The killed run's earlier agents had the same checkout, so their steps count too.
func (m migration) hidePrivateWork() error {
	below := m.Branches
	if m.Worktree == "" {
		below = path.Dir(path.Dir(m.Branches))
	}
	names, err := m.checkout.Run("for-each-ref", "--format=%(refname:lstrip=2)", heads+below)
	if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(names) {
		if !strings.Contains(name, privatePrefix("")) {
			if err := m.hideIfPrivate(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m migration) hideIfPrivate(name string) error {
	r := m.checkout
	tip := r.resolve(heads + name)
	commits, err := r.beyond(tip, []string{m.Base, m.targetTip()})
	if err != nil {
		return err
	}
	list := git.Call{Stdin: strings.NewReader(strings.Join(commits, "\n") + "\n")}
	touched, err := r.Call(list, "diff-tree", "--stdin", "-r", "-c", "-z", "--root", "--name-only", "--no-commit-id")
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(git.Records(touched), m.isPrivate) {
		return nil
	}
	prefix, kind := path.Split(name)
	base := cmp.Or(r.ask("merge-base", tip, cmp.Or(m.targetTip(), m.Base)), m.Base)
	rest, err := r.mix(tip, base, m.isPrivate)
	if err != nil {
		return err
	}
	if rest != r.resolve(base+"^{tree}") && !strings.HasPrefix(kind, "your-edits") {
		if err := m.keepFiles(prefix+"cleaned", rest, base, "the changes of "+name+" to all files but your own"); err != nil {
			return err
		}
	}
	hidden := m.freeName(privatePrefix(prefix) + strings.TrimRight(kind, "-0123456789"))
	if _, err := r.Run("branch", "--move", name, hidden); err != nil {
		return err
	}
	m.say("%s has files that you had not committed, so it is now %s; do not push it", name, hidden)
	return nil
}
