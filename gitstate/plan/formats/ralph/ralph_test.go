package ralph

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

func newFormat(cache *plan.Cache) plan.Format { return lists.New(cache, nil, Kind) }

func prd(branch string, stories ...string) plantest.Files {
	return plantest.Files{"prd.json": `{"branchName": "` + branch + `", "userStories": [` + "\n{" + strings.Join(stories, "},\n{") + "}\n]}\n"}
}

func TestConforms(t *testing.T) {
	plantest.Run(t, plantest.Subject{New: newFormat, Write: func(tasks []plantest.Task) plantest.Files {
		var stories []string
		for _, task := range tasks {
			stories = append(stories, fmt.Sprintf(`"id": "US-%03d", "title": %q, "priority": %[1]d, "passes": %[3]t`, task.Number, task.Title(), task.Done))
		}
		return prd("ralph/shop", stories...)
	}})
}

func TestWhichStoryIsNext(t *testing.T) {
	for want, files := range map[string]plantest.Files{
		"prd/B":                     prd("", `"id": "A", "priority": 10, "passes": false`, `"id": "B", "priority": 2.5, "passes": false`, `"id": "C", "passes": false`),
		"prd-shop/C":                prd("ralph/shop", `"id": "A", "priority": 1, "dependsOn": ["C"], "passes": false`, `"id": "C", "priority": 2, "dependsOn": ["Z"], "passes": false`),
		"prd/D":                     prd("", `"id": "A", "blocked": true, "passes": false`, `"id": "D", "passes": false`),
		"prd/E":                     prd("", `"id": "A", "title": "Try it (manual)", "passes": false`, `"id": "B", "dependsOn": "A", "passes": false`, `"id": "E", "passes": false`),
		"prd/F needs a person":      prd("", `"id": "A", "passes": "partial"`, `"id": "F", "dependsOn": ["A"], "passes": false`),
		"prd/sign-in":               prd("", `"title": "Sign in", "passes": false`),
		"prd/A needs a person":      prd("", `"id": "A", "dependsOn": ["B"], "passes": false`, `"id": "B", "dependsOn": ["A"], "passes": false`),
		"prd.json:3 needs a person": prd("", `"id": "A", "passes": true`, `"id": "B", "passes": "true"`),
		"prd.json:2 needs a person": prd("", `"id": "A", "passes": true,`),
		"prd.json:1 needs a person": {"prd.json": `{"name": "no stories"}`},
	} {
		next := plantest.Read(t, newFormat(&plan.Cache{}), files.Source()).Progress(plan.Hints{}).Next
		got := next.Plan.ID.Text
		if got == "" {
			got = fmt.Sprintf("%s:%d", strings.TrimPrefix(next.Path, "../"), next.Line)
		}
		if next.NeedsPerson {
			got += " needs a person"
		}
		if got != want {
			t.Errorf("got %s (%s), want %s", got, next.Reason, want)
		}
	}
}

func TestARefilledFileIsANewList(t *testing.T) {
	story := func(n int, title string, passes bool) string {
		return fmt.Sprintf(`"id": "US-%d", "title": %q, "passes": %t`, n, title, passes)
	}
	old := []string{story(1, "Sign in", true), story(2, "Sign out", true)}
	for name, c := range map[string]struct {
		before, after plantest.Files
		want          string
	}{
		"another branch": {prd("a", old...), prd("b", story(1, "Pay", true), story(2, "Refund", false)), "done [prd-b/US-1] reopened [] -[prd-a/US-1 prd-a/US-2]"},
		"no branch":      {prd("", old...), prd("", story(1, "Pay", false), story(2, "Refund", false)), "done [] reopened [] -[prd/US-1 prd/US-2]"},
		"only mended":    {prd("a", old[0]+","), prd("a", old...), "done [] reopened [] -[]"},
		"only renamed":   {prd("a", old...), prd("b", old...), "done [] reopened [] -[]"},
		"one reworded":   {prd("a", old...), prd("a", old[0], story(2, "Log off", false)), "done [] reopened [prd-a/US-2] -[]"},
	} {
		d, err := newFormat(&plan.Cache{}).Diff(plan.Versions{Before: c.before.Source(), After: c.after.Source()})
		if got := fmt.Sprintf("done %v reopened %v -%v", plan.IDs(d.Completed), plan.IDs(d.Reopened), plan.IDs(d.Removed)); got != c.want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func FuzzStories(f *testing.F) {
	f.Add([]byte(prd("a", `"id": 1, "passes": false, "dependsOn": [1, "x"]`, `"passes": null`)["prd.json"]))
	f.Fuzz(func(t *testing.T, content []byte) {
		list := Kind.Parse.File(content)
		for i := range min(len(list.Boxes), 3) {
			ticked := tick(list, content, []int{i})
			if grown := len(ticked) - len(content); len(Kind.Parse.File(ticked).Boxes) != len(list.Boxes) || grown > 0 {
				t.Errorf("ticking story %d gives %q", i, ticked)
			}
		}
	})
}
