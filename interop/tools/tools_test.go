//go:build interop

// Package tools compares gsd-state with the real programs whose files it reads,
// and runs it against a real forge.
package tools

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fromNPM returns the path of a program that `make interop` has installed.
func fromNPM(t *testing.T, name string) string {
	t.Helper()
	program, err := filepath.Abs(filepath.Join("../node_modules/.bin", name))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func decode[T any](repo *testenv.Repo, program string, args ...string) (value T) {
	repo.TB.Helper()
	if err := json.Unmarshal([]byte(repo.Run(program, args...)), &value); err != nil {
		repo.TB.Fatalf("%s %v: %v", program, args, err)
	}
	return value
}
