package git

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func checkRefs(t *testing.T, repo *testenv.Repo) {
	t.Helper()
	r := open(t, repo)
	if got, want := must[ID](t)(r.Head()), repo.Git("rev-parse", "HEAD"); string(got) != want {
		t.Errorf("HEAD is %s, want %s", got, want)
	}
	for _, prefix := range []string{"refs/heads/", "refs/tags/", "refs/notes/"} {
		var got []string
		for _, ref := range must[[]Ref](t)(r.Refs(prefix, nil)) {
			got = append(got, fmt.Sprint(ref.Name, " ", ref.ID))
			if peeled, want := must[ID](t)(r.Peel(ref)), repo.Git("rev-parse", ref.Name+"^{}"); string(peeled) != want {
				t.Errorf("%s points to %s, want %s", ref.Name, peeled, want)
			}
		}
		if want := repo.Git("for-each-ref", "--format=%(refname) %(objectname)", prefix); strings.Join(got, "\n") != want {
			t.Errorf("the refs are %v, want\n%s", got, want)
		}
	}
}

func testRefs(t *testing.T, repo *testenv.Repo) {
	if head := must[ID](t)(open(t, repo).Head()); head != "" {
		t.Errorf("before the first commit HEAD is %s", head)
	}
	repo.Import(growingFile())
	repo.Git("branch", "main-too", "HEAD~")
	repo.Git("tag", "phase/1", "HEAD~3")
	repo.Git("tag", "-am", "Annotated", "phase-2", "HEAD~2")
	repo.Git("tag", "-am", "Nested", "phase-3", "phase-2")
	checkRefs(t, repo)
	repo.Git("pack-refs", "--all")
	checkRefs(t, repo)
	repo.Git("tag", "-f", "phase-2", "HEAD~")
	repo.Git("commit", "--allow-empty", "-m", "Later")
	checkRefs(t, repo)
}

func TestRefsAreReadAsGitReadsThem(t *testing.T) { eachFormat(t, testRefs) }

func TestRefsInAReftable(t *testing.T) {
	t.Parallel()
	if _, err := testenv.NewRepo(t).Try("git", "init", "--ref-format=reftable", "probe"); err != nil {
		t.Skip("this git has no reftable")
	}
	testRefs(t, testenv.NewRepo(t, "--ref-format=reftable"))
}

func TestSwapMovesHeadOnlyFromWhereItWas(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t).Import(growingFile())
	r := open(t, repo)
	head, parent := ID(repo.Git("rev-parse", "HEAD")), ID(repo.Git("rev-parse", "HEAD~"))
	for _, attempt := range []struct {
		name          string
		from          ID
		commit, fails bool
		want          ID
	}{
		{"from elsewhere", parent, true, true, head},
		{"given up", head, false, false, head},
		{"carried out", head, true, false, parent},
	} {
		swap := r.StartSwap("test")
		err := swap.Prepare(attempt.from, parent)
		if err == nil && attempt.commit {
			err = swap.Commit()
		}
		swap.Close()
		if got := must[ID](t)(r.Head()); (err != nil) != attempt.fails || got != attempt.want {
			t.Errorf("a swap %s gave %v, and HEAD is %s", attempt.name, err, got)
		}
	}
}
