package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

const (
	// ownAction is what the reflog says of the moves that a run makes.
	ownAction = "gsd-state run"
	// PutBack is the reason for a move of a branch that undoes an agent's.
	PutBack = "collect the work"
	// keepReflog has git log HEAD's moves even where the user has that off.
	keepReflog = "core.logAllRefUpdates=true"
	// maxMoves is more than an attempt makes.
	maxMoves = "--max-count=2000"
)

// A Trail is what HEAD's reflog tells of the time since the run last moved it.
// Its commits are newest first.
type Trail struct {
	// Made are the commits that were made in this working tree.
	Made []git.ID
	// Left are those from which HEAD was switched away, and Reset those from
	// which it was reset.
	Left, Reset []git.ID

	moves []move
}

// A move is an entry of a reflog.
type move struct {
	to     git.ID
	action string
}

func (m move) verb() string {
	verb, _, _ := strings.Cut(m.action, ": ")
	return verb
}

// moves returns those of a ref, newest first.
func (t Tree) moves(ref string) ([]move, error) {
	out, err := t.git("log", "--walk-reflogs", maxMoves, "--no-show-signature", "--format=%H %gs", ref, "--")
	var moves []move
	for line := range strings.Lines(out) {
		id, action, _ := strings.Cut(strings.TrimSpace(line), " ")
		moves = append(moves, move{git.ID(id), action})
	}
	return moves, err
}

// Trail reads HEAD's reflog.
func (t Tree) Trail() (Trail, error) {
	moves, err := t.moves("HEAD")
	return trailOf(moves), err
}

func trailOf(moves []move) (trail Trail) {
	for i, m := range moves {
		if strings.HasPrefix(m.action, ownAction) || i == len(moves)-1 {
			break
		}
		trail.moves = append(trail.moves, m)
		from, verb := moves[i+1].to, m.verb()
		switch {
		case from == m.to:
		case verb == "checkout":
			trail.Left = append(trail.Left, from)
		case verb == "reset", verb == "":
			trail.Reset = append(trail.Reset, from)
		case !strings.EqualFold(m.action, verb+": Fast-forward") && !strings.HasSuffix(verb, "(start)") && !strings.HasSuffix(verb, "(abort)"):
			trail.Made = append(trail.Made, m.to)
		}
	}
	return trail
}

// LastMove returns where git last took HEAD in this working tree, if that is logged.
func (t Tree) LastMove() (git.ID, error) {
	moves, err := t.moves("HEAD")
	if len(moves) == 0 {
		return "", err
	}
	return moves[0].to, err
}

// IsUnmovedSince reports whether HEAD is known to have stood still since a time.
// The entries of its reflog have only seconds, so it goes by the file.
func (t Tree) IsUnmovedSince(since time.Time) bool {
	for _, name := range []string{"logs/HEAD", "reftable/tables.list"} {
		file, _ := t.gitFile(name) // without it there is no file to look at
		if info, err := os.Stat(file); err == nil {
			return !info.ModTime().After(since)
		}
	}
	return false
}

// MovesByOthers returns the commits to which others than the maker of a trail have
// moved a branch since it was at a commit, newest first.
func (t Tree) MovesByOthers(branch string, since, now git.ID, trail Trail) ([]git.ID, error) {
	moves, err := t.moves(heads + branch)
	if len(moves) == 0 || moves[0].to != now {
		moves = slices.Insert(moves, 0, move{to: now}) // its reflog is off
	}
	return trail.others(moves, since), err
}

func (trail Trail) others(moves []move, since git.ID) (commits []git.ID) {
	for _, m := range moves {
		// Before a rename, the entries are another branch's.
		if m.to == since || m.verb() == "Branch" {
			break
		}
		// A branch that is checked out shares its entries with HEAD, and git lets
		// neither "branch" nor "fetch" move one that someone else has checked out.
		isShared := slices.ContainsFunc(trail.moves, func(own move) bool { return own.to == m.to && own.verb() == m.verb() })
		if !isShared && !slices.Contains(trail.Made, m.to) && m.verb() != "branch" && !strings.HasPrefix(m.action, "fetch") {
			commits = append(commits, m.to)
		}
	}
	return commits
}

