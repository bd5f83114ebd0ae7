package migrate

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

// unfinishedOperations lists files in the git directory that show a half-done operation. Each
// is followed by the git command that ends the operation without changing a working file.
var unfinishedOperations = [][]string{
	{"rebase-apply/applying", "am", "--quit"},
	{"rebase-apply", "rebase", "--quit"},
	{"rebase-merge", "rebase", "--quit"},
	{"sequencer", "cherry-pick", "--quit"},
	{"BISECT_START", "bisect", "reset", "HEAD"},
	{"MERGE_HEAD", "merge", "--quit"},
	{"MERGE_MSG", "cherry-pick", "--quit"},
	{"SQUASH_MSG", "cherry-pick", "--quit"},
}

// agentsHeadMoves returns HEAD's reflog since the run last moved HEAD, and the commits that
// HEAD was switched away from in that time. Both are newest first.
func agentsHeadMoves(r repo) (moves []reflogEntry, left []string) {
	moves = r.reflog("HEAD")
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
// the commit that it returns. It deletes git's lock files that are older than killed.
func (m migration) collect(r repo, killed time.Time) (head string, err error) {
	for _, name := range []string{"index", "HEAD", heads + m.workBranch()} {
		if lock := r.gitFile(name + ".lock"); isOlder(lock, killed) {
			_ = os.Remove(lock) // git reports a lock that stays
		}
	}
	head, own := cmp.Or(r.resolve("HEAD"), m.Start), r.resolve(heads+m.workBranch())
	_, left := agentsHeadMoves(r)
	candidates := slices.Concat([]string{head, own}, left)
	if ospath.Exists(r.gitFile("rebase-merge")) || ospath.Exists(r.gitFile("rebase-apply")) {
		candidates = slices.Insert(candidates, 0, own) // in a rebase, HEAD has only a part of the work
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
	for _, operation := range unfinishedOperations {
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

// keepDeleted rescues, on new branches, the user's branches and stashes that the agent has deleted.
func (m migration) keepDeleted() error {
	for _, name := range slices.Sorted(maps.Keys(m.Tips)) {
		if err := m.keepCommits(privatePrefix(m.Branches), "what the branch "+name+" had", m.Tips[name]); err != nil {
			return err
		}
	}
	stashes := m.checkout.reflog("refs/stash")
	dropped := slices.DeleteFunc(slices.Clone(m.Stashes), func(stash string) bool {
		return slices.ContainsFunc(stashes, func(entry reflogEntry) bool { return entry.to == stash })
	})
	return m.keepCommits(privatePrefix(m.Branches), "a stash of yours that was dropped", dropped...)
}

// firstNew returns the first of the commits that is new since the agent started. If none is, it returns its last
// argument.
func (m migration) firstNew(commits []string, otherwise string) (_ string, err error) {
	usersTip := m.targetTip()
	if m.Worktree == "" {
		if usersTip, err = m.tipWithoutAgent(); err != nil {
			return "", err
		}
	}
	known := append(slices.Collect(maps.Values(m.Tips)), m.Start, m.Merged, usersTip)
	for _, commit := range commits {
		added, err := m.checkout.commitsBeyond(commit, known, "--max-count=1")
		if err != nil {
			return "", err
		}
		if len(added) > 0 {
			return commit, nil
		}
	}
	return otherwise, nil
}

// keepCommits makes a branch rescued-N for each of the commits that no branch, tag or remote has. The text in
// "what" describes them in a message to the user.
func (m migration) keepCommits(prefix, what string, commits ...string) error {
	for _, commit := range commits {
		lost, err := m.checkout.commitsBeyond(commit, []string{m.Merged}, "--max-count=1", "--not", "--branches", "--tags", "--remotes")
		if err != nil {
			return err
		}
		if len(lost) > 0 {
			if err := m.keepOnBranch(prefix+"rescued", commit, what); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepTree commits a tree on a new branch STEM-N, unless a killed earlier clean-up has made such a branch for it.
func (m migration) keepTree(stem, tree, parent, what string) error {
	if strings.Contains(m.checkout.query("for-each-ref", "--format=%(tree)", heads+stem+"-*"), tree) {
		return nil
	}
	commit, err := m.checkout.Run("commit-tree", "-p", parent, "-m", "Keep what a killed run left", tree)
	if err != nil {
		return err
	}
	return m.keepOnBranch(stem, commit, what)
}

func (m migration) keepOnBranch(stem, commit, what string) error {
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

// hasLanded reports whether the user's branch has the attempt's work. The trailer
// GSD-Run alone would not tell, since the commit that records a failure has it too.
func (m migration) hasLanded() bool {
	return m.checkout.query("rev-list", "--max-count=1", "--all-match", "--grep=^GSD-Run: "+m.ID+"$", "--grep=^GSD-Landed: ", m.Base+".."+m.targetTip()) != ""
}

// settleWorkBranch deletes the work branch if its work has landed, and renames it if a person has
// committed on it. A landing rewrote the last commit, so landed work need not be an ancestor of the user's branch.
func (m migration) settleWorkBranch() error {
	r := m.checkout
	work := r.resolve(heads + m.workBranch())
	if work == "" {
		return nil
	}
	unlanded, err := r.commitsBeyond(work, []string{m.targetTip()}, "--max-count=1")
	if err != nil {
		return err
	}
	if len(unlanded) == 0 || work == m.Tip && m.hasLanded() {
		return r.deleteBranch(m.workBranch(), work)
	}
	// Commits from after the kill are a person's, and must not land as the agent's.
	if work != m.Tip && m.hasCommitAfterKill() {
		if err := m.keepOnBranch(m.Branches+"rescued", work, "the agent's work and what was committed on it after the run was killed"); err != nil {
			return err
		}
		return r.deleteBranch(m.workBranch(), work)
	}
	return nil
}

func (m migration) hasCommitAfterKill() bool {
	r, ref := m.checkout, heads+m.workBranch()
	moves := r.reflog(ref)
	if len(moves) == 0 || !strings.HasPrefix(moves[0].action, "commit") {
		return false
	}
	// Both the reflog file and the commit must date from after the kill. Neither is enough alone: a reftable has
	// one file for all refs, and a commit's time is only whole seconds.
	return m.isWrittenAfterKill(r.reflogFile(ref)) && r.query("rev-list", "--max-count=1", "--max-age="+strconv.FormatInt(m.killed.Unix(), 10), ref) != ""
}

// hidePrivateWork renames the branches whose commits have the user's uncommitted, untracked
// or ignored files, so that no agent sees them and nothing lands them. It looks at the other
// steps' branches too, since the killed run's earlier agents worked in the same checkout.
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
		if err := m.hideIfPrivate(name); err != nil {
			return err
		}
	}
	return nil
}

func (m migration) hideIfPrivate(name string) error {
	if strings.Contains(name, privatePrefix("")) {
		return nil
	}
	r := m.checkout
	tip := r.resolve(heads + name)
	commits, err := r.commitsBeyond(tip, []string{m.Base, m.targetTip()})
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
	base := cmp.Or(r.query("merge-base", tip, cmp.Or(m.targetTip(), m.Base)), m.Base)
	rest, err := r.mixTrees(tip, base, m.isPrivate)
	if err != nil {
		return err
	}
	if rest != r.resolve(base+"^{tree}") && !strings.HasPrefix(kind, "your-edits") {
		if err := m.keepTree(prefix+"cleaned", rest, base, "the changes of "+name+" to all files but your own"); err != nil {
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
