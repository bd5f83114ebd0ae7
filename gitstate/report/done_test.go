package report

import (
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
)

func TestCheckSummary(t *testing.T) {
	complete := func(e Evidence) Task { return Task{State: Complete, Evidence: e} }
	passed := complete(Evidence{Checks: []string{"make test"}})
	changed := complete(Evidence{Checks: []string{"make test", "make lint"}, Flags: []evidence.Flag{{Kind: evidence.CheckChanged}}})
	unseen := complete(Evidence{})
	blind := complete(Evidence{Checks: []string{"true"}, Unchecked: true})
	partial := complete(Evidence{Partial: true})
	for want, tasks := range map[string][]Task{
		"":                             {{State: Open}},
		"No check has seen this work.": {unseen, {State: Open}},

		"Checks that passed: `make test`. No check has seen 1 of the 3.":                         {passed, unseen, passed},
		"Checks that passed: `make test`, `make lint`. 1 step landed after a check was changed.": {passed, changed, passed},

		"1 step landed unchecked: " + BlindChecks + ". No check has seen the rest.":                             {blind, unseen},
		"This clone is shallow, so the flags and checks of 1 step may be missing; run `git fetch --unshallow`.": {partial},
	} {
		if got := CheckSummary(tasks); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}
