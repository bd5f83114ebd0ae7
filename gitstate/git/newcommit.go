package git

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// CheckIdentity returns an error if git has no user name or e-mail address to commit with.
func (c Client) CheckIdentity() error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := c.Run("var", role); err != nil {
			return errors.New("git has no identity to commit with; run `git config user.name NAME` and `git config user.email ADDRESS`")
		}
	}
	return nil
}

// A NewCommit is a commit for git to make, as the user.
type NewCommit struct {
	// Parent is empty for a root commit.
	Tree, Parent ID
	Message      string
	// Authored is the author date, or zero for now.
	Authored time.Time
}

// CommitTree makes an unsigned commit. It moves no ref and runs no hook.
func (c Client) CommitTree(commit NewCommit) (ID, error) {
	return c.commitTree(commit, "--no-gpg-sign")
}

// commitTree runs "git commit-tree" with a flag that says whether to sign, and with some of
// git's settings overridden.
func (c Client) commitTree(commit NewCommit, signFlag string, settings ...string) (ID, error) {
	call := Call{Stdin: strings.NewReader(commit.Message), settings: append(settings, commitEncoding+"="+utf8Name)}
	if !commit.Authored.IsZero() {
		call.Env = []string{"GIT_AUTHOR_DATE=" + commit.Authored.Local().Format(time.RFC3339)}
	}
	args := []string{"commit-tree", signFlag, string(commit.Tree)}
	if commit.Parent != "" {
		args = append(args, "-p", string(commit.Parent))
	}
	id, err := c.Call(call, args...)
	return ID(id), err
}

// CommitTreeAsUser makes a commit without moving a ref, and signs it if commit.gpgSign is set.
func (r *Repo) CommitTreeAsUser(tree, parent ID, message string) (ID, error) {
	client := r.Client()
	if err := client.CheckIdentity(); err != nil {
		return "", err
	}
	signs, err := client.SignsCommits()
	if err != nil {
		return "", err
	}
	commit := NewCommit{Tree: tree, Parent: parent, Message: message}
	if signs {
		return client.commitTree(commit, "-S")
	}
	return client.CommitTree(commit)
}

// CommitFile makes an unsigned commit on parent that adds or replaces one file. If parent is "", it is a root
// commit. No ref moves.
func (r *Repo) CommitFile(parent ID, name string, content []byte, message string) (ID, error) {
	var base ID
	if parent != "" {
		commit, err := r.Commit(parent)
		if err != nil {
			return "", err
		}
		base = commit.Tree
	}
	draft := r.Draft()
	tree, err := draft.Tree(base, []Entry{{name, draft.Blob(content), filemode.Regular}})
	if err != nil {
		return "", err
	}
	if err := draft.Store(); err != nil {
		return "", err
	}
	commit := NewCommit{Tree: tree, Parent: parent, Message: message}
	if id, err := r.Client().CommitTree(commit); err == nil {
		return id, nil
	}
	// An agent's machine may have no user.name or user.email, so try with a stand-in.
	return r.Client().commitTree(commit, "--no-gpg-sign", "user.name=gsd-state", "user.email=gsd-state@localhost")
}

const (
	commitEncoding = "i18n.commitEncoding"
	utf8Name       = "UTF-8"
)

// isPlainASCII reports whether text has the same bytes in every encoding that git allows. ESC does not count as
// plain, since ISO 2022 uses it to switch alphabets.
func isPlainASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || r == '\x1b' })
}

// messageIn has git convert a commit's message to an encoding.
func (r *Repo) messageIn(encoding string, id ID) (string, error) {
	return r.run("--no-replace-objects", "rev-list", "--no-walk", "--no-commit-header", "--encoding="+encoding, "--format=%B", string(id), "--")
}

// encode converts a line from UTF-8 to the user's i18n.commitEncoding. Git converts only
// commit messages, so the line is put in a throwaway commit and read back.
func (r *Repo) encode(line string) (string, error) {
	encoding := r.Config(commitEncoding)
	if encoding == "" || strings.EqualFold(encoding, utf8Name) || strings.EqualFold(encoding, "utf8") || isPlainASCII(line) {
		return line, nil
	}
	id, err := r.CommitFile("", "empty", nil, line)
	if err != nil {
		return "", err
	}
	encoded, err := r.messageIn(encoding, id)
	if err != nil {
		return "", err
	}
	encoded = strings.TrimSuffix(encoded, "\n")
	if encoded == line {
		return "", fmt.Errorf("%q cannot be written in %s, which is your %s; reword it", line, encoding, commitEncoding)
	}
	return encoded, nil
}
