//go:build interop

package tools

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A spelling is one way to number phases: in the roadmap, in a directory's name
// and in a plan's name.
type spelling struct {
	name, config string
	of           func(n int) (heading, dir, file string)
}

func padded(n int) string { return fmt.Sprintf("%02d", n) }

var spellings = []spelling{
	{"plain", "", func(n int) (string, string, string) { return fmt.Sprint("Phase ", n), padded(n), padded(n) }},
	{"inserted", "", func(n int) (string, string, string) {
		return fmt.Sprint("Phase 2.", n), fmt.Sprint("02.", n), fmt.Sprint("02.", n)
	}},
	{"lettered", "", func(n int) (string, string, string) {
		id := "03" + string(rune('A'+n))
		return "Phase " + id[1:], id, id
	}},
	{"project code", `"project_code": "CK"`, func(n int) (string, string, string) {
		return fmt.Sprint("Phase ", n), "CK-" + padded(n), padded(n)
	}},
	{"milestone-prefixed", `"phase_id_convention": "milestone-prefixed"`, func(n int) (string, string, string) {
		return "Phase 2-" + padded(n), "02-" + padded(n), "02-" + padded(n)
	}},
	{"bracketed", `"phase_id_convention": "bracket", "project_code": "CK"`, func(n int) (string, string, string) {
		return "[CK.02] " + padded(n), "CK.02-" + padded(n), padded(n)
	}},
}

// planFiles are the names of a plan and its summary, from the phase's id and the plan's number.
var planFiles = [][2]string{
	{"%s-%02d-PLAN.md", "%s-%02d-SUMMARY.md"},
	{"%s-%02d-slug-PLAN.md", "%s-%02d-slug-SUMMARY.md"},
	{"plans/%.0sPLAN-%02d-slug.md", "plans/%.0sSUMMARY-%02d-slug.md"},
}

// generate writes a project whose work has gone in order, up to some point.
func generate(repo *testenv.Repo, s spelling, random *rand.Rand) {
	names := planFiles[random.IntN(len(planFiles))]
	phases := 2 + random.IntN(4)
	reached := 1 + random.IntN(phases+1)
	var roadmap strings.Builder
	roadmap.WriteString("# Roadmap\n\n")
	if random.IntN(2) == 0 {
		roadmap.WriteString("<details>\n<summary>✅ v1.0 First - SHIPPED 2026-01-01</summary>\n\n### Phase 90: Old\n\n</details>\n\n")
	}
	roadmap.WriteString("## 🚧 v2.0 Second\n\n")
	for n := 1; n <= phases; n++ {
		heading, dir, id := s.of(n)
		fmt.Fprintf(&roadmap, "### %s: Part\n**Goal**: Build it\n\n", heading)
		dir = ".planning/phases/" + dir + "-part/"
		plans := 1 + random.IntN(3)
		complete, verdict := plans, "passed"
		if n > reached {
			continue
		} else if n == reached {
			plans = random.IntN(4)
			complete, verdict = random.IntN(plans+1), []string{"", "gaps_found", "human_needed"}[random.IntN(3)]
		}
		for k := 1; k <= plans; k++ {
			if repo.Write(dir+fmt.Sprintf(names[0], id, k), "---\nwave: 1\n---\nPlan\n"); k <= complete {
				repo.Write(dir+fmt.Sprintf(names[1], id, k), "# Summary\n")
			}
		}
		if plans > 0 && complete == plans && verdict != "" {
			repo.Write(dir+id+"-VERIFICATION.md", "---\nstatus: "+verdict+"\n---\n")
		}
	}
	repo.Write(".planning/ROADMAP.md", roadmap.String()+"## Backlog\n\n### Phase 999.1: Some day\n")
	repo.Write(".planning/config.json", "{"+s.config+"}\n")
	repo.Write(".planning/PROJECT.md", "# Project\n")
	repo.Write(".planning/STATE.md", "---\ngsd_state_version: '1.0'\nmilestone: v2.0\n---\n\n# State\n")
	repo.Run("sh", "-ec", "git add -A; git commit -qm Start")
}

type theirPhase struct {
	Number       string
	Plans        int    `json:"plan_count"`
	Summaries    int    `json:"summary_count"`
	Complete     bool   `json:"phase_complete"`
	Verification string `json:"verification_status"`
}

// theirPhases joins the counts of one query with the verdicts of another.
func theirPhases(t *testing.T, repo *testenv.Repo) []theirPhase {
	t.Helper()
	ask := func(query string) []theirPhase {
		return decode[struct{ Phases []theirPhase }](repo, fromNPM(t, "gsd-tools"), "query", query).Phases
	}
	// Unlike us, it lists the backlog and a shipped phase as unplanned.
	phases := slices.DeleteFunc(ask("roadmap.analyze"), func(p theirPhase) bool { return p.Number == "90" || p.Number == "999.1" })
	for i, judged := range slices.DeleteFunc(ask("init.progress"), func(p theirPhase) bool { return p.Plans == 0 }) {
		phases[i].Complete, phases[i].Verification = judged.Complete, judged.Verification
	}
	return phases
}

// state is the route that GSD's progress workflow takes for a phase, in our words.
func (p theirPhase) state() string {
	switch {
	case p.Plans == 0:
		return "unplanned"
	case p.Summaries < p.Plans:
		return "open"
	case p.Complete:
		return "complete"
	}
	return map[string]string{"missing": "unverified", "gaps_found": "gaps", "human_needed": "human"}[p.Verification]
}

func TestCountsAndRouteAgreeWithGSDTools(t *testing.T) {
	const seeds = 8
	actions := map[string]string{"unplanned": "plan", "gaps": "plan", "open": "execute", "unverified": "verify", "human": "verify"}
	for i, s := range spellings {
		for seed := range uint64(seeds) {
			t.Run(fmt.Sprint(s.name, " ", seed), func(t *testing.T) {
				t.Parallel()
				repo := testenv.NewRepo(t)
				generate(repo, s, rand.New(rand.NewPCG(seed, uint64(i))))
				theirs := theirPhases(t, repo)
				ours := decode[status.Status](repo, "gsd-state", "status", "--json")
				var got, want []string
				for _, p := range ours.Phases {
					got = append(got, fmt.Sprintf("%d/%d %s", p.Plans.Completed, p.Plans.Written, p.State))
				}
				for _, p := range theirs {
					want = append(want, fmt.Sprintf("%d/%d %s", p.Summaries, p.Plans, p.state()))
				}
				got, want = append(got, ours.Next.Action), append(want, "done")
				if first := slices.IndexFunc(theirs, func(p theirPhase) bool { return !p.Complete }); first >= 0 {
					want[len(want)-1] = actions[theirs[first].state()]
				}
				if !slices.Equal(got, want) || len(ours.Doubts) > 0 {
					t.Errorf("we say %s, with the doubts %v\ngsd-tools %s\n%s", strings.Join(got, ", "), ours.Doubts, strings.Join(want, ", "), repo.Git("ls-files"))
				}
			})
		}
	}
}
