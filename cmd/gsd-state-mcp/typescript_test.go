//go:build interop

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestTypeScriptClient(t *testing.T) {
	script, err := filepath.Abs("../../interop/mcp-client.mjs")
	if err != nil {
		t.Fatal(err)
	}
	repo := testenv.NewRepo(t).WithPrograms()
	repo.Run("node", script)
	if got := repo.Read(".hfs/state.md"); !strings.Contains(got, "- [ ] Build auth [IP:") {
		t.Errorf("the board is\n%s", got)
	}
}
