package run

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/secret"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// leaks are what some commits hold that must not be published.
type leaks struct {
	// files are copies of the user's ignored files. secrets name the variables whose values are in the commits.
	files, secrets []string
}

func (l leaks) any() bool { return len(l.files)+len(l.secrets) > 0 }

// leaksIn looks at each commit of some work, since a later one may delete what an earlier one adds.
func (r *run) leaksIn(w work, from *workspace.Workspace) (leaks, error) {
	if w.isEmpty() {
		return leaks{}, nil
	}
	lines := seq.Map(w.commits, func(commit *git.Commit) string { return string(commit.ID) + "\n" })
	found, err := r.leaksOf(strings.Join(lines, ""), w.bases, from)
	inMessages := r.branch.Secrets.Find([]byte(strings.Join(messagesOf(w.commits), "\n")))
	found.secrets = append(found.secrets, r.namesOfUnpublished(inMessages, w.bases)...)
	return found, err
}

// mayPublish reports whether a commit may go on a branch, which the user might push. It looks at all
// the history that the user's branch lacks, since the commit may be built on a carried step's leak.
func (r *run) mayPublish(a *attempt, commit git.ID) (bool, error) {
	tip, err := r.branch.Tip()
	if err != nil {
		return false, err
	}
	commits, bases, err := a.record.newCommits(r.git, commit, []git.ID{tip})
	if err != nil {
		return false, err
	}
	all, err := r.readWork(commits, bases)
	if err != nil {
		return false, err
	}
	found, err := r.leaksIn(all, a.workspace)
	return !found.any(), err
}

// leaksInTree is leaksIn for the change from a commit to a tree.
func (r *run) leaksInTree(repo *git.Repo, base, tree git.ID, from *workspace.Workspace) (leaks, error) {
	commit, err := repo.Commit(base)
	if err != nil {
		return leaks{}, err
	}
	return r.leaksOf(string(commit.Tree)+" "+string(tree)+"\n", []git.ID{base}, from)
}

// leaksOf finds the leaks in some changes, which are given as "git diff-tree --stdin" reads them.
func (r *run) leaksOf(changes string, bases []git.ID, from *workspace.Workspace) (leaks, error) {
	isCopy, err := from.Copied()
	if err != nil {
		return leaks{}, err
	}
	diffTree := []string{"diff-tree", "--stdin", "-r", "-c", "--root", "--no-commit-id", "--no-renames"}
	added, err := r.git.Call(git.Call{Stdin: strings.NewReader(changes)}, append(diffTree, "-z", "--name-only", "--diff-filter=A")...)
	if err != nil {
		return leaks{}, err
	}
	found := leaks{files: seq.Filter(git.Records(added), isCopy)}
	if !r.branch.Secrets.HasAny() {
		return found, nil
	}
	patch, writer := io.Pipe()
	go func() {
		// Without --text, git would leave out binary files, and those that .gitattributes marks with -diff.
		_, err := r.git.Call(git.Call{Stdin: strings.NewReader(changes), Stdout: writer}, append(diffTree, "-p", "-U0", "--text")...)
		writer.CloseWithError(err)
	}()
	secrets, err := r.secretsAddedBy(patch)
	found.secrets = r.namesOfUnpublished(secrets, bases)
	return found, err
}

// secretsAddedBy returns the secrets in the added lines of a patch. It reads a long line in parts.
func (r *run) secretsAddedBy(patch io.Reader) (found []secret.Variable, err error) {
	const longLine = 1 << 20
	reader := bufio.NewReaderSize(patch, longLine)
	isAdded, continues := false, false
	for {
		line, isPart, err := reader.ReadLine()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		if !continues {
			isAdded = bytes.HasPrefix(line, []byte("+"))
		}
		continues = isPart
		if isAdded {
			found = append(found, r.branch.Secrets.Find(line)...)
		}
	}
}

// namesOfUnpublished names the secrets whose values the user's own commits lack. A value that
// the user has committed, like a key for tests, is no secret.
func (r *run) namesOfUnpublished(secrets []secret.Variable, commits []git.ID) (names []string) {
	args := []string{"grep", "--quiet", "--fixed-strings", "-f", "-"}
	for _, commit := range commits {
		args = append(args, string(commit))
	}
	for _, v := range seq.Distinct(secrets) {
		// Git fails if it does not find the value. After any other failure the value counts as a secret too.
		if _, err := r.git.Call(git.Call{Stdin: strings.NewReader(v.Value)}, append(args, "--")...); err != nil {
			names = append(names, v.Name)
		}
	}
	return seq.Distinct(names)
}
