package run

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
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
	for _, commit := range w.commits {
		if name, isSecret := r.branch.Secrets.Find([]byte(commit.Message)); isSecret && !r.isCommitted(name, w.bases) {
			found.secrets = append(found.secrets, name)
		}
	}
	return found, err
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
		_, err := r.git.Call(git.Call{Stdin: strings.NewReader(changes), Stdout: writer}, append(diffTree, "-p", "-U0")...)
		writer.CloseWithError(err)
	}()
	names, err := r.secretsAddedBy(patch)
	found.secrets = seq.Filter(names, func(name string) bool { return !r.isCommitted(name, bases) })
	return found, err
}

// secretsAddedBy names the secrets in the added lines of a patch. It reads a long line in parts.
func (r *run) secretsAddedBy(patch io.Reader) (names []string, err error) {
	const longLine = 1 << 20
	reader := bufio.NewReaderSize(patch, longLine)
	isAdded, continues := false, false
	for {
		line, isPart, err := reader.ReadLine()
		if errors.Is(err, io.EOF) {
			return names, nil
		} else if err != nil {
			return nil, err
		}
		if !continues {
			isAdded = bytes.HasPrefix(line, []byte("+"))
		}
		continues = isPart
		if !isAdded {
			continue
		}
		if name, found := r.branch.Secrets.Find(line); found && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
}

// isCommitted reports whether the user's own commits already have a variable's value. Such a
// value, like a key for tests, is no secret.
func (r *run) isCommitted(secret string, commits []git.ID) bool {
	args := []string{"grep", "--quiet", "--fixed-strings", "-f", "-"}
	for _, commit := range commits {
		args = append(args, string(commit))
	}
	_, err := r.git.Call(git.Call{Stdin: strings.NewReader(strings.Join(r.branch.Secrets.Values(secret), "\n"))}, append(args, "--")...)
	return err == nil
}
