package gsd

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

// A fixture is the least project of a kind that real histories have.
type fixture struct {
	name    string
	roadmap string
	// open and done name plans as DIRECTORY/STEM, and more has entries for files.
	open, done string
	more       []string
	from       plan.Hints
	// want has each phase's state, the next step, and each doubt's start.
	want string
}

func (f fixture) files() plantest.Files {
	entries := slices.Clone(f.more)
	if f.roadmap != "" {
		entries = append(entries, "ROADMAP=# Roadmap\n\n"+f.roadmap)
	}
	for stem := range strings.FieldsSeq(f.open + " " + f.done) {
		entries = append(entries, stem+"-PLAN")
	}
	for stem := range strings.FieldsSeq(f.done) {
		entries = append(entries, stem+"-SUMMARY")
	}
	return files(entries...)
}

func standing(p plan.Progress) string {
	var words []string
	for _, phase := range p.Phases {
		words = append(words, fmt.Sprintf("%s:%s", phase.Number, phase.State))
	}
	words = append(words, "->", p.Next.TaskID())
	if p.Next.NeedsPerson {
		words = append(words, "by a person")
	}
	for _, d := range p.Doubts {
		words = append(words, "| "+strings.Join(strings.Fields(d.Message)[:4], " "))
	}
	return strings.Join(words, " ")
}

func check(t *testing.T, fixtures []fixture) {
	for _, f := range fixtures {
		if got := standing(load(t, f.files()).Progress(f.from)); got != f.want {
			t.Errorf("%s:\n got %s\nwant %s", f.name, got, f.want)
		}
	}
}

func status(file, word string) string { return file + front("status: "+word) }

const (
	two     = "## Phase 1: Store\n## Phase 2: Search\n"
	ticked  = "- [x] **Phase 1: Store**\n- [ ] **Phase 2: Search**\n"
	v1      = "<details>\n<summary>✅ v1.0 First - SHIPPED 2026-01-02</summary>\n\n- [x] Phase 1: User Auth (2/2 plans) — completed 2026-01-02\n\n</details>\n\n"
	v1Files = "./milestones/v1.0-ROADMAP=## Phase 1: User Auth\n"
)

func TestScope(t *testing.T) {
	check(t, []fixture{
		{name: "a directory left over from a shipped phase", roadmap: v1 + "## v2.0 Next\n### Phase 1: Billing\n", done: "01-user-auth/01-01",
			want: "1:unplanned -> plan-phase-1"},
		{name: "left over, beside the new one", roadmap: "## Phase 1: Billing\n", done: "01-user-auth/01-01", open: "01-billing/01-01", more: []string{v1Files},
			want: "1:open -> 01-01"},
		{name: "a renamed phase keeps its directory", roadmap: "## Phase 1: Accounts\n", open: "01-user-auth/01-01", want: "1:open -> 01-01"},
		{name: "a shipped milestone's open plan", roadmap: v1 + "## Phase 2: Search\n", open: "01-user-auth/01-01", want: "2:unplanned -> plan-phase-2"},
		{name: "between milestones", roadmap: v1, done: "01-user-auth/01-01", want: "-> milestone"},
		{name: "the active milestone is folded", roadmap: v1 + "<details>\n<summary>🚧 v2.0 (In Progress)</summary>\n\n- [ ] Phase 2: Search\n</details>\n",
			want: "2:unplanned -> plan-phase-2"},
		{name: "a later milestone waits", roadmap: "## 🚧 v1.0 Now\n### Phase 1: Store\n## 📋 v2.0 Later\n### Phase 2: Search\n", done: "01-store/01-01",
			want: "1:complete -> milestone"},
		{name: "STATE.md still names the last milestone", roadmap: "## v1.0 A\n- [x] **Phase 1: Store**\n## 🚧 v2.0 B\n### Phase 2: Search\n",
			from: plan.Hints{Milestone: "v1.0"}, want: "2:unplanned -> plan-phase-2"},
		{name: "details of all milestones in one section", roadmap: v1 + "## Phase Details\n### Phase 1: User Auth\n### Phase 2: Search\n", done: "01-user-auth/01-01",
			want: "2:unplanned -> plan-phase-2"},
		{name: "an archived directory", roadmap: "## Phase 1: User Auth\n## Phase 2: Search\n", done: "./milestones/v1.0-phases/01-user-auth/01-01", more: []string{v1Files},
			want: "2:unplanned -> plan-phase-2"},
		{name: "active phases below milestones", roadmap: "## v2.0 Next (In Progress)\n### Phase 3: Export\n", open: "./milestones/v2.0-phases/03-export/03-01",
			want: "3:open -> 03-01"},
		{name: "the only roadmap is below milestones", more: []string{"./milestones/v1.0-ROADMAP=**Status:** In Progress\n\n## Phase 1: Store\n"}, open: "01-store/01-01",
			want: "1:open -> 01-01"},
		{name: "struck through, the backlog and phase 0", roadmap: "## Phase 0: Idea\n## ~~Phase 1: Store~~\n## Phase 2: Search\n## Backlog\n### Phase 999.1: Fly\n", open: "01-store/01-01",
			want: "2:unplanned -> plan-phase-2"},
		{name: "all plans superseded", roadmap: two, more: []string{status("01-store/01-01-PLAN", "superseded")}, want: "2:unplanned -> plan-phase-2"},
		{name: "a phase that the roadmap lacks", roadmap: "## Phase 1: Store\n", done: "01-store/01-01", open: "02-search/02-01",
			want: "1:complete -> plan by a person | phase 2 has open"},
		{name: "a heading in another language", roadmap: "## Phase 1: Store\n## Fase 2: Ricerca\n", done: "01-store/01-01",
			want: "1:complete -> plan by a person | the heading \"Fase 2:"},
		{name: "a directory with no number", roadmap: "## Phase 1: Store\n", done: "01-store/01-01", open: "search/02-01",
			want: "1:complete -> plan by a person | its plans are not"},
	})
}

