package gsd

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

// files makes a planning directory from "path" or "path=content" entries. A
// path with a slash and no "./" is below phases/.
func files(entries ...string) plantest.Files {
	all := plantest.Files{}
	for _, entry := range entries {
		name, content, given := strings.Cut(entry, "=")
		if !given {
			content = "text"
		}
		if plain, ok := strings.CutPrefix(name, "./"); ok {
			name = plain
		} else if strings.Contains(name, "/") {
			name = "phases/" + name
		}
		all[plantest.Dir+"/"+name+".md"] = content
	}
	return all
}

func load(t *testing.T, files plantest.Files) *plan.Tree {
	t.Helper()
	return plantest.Read(t, New(&plan.Cache{}), files.Source())
}

func TestPlanFilesConform(t *testing.T) {
	plantest.Run(t, plantest.Subject{New: New, Write: func(tasks []plantest.Task) plantest.Files {
		entries := []string{"ROADMAP=# Roadmap\n\n## Phase 1: One\n"}
		for _, task := range tasks {
			stem := fmt.Sprintf("01-one/01-%02d-", task.Number)
			entries = append(entries, stem+"PLAN"+front("wave: 1")+"<objective>\n"+task.Title()+"\n</objective>\n")
			if task.Done {
				entries = append(entries, stem+"SUMMARY=# Did "+task.Title()+"\n")
			}
		}
		return files(entries...)
	}})
}

func TestAChecklistConforms(t *testing.T) {
	plantest.Run(t, plantest.Subject{New: New, Write: func(tasks []plantest.Task) plantest.Files {
		roadmap := []byte("ROADMAP=# Roadmap\n\n## Phase 1: One\n\n")
		for _, task := range tasks {
			roadmap = fmt.Appendf(roadmap, "- [%s] 01-%02d: %s\n", task.Mark(), task.Number, task.Title())
		}
		return files(string(roadmap))
	}})
}

func front(yaml string) string { return "=---\n" + yaml + "\n---\n" }

func TestWhatIsAPlanAndWhatCompletesIt(t *testing.T) {
	for want, entries := range map[string][]string{
		"02-01:true":               {"02-x/02-01-PLAN", "02-x/02-01-SUMMARY"},
		"02.1-01:true":             {"02.1-x/02.1-01-slug-PLAN", "02.1-x/02.1-01-SUMMARY"},
		"03-01:true":               {"03-x/03-PLAN-01", "03-x/03-01-SUMMARY"},
		"04-01:true":               {"04-x/PLAN", "04-x/SUMMARY"},
		"05-01:true":               {"05/05-PLAN", "05/05-SUMMARY", "05/05-PLAN-REVIEW"},
		"06-01:true":               {"6-x/6-1-plan", "6-x/6-1-summary"},
		"07-01:false":              {"07-x/07-01-PLAN", "08-x/07-01-SUMMARY"},
		"08-01:false 08-02:true":   {"08-x/08-01-PLAN", "08-x/08-01-SUMMARY" + front("status: Halted"), "08-x/08-02-PLAN", "08-x/08-02-SUMMARY" + front("status: done")},
		"09-02:false":              {"09-x/09-01-PLAN" + front("status: superseded"), "09-x/09-02-PLAN", "999.1-x/999.1-01-PLAN", "./quick/1-x/1-PLAN"},
		"10-02:false 10-01:false":  {"10-x/10-01-PLAN" + front("wave: 1"), "10-x/10-02-PLAN" + front("wave: 0")},
		"11-01:true 11-02:false":   {"ROADMAP=- [X] 11-01: A\r\n* [ ] **11-02**: B\n```\n- [ ] 11-03: C\n```\n"},
		"12-01:false":              {"ROADMAP=- [x] 12-01-PLAN.md — A", "12-x/12-01-PLAN"},
		"":                         {"ROADMAP=- [x] 13-01: A", "./milestones/v1/01-x/01-01-PLAN"},
		"15-01:true":               {"phase-15-x/15-01-PLAN", "phase-15-x/15-01-SUMMARY"},
		"16-01:true":               {"CK-16-x/CK-16-01-PLAN", "CK-16-x/16-01-SUMMARY"},
		"17-01:true":               {"CK.02-17-x/17-01-PLAN", "CK.02-17-x/17-01-SUMMARY"},
		"18-01:true":               {"18-x/plans/PLAN-01-slug", "18-x/plans/SUMMARY-01-slug"},
		"19-01-02:true":            {"19-01-x/19-01-02-PLAN", "19-01-x/19-01-02-SUMMARY"},
		"20-api:true 20-web:false": {"20-x/20-api-PLAN", "20-x/20-api-SUMMARY", "20-x/20-web-PLAN"},
		"14-01a:true 14-01b:false": {"14-x/14-01a-PLAN", "14-x/14-01a-SUMMARY", "14-x/14-01b-PLAN"},
	} {
		var got []string
		for _, p := range load(t, files(entries...)).Plans() {
			got = append(got, fmt.Sprintf("%s:%t", p.ID, p.Complete))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %s", entries, got, want)
		}
	}
}

