package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestNoVerifyIsReadAsGitReadsIt(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	repo.Write("-n", "a file")
	repo.Git("add", ".")
	hook := filepath.Join(open(t, repo).Dir, "hooks", "pre-commit")
	if err := os.MkdirAll(filepath.Dir(hook), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(hook, []byte("#!/bin/sh\necho verified\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"-m x", "-n -m x", "-anm x", "-amn", "-am -n", "-mx -n", "-unormal -m x", "--no-veri -m x", "-n --verify -m x",
		"--verify -nm x", "--mess -n", "--message=x -n", "--message --no-verify", "-m x -- -n", "--no-verbose -m x",
	} {
		args := strings.Fields(line)
		out, err := repo.Command("git", append([]string{"commit", "--allow-empty"}, args...)...).CombinedOutput()
		if got, want := ReadCommitOptions(args).NoVerify, !strings.Contains(string(out), "verified"); err != nil || got != want {
			t.Errorf("%s: NoVerify is %t, and git said (%v):\n%s", line, got, err, out)
		}
	}
}
