// Package runs has random agents misbehave under the real "gsd-state run",
// beside a person who works in the checkout, and kills the run at random moments.
// It shares no code with the product, and checks that:
//
//   - nothing of the person's changes but their branch: no file, index entry,
//     stash, tag, other branch, setting or remote;
//   - the branch moves only forward, in one line, and its code has passed the
//     check as that very tree;
//   - no private file and no secret reaches a commit;
//   - what an agent leaves is on a branch, in its workspace, or beside the log;
//   - exit status 0 is true, and good agents get there in the end;
//   - nothing outlives a run, and the kills hit runs that are at work.
//
// The person acts between runs, during checks, and with one job also before any of
// the run's git commands. Two git commands that race for one checkout are git's affair.
//
// A seed fixes the project and all moves, but not how jobs interleave. A failure
// prints its seed and what happened. To run that again and look at it:
//
//	go test ./internal/modeltest/runs -seed 17 -attempts 1 -keep /tmp/seed-17
package runs
