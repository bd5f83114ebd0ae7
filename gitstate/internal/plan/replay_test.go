package plan

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestReplayFindsWhatCompareFinds(t *testing.T) {
	names := rapid.SampledFrom([]string{
		"01-01-PLAN.md", "01-01-SUMMARY.md", "01-01-slug-SUMMARY.md", "01-02-slug-PLAN.md", "01-02-SUMMARY.md", "01-slug-02-SUMMARY.md",
		"01-02a-PLAN.md", "01-02a-SUMMARY.md", "PLAN.md", "SUMMARY.md", "01-PLAN-03.md", "01-03-SUMMARY.md", "01-01-PLAN-REVIEW.md",
	})
	contents := rapid.SampledFrom([]string{"", "text", "text", " ", "---\nstatus: blocked\n---\n", "---\nstatus: superseded\n---\n"})
	dirs := rapid.SampledFrom([]string{"phases/01-a/", "phases/01-a/", "phases/999.1-idea/", "quick/01-b/"})
	named := func(plans []Plan) (names []string) {
		for _, p := range plans {
			if p.File != "" {
				names = append(names, p.ID.String()+" "+p.File)
			}
		}
		return slices.Sorted(slices.Values(names))
	}
	testenv.Property(t, func(t *rapid.T) {
		// A file's content is its own id here.
		replay := NewReplay(func(id string) ([]byte, error) { return []byte(id), nil }, &Cache{})
		files := fstest.MapFS{}
		before, _ := Load(fstest.MapFS{}, &Cache{})
		for range 40 {
			change := FileChange{Path: dirs.Draw(t, "dir") + names.Draw(t, "name"), New: contents.Draw(t, "content")}
			if old := files[change.Path]; old != nil {
				change.Old = string(old.Data)
			}
			files = maps.Clone(files)
			if files[change.Path] = (&fstest.MapFile{Data: []byte(change.New)}); change.New == "" {
				delete(files, change.Path)
			}
			after, _ := Load(files, &Cache{})
			want, _ := Compare(before, after, false)
			got, err := replay.Apply([]FileChange{change})
			if open := len(incomplete(Phase{Plans: after.Plans()})); err != nil || got.Open != open || !slices.Equal(named(got.Completed), named(want.Completed)) {
				t.Fatalf("completed %v with %d open (%v), want %v with %d", named(got.Completed), got.Open, err, named(want.Completed), open)
			}
			before = after
		}
	})
}
