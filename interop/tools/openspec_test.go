//go:build interop

package tools

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestCountsAgreeWithOpenSpec(t *testing.T) {
	repo := testenv.NewRepo(t).WithPrograms()
	repo.Env = append(repo.Env, "OPENSPEC_TELEMETRY=0", "OPENSPEC_NO_UPDATE_CHECK=1")
	openspec := fromNPM(t, "openspec")
	random := rand.New(rand.NewPCG(1, 15))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	for change := range 30 {
		var text strings.Builder
		text.WriteString("# Tasks\n")
		for box := range 2 + random.IntN(12) {
			text.WriteString(pick("", "", "\n## Group\n\n", "- A note\n"))
			fmt.Fprintf(&text, "%s%s [%s] 1.%d Do it\n", pick("", "", "  "), pick("-", "-", "*"), pick(" ", "x", "X"), box)
		}
		repo.Write(fmt.Sprintf("openspec/changes/change-%d/tasks.md", change), strings.ReplaceAll(text.String(), "\n", pick("\n", "\r\n")))
	}
	repo.Write("openspec/changes/last/tasks.md", "- [x] 1.1 One\n- [ ] 1.2 Two\n")
	repo.Run("sh", "-ec", "gsd-state init; git add -A; git commit -qm Start")
	agree := func(lists int) {
		t.Helper()
		got, want := map[string][2]int{}, map[string][2]int{}
		for _, p := range decode[status.Status](repo, "gsd-state", "status", "--json").Phases {
			got[p.ID] = [2]int{p.Plans.Completed, p.Plans.Total}
		}
		type change struct {
			Name                       string
			CompletedTasks, TotalTasks int
		}
		for _, c := range decode[struct{ Changes []change }](repo, openspec, "list", "--json").Changes {
			want[c.Name] = [2]int{c.CompletedTasks, c.TotalTasks}
		}
		if !maps.Equal(got, want) || len(got) != lists {
			t.Errorf("we count %v\nOpenSpec %v", got, want)
		}
	}
	agree(31)

	repo.Run("gsd-state", "record", "success", "--task", "last/1.2")
	agree(31)

	repo.Run(openspec, "archive", "last", "--yes", "--skip-specs", "--no-validate")
	repo.Run("sh", "-ec", "git add -A; git commit -qm Archive; gsd-state validate --strict")
	agree(30)
	if rows := decode[[]status.Row](repo, "gsd-state", "history", "--json"); len(rows) != 1 {
		t.Errorf("archiving changed the rows to %v", rows)
	}
}
