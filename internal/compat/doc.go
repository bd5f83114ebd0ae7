// Package compat tests the promises of CHANGELOG.md against what each
// release wrote and answered. A release's files are in the folder of testdata
// that is named after its commit. They are recorded, and never edited:
//
//	go test ./internal/compat -run TestRecord -record DIR -release COMMIT
//
// where DIR holds the release's programs. That adds only the test scenarios that the
// folder lacks.
package compat
