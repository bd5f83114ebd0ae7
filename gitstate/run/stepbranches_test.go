package run

import (
	"regexp"
	"strings"
	"testing"
)

func TestSlugsDiffer(t *testing.T) {
	seen, fit := map[string]bool{}, regexp.MustCompile(`^[\w-]{1,64}$`)
	for _, id := range []string{"02-01", "a/T1", "a_T1", "a.T1", "../x.lock", "日本", "中国", strings.Repeat("x", 300), strings.Repeat("x", 301)} {
		name := slug(id)
		if seen[name] || !fit.MatchString(name) {
			t.Errorf("%q became %q", id, name)
		}
		seen[name] = true
	}
}
