// Package compat tests the promises of docs/compatibility.md against what a
// release wrote and answered. The files in testdata/release are recorded, and
// never edited:
//
//	go test ./internal/compat -record DIR
//
// where DIR holds the release's programs.
package compat
