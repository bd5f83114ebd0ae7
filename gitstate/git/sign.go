package git

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// IsSigned reports whether the commit has a signature.
func (c *Commit) IsSigned() bool { return c.signature() != "" }

// signature returns the header "gpgsig", or its counterpart in a SHA-256 repository.
func (c *Commit) signature() string { return cmp.Or(c.header("gpgsig"), c.header("gpgsig-sha256")) }

// SignsCommits reports whether commit.gpgSign is set.
func (c Client) SignsCommits() (bool, error) {
	signs, err := c.Run("config", "--type=bool", "--default=false", "commit.gpgSign")
	return signs == "true", err
}

// Sign stores a copy of a commit with another tree, signed by the user. The copy's message is in UTF-8.
func (c Client) Sign(commit *Commit, tree ID) (ID, error) {
	id, err := c.signCopy(commit.Reworded(commit.Message), tree, "")
	if err != nil {
		return "", fmt.Errorf("cannot sign a commit: %w", err)
	}
	return id, nil
}

// signCopy stores a signed copy of the commit old, with another tree but the same parents, message, author,
// committer and dates. If key is "", git signs with its configured key.
func (c Client) signCopy(old *Commit, tree ID, key string, settings ...string) (ID, error) {
	encoding := commitEncoding + "=" + cmp.Or(old.header("encoding"), utf8Name)
	call := Call{Stdin: strings.NewReader(old.stored), settings: append(settings, encoding)}
	args := []string{"commit-tree", "-S" + key, string(tree)}
	for _, h := range old.headers {
		switch h.name {
		case "parent":
			args = append(args, "-p", h.value)
		case "author", "committer":
			who, prefix := old.identity(h.name), "GIT_"+strings.ToUpper(h.name)
			call.Env = append(call.Env, prefix+"_NAME="+who.name, prefix+"_EMAIL="+who.email, prefix+"_DATE=@"+who.date)
		}
	}
	id, err := c.Call(call, args...)
	return ID(id), err
}

// SignWithTree stores a copy of the signed commit c with another tree, signed by the same key. The tree must
// already be in the repository.
func (r *Repo) SignWithTree(c *Commit, tree ID) (ID, error) {
	format, key := "ssh", ""
	if sshKey(c.signature()) == nil {
		format = "openpgp"
		if strings.Contains(c.signature(), "SIGNED MESSAGE") {
			format = "x509"
		}
		key, _ = r.run("log", "-1", "--no-show-signature", "--format=%GK", string(c.ID)) // if this is empty, git uses the configured key
	}
	id, err := r.Client().signCopy(c, tree, key, "gpg.format="+format)
	if err != nil {
		return "", err
	}
	signed, err := r.Commit(id)
	switch {
	case err != nil:
		return "", err
	case !signed.DiffersOnlyInTree(c):
		return "", errors.New("git cannot sign the commit again with all its headers")
	case !signed.IsSigned() || !bytes.Equal(sshKey(signed.signature()), sshKey(c.signature())):
		return "", errors.New("the commit is signed by another key than user.signingKey")
	}
	return id, nil
}

// sshKey returns the public key in an SSH signature; see OpenSSH's PROTOCOL.sshsig.
func sshKey(signature string) []byte {
	body, ok := strings.CutPrefix(signature, "-----BEGIN SSH SIGNATURE-----")
	body, _, _ = strings.Cut(body, "-----END")
	blob, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(body), ""))
	const keyOffset = len("SSHSIG") + 4 + 4
	if !ok || len(blob) < keyOffset {
		return nil
	}
	return blob[keyOffset:min(len(blob), keyOffset+int(binary.BigEndian.Uint32(blob[keyOffset-4:])))]
}
