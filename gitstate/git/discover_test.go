package git

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestOpenQuotesGitOnlyWhereThereIsARepository(t *testing.T) {
	t.Parallel()
	for dir, wantReason := range map[string]bool{
		t.TempDir(): false,
		filepath.Join(testenv.NewRepo(t).Dir, ".git"): true,
	} {
		_, err := Open(dir)
		if !errors.Is(err, ErrNoRepository) {
			t.Fatalf("opening %s gave %v", dir, err)
		}
		if hasReason := strings.Contains(err.Error(), "working tree ("); hasReason != wantReason {
			t.Errorf("opening %s gave %v", dir, err)
		}
		if advisesInit := strings.Contains(err.Error(), "git init"); advisesInit == wantReason {
			t.Errorf("opening %s gave the wrong advice: %v", dir, err)
		}
	}
}
