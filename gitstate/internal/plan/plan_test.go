package plan

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// files makes a planning directory from "path" or "path=content" entries. A
// path with a slash and no "./" is below phases/.
func files(entries ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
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
		fsys[name+".md"] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func load(t *testing.T, fsys fs.FS) *Tree {
	t.Helper()
	tree, err := Load(fsys, &Cache{})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func front(yaml string) string { return "=---\n" + yaml + "\n---\n" }

func TestNumbersCompareByPart(t *testing.T) {
	var numbers []Number
	for _, text := range []string{"10", "2.10", "03", "2.9", "02.1-slug", "2", "00", "12.3.1."} {
		n, _ := CutNumber(text)
		numbers = append(numbers, n)
	}
	slices.SortFunc(numbers, Number.Compare)
	if got := fmt.Sprint(numbers); got != "[0 2 2.1 2.9 2.10 3 10 12.3.1]" {
		t.Error(got)
	}
}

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
		from    Bearing
		want    string
	}{
		{"nothing yet", []string{three, "PROJECT"}, Bearing{}, "0/0/0 3 unplanned, in 1: plan-phase-1 []"},
		{"listed plans count", []string{three + "- [ ] 03-01: X\n- [ ] 01-02: Y", "01/01-01-PLAN"}, Bearing{}, "0/1/2 1 unplanned, in 1: 01-01 []"},
		{"moves on", append(done("01-01"), three, "02/02-01-PLAN"), Bearing{Stated: "1"}, "1/2/2 1 unplanned, in 2: 02-01 []"},
		{"stated phase", []string{three, "01/01-01-PLAN", "02/02-01-PLAN"}, Bearing{Stated: "2"}, "0/2/2 1 unplanned, in 2: 02-01 [01-01]"},
		{"the commit's phase wins", []string{three, "01/01-01-PLAN", "02/02-01-PLAN"}, Bearing{Anchor: "1", Stated: "2"}, "0/2/2 1 unplanned, in 1: 01-01 []"},
		{"left behind is next at last", append(done("03-01"), three, "01/01-01-PLAN"), Bearing{Stated: "9"}, "1/2/2 1 unplanned, in 1: 01-01 []"},
		{"waits to be verified", slices.Concat(done("01-01"), done("02-01"), []string{three, "01/01-VERIFICATION"}), Bearing{}, "2/2/2 1 unplanned, in 2: verify-phase-2 []"},
		{"dependency first", []string{three, "01/01-01-PLAN" + front("depends_on: [02]"), "01/01-02-PLAN"}, Bearing{}, "0/2/2 2 unplanned, in 1: 01-02 []"},
		{"details are past", append(done("01-01"), "ROADMAP=<details>\n\n## Phase 1\n</details>\n\n## Phase 2\n## Phase 999.1"), Bearing{}, "0/0/0 1 unplanned, in 2: plan-phase-2 []"},
		{"milestone", append(done("02-01"), "ROADMAP=## v1.1 Now\n### Phase 2\n## v1.10 Later\n### Phase 3"), Bearing{Milestone: "v1.1"}, "1/1/1 0 unplanned, in 2: milestone []"},
		{"headings with boxes", append(done("01-01"), "ROADMAP=## [x] Phase 1: A\n## [ ] Phase 2: B"), Bearing{}, "1/1/1 1 unplanned, in 2: plan-phase-2 []"},
		{"checkbox phases", append(done("01-01"), "ROADMAP=- [ ] **Phase 2: B** - more", "02/02-01-PLAN"), Bearing{}, "0/1/1 0 unplanned, in 2: 02-01 []"},
		{"no roadmap", append(done("01-01"), "02/02-01-PLAN"), Bearing{}, "1/2/2 0 unplanned, in 2: 02-01 []"},
	} {
		p := load(t, files(c.entries...)).Progress(c.from)
		behind := []ID{}
		for _, plan := range p.LeftBehind {
			behind = append(behind, plan.ID)
		}
		got := fmt.Sprintf("%d/%d/%d %d unplanned, in %s: %s %v", p.Completed, p.Written, p.Total, p.Unplanned, p.Current.Number, p.Next.TaskID(), behind)
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAChecklistWithoutIDsIsToldTheirForm(t *testing.T) {
	if next := load(t, files("ROADMAP=- [ ] Ship it")).Progress(Bearing{}).Next; !strings.Contains(next.Description, "`- [ ] 01-01: Title`") {
		t.Errorf("got %q", next.Description)
	}
}

func TestCompare(t *testing.T) {
	const plan, summary = "01-x/01-01-PLAN", "01-x/01-01-SUMMARY"
	for _, c := range []struct {
		name          string
		before, after []string
		adopting      bool
		want          string
	}{
		{"completes", []string{plan}, []string{plan, summary}, false, `1 completed, finished "1", anchor "1"`},
		{"arrives complete", []string{"PROJECT"}, []string{plan, summary, "01-x/01-02-PLAN"}, false, `1 completed, finished "", anchor "1"`},
		{"arrives at adoption", []string{"PROJECT"}, []string{plan, summary}, true, `0 completed, finished "", anchor ""`},
		{"moves", []string{plan, summary}, []string{"01-y/01-01-PLAN", "01-y/01-01-SUMMARY"}, false, `0 completed, finished "", anchor ""`},
		{"reopens", []string{plan, summary}, []string{plan, summary, "01-x/01-02-PLAN"}, false, `0 completed, finished "", anchor "1"`},
	} {
		change, err := Compare(load(t, files(c.before...)), load(t, files(c.after...)), c.adopting)
		if got := fmt.Sprintf("%d completed, finished %q, anchor %q", len(change.Completed), change.Finished, change.Anchor); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestTooManyPlansAreRefused(t *testing.T) {
	fsys := fstest.MapFS{}
	for i := range MaxPlans + 1 {
		fsys[fmt.Sprintf("phases/01/01-%d-PLAN.md", i)] = &fstest.MapFile{}
	}
	if _, err := Load(fsys, &Cache{}); err == nil || !strings.Contains(err.Error(), "more than 100000 plans") {
		t.Errorf("got %v", err)
	}
}

func FuzzRoadmap(f *testing.F) {
	f.Add("# v1\n<details>\n## Phase 1: A\n- [x] 01-01: B\n</details>\n## Phase 2.1 — C\n1. [ ] [02.1-01-PLAN.md](x) — D\r\n<!--\n- [ ] Phase 3\n-->", "---\nwave: 2\ndepends_on: [01, Phase 1]\n---\n<objective>E")
	f.Fuzz(func(t *testing.T, roadmap, plan string) {
		if p := load(t, files("ROADMAP="+roadmap, "01/01-01-PLAN="+plan)).Progress(Bearing{Milestone: "v1"}); p.Completed > p.Written || p.Written > p.Total {
			t.Errorf("%d/%d/%d plans", p.Completed, p.Written, p.Total)
		}
		all := map[ID]bool{}
		for _, p := range load(t, files("ROADMAP="+roadmap)).Plans() {
			all[p.ID] = true
		}
		ticked := string(Tick([]byte(roadmap), all))
		if strings.ReplaceAll(ticked, "[x]", "[ ]") != strings.ReplaceAll(roadmap, "[x]", "[ ]") {
			t.Errorf("ticking changed more than boxes: %q", ticked)
		}
		if p := load(t, files("ROADMAP="+ticked)).Progress(Bearing{}); p.Completed != p.Total {
			t.Errorf("%d of %d are ticked", p.Completed, p.Total)
		}
	})
}
