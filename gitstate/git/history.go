package git

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// Resolve returns the commit for a revision that a user typed, such as HEAD~2.
func (r *Repo) Resolve(revision string) (ID, error) {
	// Git prints nothing for an unknown revision, and "^ID" for one such as ^main.
	id, _ := r.run("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if !r.isID(id) {
		return "", fmt.Errorf("%q names no commit here; see `git log --oneline`", revision)
	}
	return ID(id), nil
}

// MergeBase returns the best common ancestor of the first commit and the
// others, or "" if there is none in this clone.
func (r *Repo) MergeBase(commits []ID) ID {
	names := seq.Map(commits, func(id ID) string { return string(id) })
	out, _ := r.run(append([]string{"merge-base"}, names...)...) // it fails if there is no common ancestor
	return ID(out)
}

// IsAncestor reports whether commit is in the history of descendant. A commit counts as its own ancestor.
func (r *Repo) IsAncestor(commit, descendant ID) bool {
	return commit == descendant || r.MergeBase([]ID{commit, descendant}) == commit
}

// LastCommits lists up to limit of the newest commits in the history of tip, newest first.
func (r *Repo) LastCommits(tip ID, limit int) ([]ID, error) {
	if tip == "" {
		return nil, nil
	}
	return r.listIDs("rev-list", "--max-count="+strconv.Itoa(limit), string(tip), "--")
}

// CommitsBetween lists the commits that tip has and base lacks, oldest first.
func (r *Repo) CommitsBetween(base, tip ID) ([]ID, error) {
	return r.listIDs("rev-list", "--reverse", string(tip), "^"+string(base), "--")
}

// BroughtBy lists, oldest first, up to limit of the newest commits that a merge brought in from other branches.
func (r *Repo) BroughtBy(merge *Commit, limit int) ([]ID, error) {
	if len(merge.Parents) < 2 {
		return nil, nil
	}
	return r.listIDs("rev-list", "--topo-order", "--reverse", "--max-count="+strconv.Itoa(limit), string(merge.ID)+"^@", "^"+string(merge.Parents[0]), "--")
}

// CommitsChanging yields, newest first, the first-parent commits that change a file matching one of the globs, in
// any letter case. Leaving the loop early kills the git process.
func (r *Repo) CommitsChanging(tip ID, globs []string) iter.Seq2[ID, error] {
	return func(yield func(ID, error) bool) {
		args := append([]string{"--no-replace-objects", "rev-list", "--first-parent", string(tip), "--"}, prefixEach(globPathspec, globs)...)
		git := r.Client().start(Call{Env: []string{"GIT_FLUSH=1"}, Unset: pathspecVariables}, args...)
		for id := range git.lines {
			if !yield(ID(id), nil) {
				git.kill()
				return
			}
		}
		if err := git.finish(); err != nil {
			yield("", unreadable("the history", err))
		}
	}
}

// IsShallow reports whether a shallow clone lacks the parents of a commit.
func (r *Repo) IsShallow(id ID) bool { return r.shallowEdges()[id] }

// IsShallowClone reports whether the clone lacks some of its history.
func (r *Repo) IsShallowClone() bool { return len(r.shallowEdges()) > 0 }

func (r *Repo) shallowEdges() map[ID]bool {
	if r.shallow == nil {
		r.shallow = map[ID]bool{}
		for edge := range strings.FieldsSeq(readLine(filepath.Join(r.CommonDir, "shallow"))) {
			r.shallow[ID(edge)] = true
		}
	}
	return r.shallow
}

// ShallowEdgesSince returns the commits at which a shallow clone cuts off tip's history. It looks back only as far
// as the newest first-parent commit with the given subject line, if there is one.
func (r *Repo) ShallowEdgesSince(tip ID, subject string) (edges []ID, err error) {
	if len(r.shallowEdges()) == 0 {
		return nil, nil
	}
	last, err := r.run("rev-list", "--first-parent", "--max-count=1", "--basic-regexp", "--grep=^"+subject+"$", string(tip), "--")
	if err != nil {
		return nil, err
	}
	args := []string{"rev-list", "--max-parents=0", string(tip)}
	if last != "" {
		args = append(args, "^"+last)
	}
	roots, err := r.listIDs(append(args, "--")...)
	return slices.DeleteFunc(roots, func(root ID) bool { return !r.IsShallow(root) }), err
}
