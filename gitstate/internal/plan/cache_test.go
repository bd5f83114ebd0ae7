package plan

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// namedFS names the content of each entry, as a git tree does.
type namedFS struct{ fstest.MapFS }

type namedEntry struct {
	fs.DirEntry
	id string
}

func (e namedEntry) ContentID() string { return e.id }

func (n namedFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := n.MapFS.ReadDir(dir)
	for i, entry := range entries {
		sum := sha256.New()
		for _, name := range slices.Sorted(maps.Keys(n.MapFS)) {
			if rest, ok := strings.CutPrefix(name+"/", path.Join(dir, entry.Name())+"/"); ok {
				fmt.Fprintf(sum, "%q %q", rest, n.MapFS[name].Data)
			}
		}
		entries[i] = namedEntry{entry, fmt.Sprintf("%x", sum.Sum(nil))}
	}
	return entries, err
}

func TestCacheChangesNoResultEvenIfDamaged(t *testing.T) {
	names := rapid.SampledFrom([]string{
		"01/01-01-PLAN", "01/01-01-SUMMARY", "01/01-02-PLAN", "02/01-01-PLAN", "02/01-01-SUMMARY", "02/02-VERIFICATION",
		"./milestones/v1/01-01-PLAN", "./milestones/v1/01-VERIFICATION", "ROADMAP",
	})
	contents := rapid.SampledFrom([]string{
		"", front("status: blocked"), front("wave: 0\ndepends_on: [01, 'a b']"), front("a: b: c"), "=<objective>\x1e\x1f é\nx", "=## Phase 2: B\n- [x] 02-01: C",
	})
	testenv.Property(t, func(t *rapid.T) {
		var saved []byte
		for range 4 {
			var entries []string
			for name, content := range rapid.MapOf(names, contents).Draw(t, "files") {
				entries = append(entries, name+content)
			}
			cache := NewCache(saved)
			cached, cachedErr := Load(namedFS{files(entries...)}, cache)
			plain, plainErr := Load(files(entries...), &Cache{})
			if cachedErr != nil || plainErr != nil {
				t.Fatal(cachedErr, plainErr)
			}
			if got, want := cached.Progress(Bearing{}), plain.Progress(Bearing{}); !reflect.DeepEqual(got, want) || !slices.Equal(cached.Invalid, plain.Invalid) {
				t.Fatalf("with the cache %+v, without %+v", got, want)
			}
			added, _ := cache.Changes()
			if saved = append(saved, added...); len(saved) > 0 && rapid.Bool().Draw(t, "damage") {
				at := rapid.IntRange(0, len(saved)-1).Draw(t, "at")
				saved = slices.Delete(saved, at, min(len(saved), at+rapid.IntRange(1, 200).Draw(t, "length")))
			}
		}
	})
}
