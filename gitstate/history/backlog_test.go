package history

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// unfolded returns a commit with one failure whose files hold own.
func unfolded(own Log, minute int, merged ...Log) Commit {
	at := epoch.Add(time.Duration(minute) * time.Minute)
	return Commit{
		InFiles: own, Merged: merged, Base: func() Log { return own }, Time: at, TimesDeclaredBefore: func(Event) int { return 0 },
		Events: []Event{{Row: NewRow(at, Failure, fmt.Sprint("task ", minute)), Declared: true}},
	}
}

// Setting rows aside changes no result, whatever the branches and their dates.
func TestBacklogIsInvisible(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		own := drawLog(t, "files")
		shared, plain := []Log{own}, []Log{own}
		for range rapid.IntRange(1, 30).Draw(t, "commits") {
			recent := rapid.IntRange(max(0, len(shared)-3), len(shared)-1)
			parent, minute := recent.Draw(t, "parent"), rapid.IntRange(0, 60).Draw(t, "minute")
			a, b := unfolded(own, minute), unfolded(own, minute)
			if other := recent.Draw(t, "other"); other < parent {
				a.Merged, b.Merged = []Log{shared[other]}, []Log{plain[other]}
			}
			got, want := shared[parent].Advance(a, small), plain[parent].Advance(b, small).withBacklog()
			if fmt.Sprint(got.Table(), got.All()) != fmt.Sprint(want.Table(), want.All()) {
				t.Fatalf("got %v, want %v", got.All(), want.All())
			}
			shared, plain = append(shared, got), append(plain, want)
		}
	})
}

// The figures for one commit should be the same at every length.
func BenchmarkAdvanceUnfolded(b *testing.B) {
	for _, commits := range []int{500, 2000, 8000} {
		b.Run(fmt.Sprint(commits), func(b *testing.B) {
			own := logFrom("1a / 2b")
			for b.Loop() {
				// Each branch forks before the one ahead of it is merged.
				fork, main := own, own
				for i := 0; i < commits; i += 2 {
					branch := fork.Advance(unfolded(own, 10+i), wide)
					fork, main = main, main.Advance(unfolded(own, 11+i, branch), wide)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*commits), "ns/commit")
		})
	}
}