// Former returns the commits that a branch has been at, newest first. It leaves
// out those from which the run has put it back.
func (t Tree) Former(branch string) ([]git.ID, error) {
	moves, err := t.moves(heads + branch)
	return formerOf(moves), err
}

func formerOf(moves []move) (commits []git.ID) {
	var backAt git.ID
	for _, m := range moves {
		if m.to == backAt {
			backAt = ""
		}
		if backAt == "" {
			commits = append(commits, m.to)
		}
		if backAt == "" && strings.HasPrefix(m.action, ownAction+": "+PutBack) {
			backAt = m.to
		}
	}
	return commits
}

// Stashes returns the commits of the stash's entries.
func (t Tree) Stashes() ([]git.ID, error) {
	const stash = "refs/stash"
	refs, err := read(t, func(repo *git.Repo) ([]git.Ref, error) {
		return repo.Refs("refs/", func(name string) bool { return "refs/"+name == stash })
	})
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	moves, err := t.moves(stash)
	commits := []git.ID{refs[0].ID}
	for _, m := range moves {
		commits = append(commits, m.to)
	}
	return slices.Compact(commits), err
}

// An operation is one of git's that can be left stopped.
type operation struct {
	// sign is the file in the git directory that tells of it.
	sign string
	// quit ends it, and changes neither HEAD nor a file.
	quit []string
}

var operations = []operation{
	{"rebase-apply/applying", []string{"am", "--quit"}},
	{"rebase-apply", []string{"rebase", "--quit"}},
	{"rebase-merge", []string{"rebase", "--quit"}},
	{"sequencer", []string{"cherry-pick", "--quit"}},
	{"BISECT_START", []string{"bisect", "reset", "HEAD"}},
	{"MERGE_HEAD", []string{"merge", "--quit"}},
	// Each of these leaves its message behind, whatever keeps the refs.
	{"MERGE_MSG", []string{"cherry-pick", "--quit"}},
	{"SQUASH_MSG", []string{"cherry-pick", "--quit"}},
}

func (t Tree) gitFile(name string) (string, error) {
	return read(t, func(repo *git.Repo) (string, error) { return filepath.Join(repo.Dir, filepath.FromSlash(name)), nil })
}

func (t Tree) hasGitFile(name string) bool {
	file, err := t.gitFile(name)
	if err == nil {
		_, err = os.Lstat(file)
	}
	return err == nil
}

// IsBusy reports whether git is in the middle of a merge, a rebase or the like.
func (t Tree) IsBusy() bool {
	busy, _ := read(t, func(repo *git.Repo) (bool, error) { return repo.AwaitedCommit() != "" || repo.IsReplaying(), nil })
	return busy || t.hasGitFile("BISECT_START")
}

// Quit ends a merge, a rebase or the like, and reports whether there was one. It
// returns the commit that a rebase or a bisection had started from.
func (t Tree) Quit() (origin git.ID, wasBusy bool, err error) {
	if !t.IsBusy() {
		return "", false, nil
	}
	for _, name := range []string{"rebase-merge/orig-head", "rebase-apply/orig-head", "BISECT_START"} {
		file, _ := t.gitFile(name)
		if text, err := os.ReadFile(file); err == nil && origin == "" {
			id, _ := t.git("rev-parse", "--quiet", "--verify", "--end-of-options", strings.TrimSpace(string(text))) // HEAD serves without it
			origin = git.ID(id)
		}
	}
	for _, op := range operations {
		if t.hasGitFile(op.sign) {
			if err := t.do(op.quit...); err != nil {
				return "", true, err
			}
		}
	}
	return origin, true, nil
}
