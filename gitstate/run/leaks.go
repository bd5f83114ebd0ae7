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

// leaks are the private files and secret values in an agent's commits, which must not get onto any branch.
type leaks struct {
	// files are copies of the user's ignored files. secrets name the variables whose values are in the commits.
	files, secrets []string
}

func (l leaks) any() bool { return len(l.files)+len(l.secrets) > 0 }

// leaksIn finds private files and secrets in each of w's commits, even those that a later commit deletes.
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

// mayPublish reports whether a commit is free of secrets and private files, and so may go on a branch that the
// user might push. It reads all the history that the user's branch lacks, which includes the work of carried steps.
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

// leaksInTree finds the private files and secrets that tree adds to the commit base.
func (r *run) leaksInTree(repo *git.Repo, base, tree git.ID, from *workspace.Workspace) (leaks, error) {
	commit, err := repo.Commit(base)
	if err != nil {
		return leaks{}, err
	}
	return r.leaksOf(string(commit.Tree)+" "+string(tree)+"\n", []git.ID{base}, from)
}

// leaksOf finds the private files and secrets that some changes add. changes is input for "git diff-tree --stdin".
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

// namesOfUnpublished returns the names of the secret variables whose values are in no file of the given commits,
// which are the user's. A value that the user has committed, like a key for tests, is no secret.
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
