package git

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

func isSignature(h header) bool { return strings.HasPrefix(h.name, "gpgsig") }

func (c *Commit) signature() string {
	if i := slices.IndexFunc(c.headers, isSignature); i >= 0 {
		return c.headers[i].value
	}
	return ""
}

// IsSigned reports whether the commit has a signature.
func (c *Commit) IsSigned() bool { return c.signature() != "" }

// SignWithTree makes a commit that differs from a signed one only in its tree,
// which must be stored, and is signed by the same key.
func (r *Repo) SignWithTree(c *Commit, tree ID) (ID, error) {
	format, key := "ssh", ""
	if sshKey(c.signature()) == nil {
		format = "openpgp"
		if strings.Contains(c.signature(), "SIGNED MESSAGE") {
			format = "x509"
		}
		key, _ = r.run("log", "-1", "--no-show-signature", "--format=%GK", string(c.ID)) // if this is empty, git uses the configured key
	}
	args := []string{"-c", "gpg.format=" + format, "-c", commitEncoding + "=" + cmp.Or(c.header("encoding"), utf8Name), "commit-tree", "-S" + key, string(tree)}
	for _, h := range c.headers {
		if h.name == "parent" {
			args = append(args, "-p", h.value)
		}
	}
	id, err := r.Client().Call(Call{Env: c.identityEnv(), Stdin: strings.NewReader(c.stored)}, args...)
	if err != nil {
		return "", err
	}
	signed, err := r.Commit(ID(id))
	switch {
	case err != nil:
		return "", err
	case !slices.Equal(signed.substance(), c.substance()) || signed.stored != c.stored:
		return "", errors.New("git cannot sign the commit again with all its headers")
	case !signed.IsSigned() || !bytes.Equal(sshKey(signed.signature()), sshKey(c.signature())):
		return "", errors.New("the commit is signed by another key than user.signingKey")
	}
	return signed.ID, nil
}

// substance returns the commit's headers, without its tree and its signature.
func (c *Commit) substance() []header {
	return slices.DeleteFunc(slices.Clone(c.headers), func(h header) bool { return h.name == "tree" || isSignature(h) })
}

// IsRetreeOf reports whether two commits differ only in their trees.
func (c *Commit) IsRetreeOf(other *Commit) bool {
	return c.stored == other.stored && slices.Equal(c.substance(), other.substance())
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