func TestTicksAndPosition(t *testing.T) {
	check(t, []fixture{
		{name: "ticked with no PLAN file", roadmap: ticked, open: "02-search/02-01", want: "1:closed 2:open -> 02-01"},
		{name: "complete in the table alone", roadmap: two + "\n| Phase | Plans | Status |\n|-|-|-|\n| 1. Store | 2/2 | Complete |\n", open: "02-search/02-01",
			want: "1:closed 2:open -> 02-01"},
		{name: "ticked early", roadmap: ticked, done: "01-store/01-01", open: "01-store/01-02", want: "1:open 2:unplanned -> 01-02 | phase 1 is ticked,"},
		{name: "ticked, and work has moved on", roadmap: ticked, done: "02-search/02-01", open: "01-store/01-01 02-search/02-02",
			want: "1:closed 2:open -> 02-02 | phase 1 is ticked,"},
		{name: "ticked, and STATE.md agrees", roadmap: ticked, open: "01-store/01-01", from: plan.Hints{Stated: "1", StatedOver: true},
			want: "1:closed 2:unplanned -> plan-phase-2 | phase 1 is ticked,"},
		{name: "ticked, and so is the plan", roadmap: ticked + "\n- [x] 01-01-PLAN.md\n", open: "01-store/01-01", want: "1:closed 2:unplanned -> plan-phase-2 | phase 1 is ticked,"},
		{name: "an inserted phase comes first", roadmap: two + "## Phase 1.1: Fix\n", done: "01-store/01-01", from: plan.Hints{Stated: "2"},
			want: "1:complete 1.1:unplanned 2:unplanned -> plan-phase-1.1"},
		{name: "a stopped plan comes after the ready ones", roadmap: two, open: "01-store/01-01 01-store/01-02", more: []string{status("01-store/01-01-SUMMARY", "blocked")},
			want: "1:open 2:unplanned -> 01-02"},
		{name: "a failed self-check", roadmap: two, open: "01-store/01-01", more: []string{"01-store/01-01-SUMMARY=## Self-Check: FAILED"},
			want: "1:open 2:unplanned -> 01-01 by a person"},
		{name: "a young project's lines are no plans yet", roadmap: two + "- [ ] 01-01: Schema\n", more: []string{"PROJECT"}, want: "1:unplanned 2:unplanned -> plan-phase-1"},
	})
}

