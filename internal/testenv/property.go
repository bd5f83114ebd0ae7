package testenv

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seedOnce sync.Once

// Property checks a property with a fixed seed, so that a run can be repeated.
// -rapid.seed and -rapid.checks explore further.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seedOnce.Do(func() {
		if flag.Lookup("rapid.seed").Value.String() == "0" {
			_ = flag.Set("rapid.seed", "1")
		}
		_ = flag.Set("rapid.nofailfile", "true")
	})
	rapid.Check(t, property)
}
