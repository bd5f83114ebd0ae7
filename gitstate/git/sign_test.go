package git

import (
	"os/exec"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestSignedCommitsKeepWhatTheyWereGiven(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("needs ssh-keygen")
	}
	repo := testenv.NewRepo(t).Import(growingFile())
	key := t.TempDir() + "/key"
	must[string](t)(repo.Try("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key))
	repo.Git("config", "gpg.format", "ssh")
	repo.Git("config", "user.signingKey", key)
	repo.Git("config", "commit.gpgSign", "true")
	r := open(t, repo)
	read := func(id ID, err error) *Commit { return must[*Commit](t)(r.Commit(must[ID](t)(id, err))) }
	head := read(r.Head())
	otherTree := read(head.Parents[0], nil).Tree

	copied := read(r.Client().Sign(head, otherTree))
	if !copied.IsSigned() || copied.Tree != otherTree || !copied.DiffersOnlyInTree(head) {
		t.Errorf("the signed copy of %+v is %+v", head, copied)
	}
	child := read(r.CommitTreeAsUser(otherTree, head.ID, "Café\n"))
	if !child.IsSigned() || child.Message != "Café\n" || child.Parents[0] != head.ID {
		t.Errorf("the new commit is %+v", child)
	}
}
