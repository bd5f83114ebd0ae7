package git

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestLogPutsParentsFirstWhateverTheirDates(t *testing.T) {
	const likeAChange = ":100644 100644 a b M"
	story := testenv.NewStory()
	story.Commit(0, "root", testenv.Files{"d/a": "1", "dd/a": "1"})
	story.Branch = "side"
	story.Commit(-time.Hour, likeAChange, testenv.Files{"d/é b": "1"})
	story.Branch = "main"
	story.Commit(-time.Hour, "", testenv.Files{"elsewhere": "1"})
	story.Commit(-time.Hour, "merge\n\nbody", testenv.Files{"d/é b": "1", "d/a": ""}, "side")
	scratch := testenv.NewRepo(t).Import(story)
	for _, setting := range []string{"log.showRoot=false", "log.follow=true", "log.decorate=full", "color.ui=always", "diff.renames=copies", "log.diffMerges=combined"} {
		key, value, _ := strings.Cut(setting, "=")
		scratch.Git("config", key, value)
	}
	repo, err := Open(scratch.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	log, err := repo.Log(ID(scratch.Git("rev-parse", "HEAD")), "d", func(int) {})
	var got []string
	for _, commit := range log {
		got = append(got, fmt.Sprint(commit.Mainline, " ", commit.Message))
		for _, change := range commit.Changes {
			got = append(got, fmt.Sprint(change.Path, " ", change.New != ""))
		}
	}
	want := []string{"true root", "a true", "true ", "false " + likeAChange, "é b true", "true merge\n\nbody", "a false", "é b true"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func FuzzParseLog(f *testing.F) {
	f.Add("a 1 b c\nmessage\x00\n:100644 100644 x y M\x00d/path\x00b 1 a\n\x00")
	f.Fuzz(func(t *testing.T, out string) {
		commits := parseLog(strings.NewReader(out), "d/", func(int) {})
		if count := len(commits); len(parentsFirst(commits, "a")) > count {
			t.Error("a commit came twice")
		}
	})
}
