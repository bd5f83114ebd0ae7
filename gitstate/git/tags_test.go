package git

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestDigestOfTagsFollowsTheMatchingOnes(t *testing.T) {
	t.Parallel()
	for _, others := range []int{1, 2000} {
		repo := testenv.NewRepo(t).Import(growingFile())
		r := open(t, repo)
		head := repo.Git("rev-parse", "HEAD")
		var packed strings.Builder
		for n := range others {
			fmt.Fprintf(&packed, "%s refs/tags/v%d\n", head, n)
		}
		repo.Write(".git/packed-refs", packed.String())
		digest := func() string { return must[string](t)(r.TagsDigest([]string{"phase-*", "phase/*"})) }
		for _, step := range []struct {
			args    []string
			changes bool
		}{
			{[]string{"tag", "other"}, false},
			{[]string{"tag", "phase-1"}, true},
			{[]string{"tag", "phase/2"}, true},
			{[]string{"tag", "-f", "phase/2", "HEAD~"}, true},
			{[]string{"pack-refs", "--all"}, packed.Len() > maxPackedRefsRead},
			{[]string{"tag", "-d", "phase/2"}, true},
		} {
			before := digest()
			repo.Git(step.args...)
			if after := digest(); (after != before) != step.changes {
				t.Errorf("among %d tags, git %v took the digest from %s to %s", others, step.args, before, after)
			}
		}
	}
}
