package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// CheckIdentity returns why git would not commit here, if it has no name or address.
func (c Client) CheckIdentity() error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := c.Run("var", role); err != nil {
			return errors.New("git has no identity to commit with; run `git config user.name NAME` and `git config user.email ADDRESS`")
		}
	}
	return nil
}

// SignsCommits reports whether commit.gpgSign is set.
func (c Client) SignsCommits() (bool, error) {
	signs, err := c.Run("config", "--type=bool", "--default=false", "commit.gpgSign")
	return signs == "true", err
}

// A NewCommit is a commit for git to make, as the user.
type NewCommit struct {
	Tree, Parent ID
	Message      string
	// Authored is the author date, or zero for now.
	Authored time.Time
}

// CommitTree makes an unsigned commit. It moves no ref and runs no hook.
func (c Client) CommitTree(commit NewCommit) (ID, error) {
	call := Call{Stdin: strings.NewReader(commit.Message)}
	if !commit.Authored.IsZero() {
		call.Env = []string{"GIT_AUTHOR_DATE=" + commit.Authored.Local().Format(time.RFC3339)}
	}
	id, err := c.Call(call, "-c", commitEncoding+"="+utf8Name, "commit-tree", "--no-gpg-sign", "-p", string(commit.Parent), string(commit.Tree))
	return ID(id), err
}

// Sign stores a copy of a commit with the given tree, signed by the user. Its message is in
// UTF-8.
func (c Client) Sign(commit *Commit, tree ID) (ID, error) {
	args := []string{"-c", commitEncoding + "=" + utf8Name, "commit-tree", "-S", string(tree)}
	for _, parent := range commit.Parents {
		args = append(args, "-p", string(parent))
	}
	id, err := c.Call(Call{Stdin: strings.NewReader(commit.Message), Env: commit.identityEnv()}, args...)
	if err != nil {
		return "", fmt.Errorf("cannot sign a commit: %w", err)
	}
	return ID(id), nil
}

// identityEnv returns the variables that give a new commit the same author, committer and
// dates as c.
func (c *Commit) identityEnv() (env []string) {
	for _, role := range []string{"author", "committer"} {
		who, prefix := parseIdentity(c.header(role)), "GIT_"+strings.ToUpper(role)
		env = append(env, prefix+"_NAME="+who.name, prefix+"_EMAIL="+who.email, prefix+"_DATE=@"+who.date)
	}
	return env
}

// Onto returns a copy of the commit with another parent and no signature. The copy is not
// stored until it is passed to Draft.Commit.
func (c *Commit) Onto(parent ID) *Commit {
	moved := *c
	moved.Parents = []ID{parent}
	moved.headers = slices.DeleteFunc(slices.Clone(c.headers), func(h header) bool { return h.name == "parent" || isSignature(h) })
	moved.headers = slices.Insert(moved.headers, 1, header{"parent", string(parent)})
	return &moved
}

// Scratch adds a throwaway commit, for git commands such as merge-tree that take commits and
// not trees. It must not be put on a branch.
func (d *Draft) Scratch(tree ID, message string, parents ...ID) ID {
	commit := &Commit{stored: message, headers: []header{{name: "tree"}}}
	for _, parent := range parents {
		commit.headers = append(commit.headers, header{"parent", string(parent)})
	}
	who := fmt.Sprintf("gsd-state <> %d +0000", time.Now().Unix())
	commit.headers = append(commit.headers, header{"author", who}, header{"committer", who})
	return d.Commit(commit, tree)
}
