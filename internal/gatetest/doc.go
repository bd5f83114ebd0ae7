// Package gatetest has random agents misbehave under the real "gsd-state run",
// which is killed at random moments, while a person works beside it. It shares
// no code with the product, and checks that:
//
//   - each move of the user's branch by a run kept the rules and would pass the
//     checks, or changed only the state;
//   - no commit or byte of anyone's is lost;
//   - exit status 0 means that each step in scope is complete, and that a good
//     agent gets there in the end.
//
// A seed fixes the project and all moves, but not how processes interleave. A
// failure prints its seed and what happened. To run that again and look at it:
//
//	go test ./internal/gatetest -seed 17 -attempts 1 -keep /tmp/seed-17
package gatetest
