// Package commits runs random sequences of git operations on real git, with
// the real program and hooks, and checks each against a model that shares no
// code with the product.
//
// A failure prints its seed and its operations. To run it again and look at
// the repository:
//
//	go test ./internal/modeltest/commits -seed 17 -operations 50 -keep /tmp/seed-17
package commits
