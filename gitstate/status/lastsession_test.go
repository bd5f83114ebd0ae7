package status

import (
	"slices"
	"testing"
)

func TestBlockers(t *testing.T) {
	for text, want := range map[string][]string{
		"### Blockers/Concerns\n\n- **Key** missing\n  - a detail\n* [ ] No VPN\n\n## Next\n\n- other\n": {"Key missing", "No VPN"},
		"## BLOCKERS\r\n\r\n1. Must be resolved first\r\n":                                               {"Must be resolved first"},
		"## Blockers\n\nNone yet.\n\n- None currently.\n- No open blockers\n":                            nil,
		"## Blockers\n\n- ~~Old~~\n- [x] Done\n- Port: RESOLVED in 02\n- Disk (resolved 3 May)\n":        nil,
		"## Blockers\n\n- Open\n\n### Resolved blockers\n\n- Gone\n":                                     {"Open"},
		"## Blockers\n\n```\n- an example\n```\n":                                                        nil,
	} {
		if got := openBlockers([]byte(text)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
