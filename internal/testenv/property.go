package testenv

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seedOnce sync.Once

// Property runs a property-based test with a fixed seed, so that a failure can be repeated. Use the flags
// -rapid.seed and -rapid.checks to try other cases.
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
