package wave

import (
	"cmp"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

// A doneClaim is a place outside a task's entry that says the task is done.
type doneClaim struct {
	at *jsondoc.Value
	// says is the start of a message about the task, such as "do_not_repeat holds".
	says string
}

// doneClaims are what the recovery lists and the waves' statuses say of tasks.
type doneClaims struct {
	doNotRepeat, verified, inCompletedWave map[*task]doneClaim
}

// honourDoneClaims marks a task as passed over if do_not_repeat, verified_tasks or a completed
// wave says that it is done, though its own entry does not. That keeps a resumed agent from
// repeating it. The entry is left alone, so the contradiction is reported until someone
// reopens, skips or verifies the task. A blocked task is never passed over.
func (r *reader) honourDoneClaims() {
	claims := doneClaims{r.listedIn("do_not_repeat"), r.listedIn("verified_tasks"), r.inCompletedWaves()}
	for _, t := range r.tasks() {
		// A completed task is not repeated anyway, so for that only a claim that it needs no
		// verifying matters.
		final := cmp.Or(claims.inCompletedWave[t], claims.verified[t])
		claim := cmp.Or(claims.doNotRepeat[t], final)
		switch {
		case claim.at == nil, t.closed(), t.status == Blocked:
		case t.passed(), t.done() && !t.hasFailedCheck() && claims.verified[t].at != nil:
			t.status = Verified
			r.odd(t.entry.Get("status"), "`gsd-state wave verify "+t.id+"` stores that",
				"%s is completed, but counts as verified: its validation passed, or verified_tasks holds it", t.id)
		case t.done() && final.at != nil:
			r.passOver(t, final)
		case !t.done():
			r.passOver(t, claim)
		}
	}
}

func (r *reader) passOver(t *task, claim doneClaim) {
	agree := Skip
	if t.done() {
		agree = Verify
	}
	r.odd(claim.at, "`gsd-state wave reopen "+t.id+"` has it done again, and `gsd-state wave "+string(agree)+" "+t.id+"` agrees",
		"%s %s, which is %s, so it is passed over", claim.says, t.id, t.standing())
	t.passedOver = true
}

func (r *reader) listedIn(list string) map[*task]doneClaim {
	claims := map[*task]doneClaim{}
	for _, id := range r.root.Get("recovery_instructions").Get(list).Members() {
		claims[r.find(id.Text())] = doneClaim{id, list + " holds"}
	}
	return claims
}

// inCompletedWaves returns the tasks of the waves that the file marks as completed. A task
// that is missing from its wave's list is left out, since it was added later.
func (r *reader) inCompletedWaves() map[*task]doneClaim {
	claims := map[*task]doneClaim{}
	for _, w := range r.waves {
		if status, _ := parseStatus(w.entry.Get("status").Text()); status != Completed {
			continue
		}
		claim := doneClaim{w.entry.Get("status"), "the completed " + w.name() + " holds"}
		listed := w.entry.Get("tasks").Texts()
		if len(listed) == 0 {
			listed = idsOf(w.tasks, always)
		}
		for _, id := range listed {
			if t := r.find(id); t != nil && t.wave == w {
				claims[t] = claim
			}
		}
	}
	return claims
}