func TestVerdicts(t *testing.T) {
	const one, verification, uat = "## Phase 1: Store\n", "01-store/01-VERIFICATION", "01-store/01-UAT"
	gapPlan := []string{"01-store/01-02-PLAN" + front("gap_closure: true"), "01-store/01-02-SUMMARY"}
	judged := func(name, want string, more ...string) fixture {
		return fixture{name: name, roadmap: one, done: "01-store/01-01", more: more, want: want}
	}
	check(t, []fixture{
		judged("a project that does not verify", "1:complete -> milestone"),
		judged("one that verified before", "1:unverified -> verify-phase-1", "./milestones/v0-phases/00-x/00-VERIFICATION"),
		judged("passed", "1:complete -> milestone", status(verification, "passed")),
		judged("passed in the body", "1:complete -> milestone", verification+"=# Verification\n\n**Status:** PASSED\n"),
		judged("gaps", "1:gaps -> plan-phase-1", status(verification, "gaps_found")),
		judged("gaps, and a plan for them", "1:unverified -> verify-phase-1", append(gapPlan, status(verification, "gaps_found"))...),
		judged("gaps again", "1:gaps -> plan-phase-1", append(gapPlan, verification+front("status: gaps_found\nre_verification: true")+"01-02 fell short")...),
		judged("for a person", "1:human -> verify-phase-1 by a person", status(verification, "human_needed")),
		judged("a person has answered", "1:complete -> milestone", status(verification, "human_needed"), status(uat, "complete")),
		judged("a person has not answered a refusal", "1:human -> verify-phase-1 by a person", status(verification, "not_passed"), status(uat, "complete")),
		judged("a person has found issues", "1:gaps -> plan-phase-1", status(verification, "passed"), status(uat, "complete")+"passed: 3\nissues: 1\n"),
		judged("verified again", "1:gaps -> plan-phase-1", status(verification, "passed"), status("01-store/01-RE-VERIFICATION", "gaps_found")),
		judged("a person has begun", "1:human -> verify-phase-1 by a person", status(verification, "passed"), status(uat, "partial")),
		judged("a person found gaps", "1:gaps -> plan-phase-1", status(verification, "passed"), status(uat, "diagnosed")),
		{name: "passed by", roadmap: two, done: "01-store/01-01 02-search/02-01", open: "02-search/02-02", more: []string{status(verification, "gaps_found")},
			want: "1:gaps 2:open -> 02-02 | work has moved on"},
	})
}

func TestOnlyKnownWordsPass(t *testing.T) {
	for text, want := range map[string]plan.State{
		front("status: Verified"): plan.Complete, front("status: ✅ passed (5/5)"): plan.Complete, "=**Overall verdict:** PASS — all is well": plan.Complete,
		front("status: not_passed"): plan.Human, front("status: not passed"): plan.Human, front("status: passed with gaps"): plan.Human,
		front("status: passed_with_env_gap"): plan.Human, front("status: rejected"): plan.Human, front("status: bestanden"): plan.Human,
		front("status: passed, but 2 gaps"): plan.Human, front("status: passed | gaps_found"): plan.Human, front("status: complete - 3 failures"): plan.Human,
		front("status: passed (2 gaps closed)"): plan.Complete, "=## One\nStatus: VERIFIED\n## Overall\nStatus: gaps_found": plan.Gaps,
		front("status: in progress"): plan.Unverified, "=# It looks fine": plan.Unverified, front("status: FAILED"): plan.Gaps,
	} {
		f := fixture{roadmap: "## Phase 1: Store\n", done: "01-store/01-01", more: []string{"01-store/01-VERIFICATION" + text}}
		if got := load(t, f.files()).Progress(plan.Hints{}).Current; got.State != want {
			t.Errorf("%q is %s (%s), want %s", text, got.State, got.Reason, want)
		}
	}
}

