package wave

import (
	"fmt"
	"testing"
)

func TestDoneClaimsAreHonoured(t *testing.T) {
	const (
		doNotRepeat   = `"recovery_instructions": {"do_not_repeat": ["t"]}`
		verifiedTasks = `"recovery_instructions": {"verified_tasks": ["T"]}`
		completedWave = `"wave_status": {"wave_1": {"status": "completed", "tasks": ["T"]}}`
		noListing     = `"wave_status": {"wave_1": {"status": "completed", "tasks": []}}`
		addedLater    = `"wave_status": {"wave_1": {"status": "completed", "tasks": ["OLD"]}}, "recovery_instructions": {"verified_tasks": ["OLD"]}`
	)
	for _, test := range []struct{ entry, claim, standing, next string }{
		{`"pending"`, doNotRepeat, "pending and passed over", "start U"},
		{`"failed"`, completedWave, "failed and passed over", "start U"},
		{`"in_progress"`, noListing, "in progress and passed over", "start U"},
		{`"completed"`, completedWave, "completed and passed over", "start U"},
		{`"completed"`, verifiedTasks, "verified", "start U"},
		{`"completed", "validation_result": {"passed": true}`, doNotRepeat, "verified", "start U"},
		{`"completed", "validation_result": {"passed": false}`, verifiedTasks, "completed with a failed validation and passed over", "start U"},
		{`"completed"`, doNotRepeat, "completed", "verify T"},
		{`"blocked"`, doNotRepeat, "blocked", "unblock T"},
		{`"pending"`, addedLater, "pending", "start T"},
	} {
		content := fmt.Sprintf(`{%s, "wave_dependencies": {"wave_2": ["wave_1"]}, "task_registry": {"T": {"wave": 1, "status": %s}, "U": {"wave": 2}}}`, test.claim, test.entry)
		// A write recomputes the lists and the waves, and must not lose what they said.
		for range 2 {
			s := mustRead(t, content)
			if standing, next := s.find("T").statusInWords(), string(s.next().Action)+" "+s.next().Task; standing != test.standing || next != test.next {
				t.Errorf("T is %s, and next is %s, in\n%s", standing, next, content)
			}
			content = string(s.save(noon))
		}
		if reported := len(Validate([]byte(content))) > 0; test.next == "start U" && !reported {
			t.Errorf("the contradiction is not reported in\n%s", content)
		}
	}
}