func TestPlansThatShareAnIDAreDifferentTasks(t *testing.T) {
	const same = "=<objective>Same</objective>"
	var got []string
	for _, p := range load(t, files("01-a/01-01-PLAN"+same, "01-b/01-01-PLAN"+same, "01-c/01-01-PLAN=<objective>Other", "01-c/01-02-PLAN"+same)).Plans() {
		got = append(got, p.Task())
	}
	if want := []string{"01-01: phases/01-a/01-01-PLAN.md", "01-01: phases/01-b/01-01-PLAN.md", "01-01: Other", "01-02: Same"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestProgress(t *testing.T) {
	const three = "ROADMAP=## Phase 1: A\n### 🚧 Phase 2: B\n#### Phase 3: C\n"
	done := func(id string) []string { return []string{id[:2] + "/" + id + "-PLAN", id[:2] + "/" + id + "-SUMMARY"} }
	for _, c := range []struct {
		name    string
		entries []string
		from    plan.Hints
		want    string
	}{
		{"nothing yet", []string{three, "PROJECT"}, plan.Hints{}, "0/0/0 3 unplanned, in 1: plan-phase-1 []"},
		{"listed plans count", []string{three + "- [ ] 03-01: X\n- [ ] 01-02: Y", "01/01-01-PLAN"}, plan.Hints{}, "0/1/2 1 unplanned, in 1: 01-01 []"},
		{"moves on", append(done("01-01"), three, "02/02-01-PLAN"), plan.Hints{Stated: "1"}, "1/2/2 1 unplanned, in 2: 02-01 []"},
		{"stated phase", []string{three, "01/01-01-PLAN", "02/02-01-PLAN"}, plan.Hints{Stated: "2"}, "0/2/2 1 unplanned, in 2: 02-01 [01-01]"},
		{"the commit's phase wins", []string{three, "01/01-01-PLAN", "02/02-01-PLAN"}, plan.Hints{Anchor: "1", Stated: "2"}, "0/2/2 1 unplanned, in 1: 01-01 []"},
		{"left behind is next at last", append(done("03-01"), three, "01/01-01-PLAN"), plan.Hints{Stated: "9"}, "1/2/2 1 unplanned, in 1: 01-01 []"},
		{"waits to be verified", slices.Concat(done("01-01"), done("02-01"), []string{three, "01/01-VERIFICATION"}), plan.Hints{}, "2/2/2 1 unplanned, in 2: verify-phase-2 []"},
		{"dependency first", []string{three, "01/01-01-PLAN" + front("depends_on: [02]"), "01/01-02-PLAN"}, plan.Hints{}, "0/2/2 2 unplanned, in 1: 01-02 []"},
		{"details are past", append(done("01-01"), "ROADMAP=<details>\n\n## Phase 1\n</details>\n\n## Phase 2\n## Phase 999.1"), plan.Hints{}, "0/0/0 1 unplanned, in 2: plan-phase-2 []"},
		{"milestone", append(done("02-01"), "ROADMAP=## v1.1 Now\n### Phase 2\n## v1.10 Later\n### Phase 3"), plan.Hints{Milestone: "v1.1"}, "1/1/1 0 unplanned, in 2: milestone []"},
		{"headings with boxes", append(done("01-01"), "ROADMAP=## [x] Phase 1: A\n## [ ] Phase 2: B"), plan.Hints{}, "1/1/1 1 unplanned, in 2: plan-phase-2 []"},
		{"checkbox phases", append(done("01-01"), "ROADMAP=- [ ] **Phase 2: B** - more", "02/02-01-PLAN"), plan.Hints{}, "0/1/1 0 unplanned, in 2: 02-01 []"},
		{"no roadmap", append(done("01-01"), "02/02-01-PLAN"), plan.Hints{}, "1/2/2 0 unplanned, in 2: 02-01 []"},
	} {
		p := load(t, files(c.entries...)).Progress(c.from)
		got := fmt.Sprintf("%d/%d/%d %d unplanned, in %s: %s %v", p.Completed, p.Written, p.Total, p.Unplanned, p.Current.Number, p.Next.TaskID(), plan.IDs(p.LeftBehind))
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAChecklistWithoutIDsIsToldTheirForm(t *testing.T) {
	if next := load(t, files("ROADMAP=- [ ] Ship it")).Progress(plan.Hints{}).Next; !strings.Contains(next.Description, "`- [ ] 01-01: Title`") {
		t.Errorf("got %q", next.Description)
	}
}

func TestDiff(t *testing.T) {
	const written, summary = "01-x/01-01-PLAN", "01-x/01-01-SUMMARY"
	const reused = "ROADMAP=<details><summary>v1.0 SHIPPED</summary>\n\n- [x] Phase 1: Old\n</details>\n\n## Phase 1: New\n"
	for _, c := range []struct {
		name          string
		before, after []string
		adopting      bool
		want          string
	}{
		{"completes", []string{written}, []string{written, summary}, false, `done [01-01] +[] -[] finished "1" in "1"`},
		{"arrives complete", []string{"PROJECT"}, []string{written, summary, "01-x/01-02-PLAN"}, false, `done [01-01] +[01-01 01-02] -[] finished "" in "1"`},
		{"arrives at adoption", []string{"PROJECT"}, []string{written, summary}, true, `done [] +[01-01] -[] finished "" in ""`},
		{"after its summary", []string{summary}, []string{written, summary}, false, `done [01-01] +[01-01] -[] finished "1" in "1"`},
		{"moves", []string{written, summary}, []string{"01-y/01-01-PLAN", "01-y/01-01-SUMMARY"}, false, `done [] +[] -[] finished "" in ""`},
		{"is renumbered", []string{written, summary}, []string{"02-x/02-01-PLAN", "02-x/02-01-SUMMARY"}, false, `done [] +[02-01] -[01-01] finished "" in ""`},
		{"grows", []string{written, summary}, []string{written, summary, "01-x/01-02-PLAN"}, false, `done [] +[01-02] -[] finished "" in "1"`},
		{"is superseded", []string{written}, []string{written + front("status: superseded")}, false, `done [] +[] -[01-01] finished "" in ""`},
		{"is archived", []string{written, summary}, []string{"./milestones/v1-phases/" + written, "./milestones/v1-phases/" + summary}, false, `done [] +[] -[01-01] finished "" in ""`},
		{"is left over", []string{reused, "01-old/01-01-PLAN"}, []string{reused, "01-old/01-01-PLAN", "01-old/01-01-SUMMARY"}, false, `done [] +[] -[] finished "" in ""`},
		{"takes the place of lines", []string{"ROADMAP=- [ ] 01-01: A\n- [ ] 02-01: B"}, []string{"ROADMAP=- [ ] 01-01: A\n- [ ] 02-01: B", written}, false, `done [] +[01-01] -[] finished "" in ""`},
	} {
		d, err := New(&plan.Cache{}).Diff(plan.Versions{Before: files(c.before...).Source(), After: files(c.after...).Source(), Adopting: c.adopting})
		got := fmt.Sprintf("done %v +%v -%v finished %q in %q", plan.IDs(d.Completed), plan.IDs(d.Added), plan.IDs(d.Removed), d.Finished, d.Anchor())
		if err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestTooManyPlansAreRefused(t *testing.T) {
	fsys := fstest.MapFS{}
	for i := range maxPlans + 1 {
		fsys[fmt.Sprintf("phases/01/01-%d-PLAN.md", i)] = &fstest.MapFile{}
	}
	if _, err := New(&plan.Cache{}).Read(plan.Source{Planning: fsys}); err == nil || !strings.Contains(err.Error(), "more than 100000 plans") {
		t.Errorf("got %v", err)
	}
}

func FuzzRoadmap(f *testing.F) {
	f.Add("# v1\n<details>\n## Phase 1: A\n- [x] 01-01: B\n</details>\n## Phase 2.1 — C\n1. [ ] [02.1-01-PLAN.md](x) — D\r\n<!--\n- [ ] Phase 3\n-->", "---\nwave: 2\ndepends_on: [01, Phase 1]\n---\n<objective>E")
	f.Fuzz(func(t *testing.T, roadmap, written string) {
		if p := load(t, files("ROADMAP="+roadmap, "01/01-01-PLAN="+written)).Progress(plan.Hints{Milestone: "v1"}); p.Completed > p.Written || p.Written > p.Total {
			t.Errorf("%d/%d/%d plans", p.Completed, p.Written, p.Total)
		}
		boxes := Boxes.File([]byte(roadmap))
		var open []int
		for i := range boxes.Boxes {
			if boxes.IsOpen(i) {
				open = append(open, i)
			}
		}
		ticked := string(boxes.Tick([]byte(roadmap), open))
		if strings.ReplaceAll(ticked, "[x]", "[ ]") != strings.ReplaceAll(roadmap, "[x]", "[ ]") {
			t.Errorf("ticking changed more than boxes: %q", ticked)
		}
		if p := load(t, files("ROADMAP="+ticked)).Progress(plan.Hints{}); p.Completed != p.Total {
			t.Errorf("%d of %d are ticked", p.Completed, p.Total)
		}
	})
}
