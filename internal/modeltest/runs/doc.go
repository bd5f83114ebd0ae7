// Package runs has random agents misbehave under the real "gsd-state run",
// beside a person who works in the checkout, and kills the run at random moments.
// It shares no code with the product, and checks that:
//
//   - nothing of the person's changes but their branch: no file, index entry,
//     stash, tag, other branch, setting or remote;
//   - the branch moves only forward, in one line, and only to code that was
//     checked exactly as it lands;
//   - no private file and no secret reaches a commit;
//   - what an agent leaves is on a branch, in its workspace, or beside the log;
//   - exit status 0 means success, and well-behaved agents reach it in the end;
//   - nothing outlives a run, and the test's kills do interrupt running work.
//
// The person acts between runs, during checks and, if one agent runs at a time, before any of
// the run's git commands. Two git commands that race for one checkout are not tested.
//
// A seed fixes the project and every action, but not how agents interleave. A failure
// prints its seed and what happened. To run that again and look at it:
//
//	go test ./internal/modeltest/runs -seed 17 -attempts 1 -keep /tmp/seed-17
package runs
