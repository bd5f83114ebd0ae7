package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestDigestOfManyTagsFollowsTheMatchingOnes(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t).Import(growingFile())
	r := open(t, repo)
	head := repo.Git("rev-parse", "HEAD")
	var packed strings.Builder
	for n := range manyTags {
		fmt.Fprintf(&packed, "%s refs/tags/v%d\n", head, n)
	}
	repo.Write(".git/packed-refs", packed.String())
	repo.Git("tag", "phase/0")

	patterns := []string{"phase-*", "phase/*"}
	past := time.Now().Add(-time.Hour)
	// digest is asked before and after it could be saved, as by two commits.
	digest := func() string {
		t.Helper()
		fresh := must[string](t)(r.TagsDigest(patterns))
		past = past.Add(time.Minute)
		for _, name := range []string{"packed-refs", "refs/tags", "refs/tags/phase"} {
			_ = os.Chtimes(filepath.Join(r.CommonDir, name), past, past)
		}
		for range 2 {
			if again := must[string](t)(r.TagsDigest(patterns)); again != fresh {
				t.Errorf("the digest went from %s to %s with no change", fresh, again)
			}
		}
		return fresh
	}
	last := digest()
	if !exists(filepath.Join(r.PrivateDir(), "tags")) {
		t.Fatal("the digest was not saved")
	}
	for _, step := range []struct {
		args    []string
		changes bool
	}{
		{[]string{"tag", "other"}, false},
		{[]string{"tag", "phase-1"}, true},
		{[]string{"tag", "phase/2"}, true},
		{[]string{"tag", "-f", "phase/2", "HEAD~"}, true},
		{[]string{"pack-refs", "--all"}, false},
		{[]string{"tag", "-d", "phase/2"}, true},
	} {
		repo.Git(step.args...)
		now := digest()
		if (now != last) != step.changes {
			t.Errorf("git %v took the digest from %s to %s", step.args, last, now)
		}
		last = now
	}
	if must[string](t)(r.TagsDigest([]string{"v1*"})) == last {
		t.Error("other patterns gave the saved digest")
	}
}