func TestWhatFollowsAVerdict(t *testing.T) {
	const written, summary = "01-store/01-02-PLAN", "01-store/01-02-SUMMARY"
	passed, again := status("01-store/01-VERIFICATION", "passed"), status("01-store/01-VERIFICATION", "passed # again")
	const tick = "ROADMAP=- [x] **Phase 1: Store**\n"
	moved := []string{"01-store/01-VERIFICATION=", strings.Replace(passed, "store", "stores", 1)}
	for _, file := range []string{"01-01-PLAN", "01-01-SUMMARY", "01-02-PLAN", "01-02-SUMMARY"} {
		moved = append(moved, "01-store/"+file+"=", "01-stores/"+file)
	}
	for name, c := range map[string]struct {
		commits [][]string
		want    string
	}{
		"a plan":                   {[][]string{{passed}, {written}, {summary}}, "1:unverified -> verify-phase-1"},
		"a plan, and a new pass":   {[][]string{{passed}, {written, summary}, {again}}, "1:complete -> milestone"},
		"a plan, and a person":     {[][]string{{passed}, {written, summary}, {status("01-store/01-UAT", "complete")}}, "1:complete -> milestone"},
		"an edit of a summary":     {[][]string{{passed}, {"01-store/01-01-SUMMARY=More"}}, "1:complete -> milestone"},
		"a late PLAN file":         {[][]string{{summary}, {passed}, {written}}, "1:complete -> milestone"},
		"a tick over an old plan":  {[][]string{{written}, {passed}, {tick}}, "1:closed -> plan by a person | phase 1 is ticked,"},
		"and that plan dropped":    {[][]string{{written}, {passed}, {tick}, {status(written, "superseded")}}, "1:complete -> milestone"},
		"a plan, and a blank line": {[][]string{{passed}, {written, summary}, {passed + "\n\n"}}, "1:unverified -> verify-phase-1"},
		"a plan, and a move":       {[][]string{{passed}, {written, summary}, moved}, "1:unverified -> verify-phase-1"},
		"a move alone":             {[][]string{{written, summary}, {passed}, moved}, "1:complete -> milestone"},
		"a tick over a new plan":   {[][]string{{passed}, {tick}, {written}}, "1:open -> 01-02 | phase 1 is ticked,"},
	} {
		history := plantest.History{{Changes: fixture{roadmap: "## Phase 1: Store\n", done: "01-store/01-01"}.files()}}
		for _, entries := range c.commits {
			history = append(history, plantest.Commit{Changes: files(entries...)})
		}
		if got := standing(plantest.Read(t, New(&plan.Cache{}), history.Source()).Progress(plan.Hints{})); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestWhichEditGivesAVerdictAgain(t *testing.T) {
	const plain, stamped = "---\nstatus: passed\n---\nAll of thw truths hold.\n", "---\nstatus: passed\nverified: 2026-01-05\n---\nAll hold.\n"
	for _, c := range []struct {
		was, old, now string
		want          bool
	}{
		{plain, "\n", "  \r\n", false},
		{plain, "All of thw truths", "**All** of\nthw truths", false},
		{plain, "thw", "the", false},
		{plain, "passed", "'Passed'", false},
		{plain, "hold.", "hold. Looked again.", true},
		{stamped, "hold.", "hold. See also the design.", false},
		{stamped, "hold.", "hold, also of 01-02.", true},
		{stamped, "hold.", "hold. Re-verified.", true},
		{stamped, "01-05", "01-06", true},
		{stamped, "01-05", "05-01", true},
	} {
		if is := strings.ReplaceAll(c.was, c.old, c.now); isNewCheck([]byte(c.was), []byte(is)) != c.want {
			t.Errorf("%q: want %v", is, c.want)
		}
	}
}

func TestAnOpenPlanOfATickedPhaseKeepsTheProjectOpen(t *testing.T) {
	const ticked, doubt = "- [x] **Phase 1: A**\n- [x] **Phase 2: B**\n- [x] **Phase 3: C**\n", " is ticked,"
	check(t, []fixture{
		{name: "beside a complete one", roadmap: ticked, open: "01-a/01-02", done: "01-a/01-01 02-b/02-01", want: "1:closed 2:complete 3:closed -> plan by a person | phase 1" + doubt},
		{name: "alone", roadmap: ticked, open: "02-b/02-01", done: "01-a/01-01 03-c/03-01", want: "1:complete 2:closed 3:complete -> plan by a person | phase 2" + doubt},
		{name: "from before GSD", roadmap: ticked, open: "01-a/01-01", done: "02-b/02-01", want: "1:closed 2:complete 3:closed -> milestone | phase 1" + doubt},
	})
}

func TestALikeNameIsADoubt(t *testing.T) {
	const hardening = "## 🚧 v2.0 Next\n### Phase 1: User Auth Hardening\n"
	check(t, []fixture{
		{name: "the shipped phase's directory", roadmap: v1 + hardening, done: "01-user-auth/01-01", want: "1:unplanned -> plan-phase-1 | its name is like"},
		{name: "either one's", roadmap: v1 + hardening, done: "01-auth/01-01", want: "1:complete -> plan by a person | its name is like"},
		{name: "the new one's", roadmap: v1 + hardening, done: "01-user-auth-hardening/01-01", want: "1:complete -> milestone"},
		{name: "an archived directory", roadmap: hardening, done: "./milestones/v1.0-phases/01-user-auth/01-01", more: []string{v1Files},
			want: "1:unplanned -> plan-phase-1 | phase 1 is taken"},
		{name: "a row of the table", roadmap: v1 + hardening + "\n| Phase | Plans | Status |\n|-|-|-|\n| 1. User Auth | 2/2 | Complete |\n", want: "1:unplanned -> plan-phase-1"},
		{name: "outside all milestones", roadmap: v1 + "## Phase 1: User Auth Hardening\n", done: "01-user-auth/01-01", want: "-> plan by a person | phase 1 is taken"},
	})
}

func TestWhatTheRoadmapAloneSays(t *testing.T) {
	const shipped = "## ✅ v1.0 First - SHIPPED\n- [x] **Phase 1: Store**\n- [ ] **Phase 2: Search**\n"
	const listed = two + "- [ ] 01-01-PLAN.md\n- [ ] 01-02-PLAN.md\n"
	check(t, []fixture{
		{name: "superseded", roadmap: "## Phase 1: Store (SUPERSEDED by phase 2)\n## Phase 2: Search\n", open: "01-store/01-01",
			want: "1:closed 2:unplanned -> plan-phase-2 | phase 1 is called"},
		{name: "cancelled in its section", roadmap: "## Phase 1: Store\n**Status**: Cancelled\n## Phase 2: Search\n", want: "1:closed 2:unplanned -> plan-phase-2"},
		{name: "deferred in the table", roadmap: two + "\n| Phase | Status |\n|-|-|\n| 1. Store | ⏸ Deferred |\n", want: "1:closed 2:unplanned -> plan-phase-2"},
		{name: "the words as states", roadmap: "## Phase 1: Orders (cancelled, refunded)\n**Status**: Deferred from v1\n", want: "1:unplanned -> plan-phase-1"},
		{name: "the words in a name", roadmap: "## Phase 1: Dropped Frames (deferred from v1)\n", want: "1:unplanned -> plan-phase-1"},

		{name: "added after the range that shipped", roadmap: strings.Replace(shipped, "First", "(Phase 1)", 1), done: "01-store/01-01", want: "2:unplanned -> plan-phase-2"},
		{name: "added, and STATE.md is at it", roadmap: shipped, open: "02-search/02-01", from: plan.Hints{Stated: "2"}, want: "2:open -> 02-01"},
		{name: "added, or shipped without", roadmap: shipped, done: "01-store/01-01", want: "-> plan by a person | phase 2 is not"},
		{name: "shipped without", roadmap: strings.Replace(shipped, "First", "(Phases 1-2)", 1), done: "01-store/01-01", want: "-> milestone"},

		{name: "all summaries and no PLAN file", roadmap: listed, more: []string{"01-store/01-01-SUMMARY", "01-store/01-02-SUMMARY"},
			want: "1:closed 2:unplanned -> plan-phase-2 | the summaries of phase"},
		{name: "some summaries and no PLAN file", roadmap: listed, open: "02-search/02-01", more: []string{"01-store/01-01-SUMMARY"},
			want: "1:unplanned 2:open -> plan-phase-1 by a person | the summaries of phase"},

		{name: "an open twin of a ticked line", roadmap: "## Phase 1: Store\n- [x] 01-01: One\n- [ ] 01-01: Two\n", want: "1:complete -> plan by a person | this open box is"},
		{name: "a line that is under way", roadmap: "## Phase 1: Store\n- [x] 01-01: One\n- [~] 01-02: Two\n", want: "1:open -> 01-02"},
		{name: "a mark that is not known", roadmap: "## Phase 1: Store\n- [x] 01-01: One\n- [?] 01-02: Two\n", want: "1:complete -> plan by a person | this is not counted"},
	})
}

func TestWhyAPhaseIsOutOfScope(t *testing.T) {
	tree := load(t, fixture{
		roadmap: v1 + "## 🚧 v2.0 Now\n### Phase 1: Billing\n### ~~Phase 2: Fax~~\n## 📋 v3.0 Later\n### Phase 3: Export\n", done: "01-user-auth/01-01 07-stray/07-01",
	}.files())
	var got []string
	for _, phase := range tree.OutOfScope(tree.Progress(plan.Hints{})) {
		got = append(got, fmt.Sprintf("%s %s:%d %s", phase.Number, phase.Cause.Path, phase.Cause.Line, phase.Reason))
	}
	want := []string{
		"1 phases/01-user-auth:0 its directory is left over from a shipped phase, whose number is used again", "2 ROADMAP.md:12 it is struck through",
		"3 ROADMAP.md:14 its milestone, v3.0, is not the active one", "7 phases/07-stray:0 the roadmap does not name it",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
