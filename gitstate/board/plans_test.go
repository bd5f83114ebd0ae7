package board

import (
	"slices"
	"testing"
)

func TestClaimFirst(t *testing.T) {
	ready := []Plan{{"02-01", "Schema"}, {"02-02", "Bar [IP:x]"}}
	for _, test := range []struct {
		project, src, want string
		reason             Reason
	}{
		{usualProject, "", "02-01: Schema", ""},
		{usualProject, "- [ ] **2-1** by hand\n", "**2-1** by hand", ""},
		{usualProject, "- [ ] 02-01 [IP:bob]\n", "02-02: Bar [IP:x]", ""},
		{usualProject, "- [x] 02-01: merged nowhere yet\n", "02-02: Bar [IP:x]", ""},
		{usualProject, "- [x] 02-01: old\n- [ ] 02-01: again\n", "02-01: again", ""},
		{usualProject, "- [ ] 02-01: one\n- [ ] 02-01: two [IP:bob]\n- [x] 02-02\n", "", NotAvailable},
		{"api/.planning", "- [ ] 02-01 [IP:bob]\n", "02-01: Schema [project:api/.planning]", ""},
		{"api/.planning", "- [ ] 02-01 [project:api/.planning] [IP:bob]\n", "02-02: Bar [IP:x] [project:api/.planning]", ""},
	} {
		edited, result, err := Offer{Project: test.project, Ready: ready}.claimFor("ann").apply([]byte(test.src), noon)
		if result.Item.Description != test.want || reasonOf(err) != test.reason {
			t.Errorf("%q: got %q and %v, want %q", test.src, result.Item.Description, err, test.want)
		}
		if err == nil && !slices.Contains(itemsOf(t, string(edited)), Item{Description: test.want, Status: InProgress, ClaimedBy: "ann", ClaimedAt: noon}) {
			t.Errorf("%q became %q", test.src, edited)
		}
	}
	if _, _, err := (Offer{}).claimFor("ann").apply(nil, noon); reasonOf(err) != NotFound {
		t.Errorf("with no ready plan: %v", err)
	}
}

func TestCompleteItems(t *testing.T) {
	const others = "- [ ] 02-010\n- [ ] Review 02-01\n- [ ] 02-01 [project:api/.planning]\n"
	const rows = "\n## Agent Registry\n\n" + completionsHeader + "\n|---|---|---|---|\n" +
		"| bob | 2026-01-19 12:00:00 UTC | 02-01: A | commit |\n| ann | 2026-01-19 12:00:00 UTC | 2-2 B | commit |\n"
	got, err := completeItems([]byte("- [ ] 02-01: A [IP:bob]\n- [ ] 2-2 B\n"+others), []completion{{usualProject, "2-1", "ann", noon}, {usualProject, "02-02", "ann", noon}}, Available, InProgress)
	if want := "- [x] 02-01: A\n- [x] 2-2 B\n" + others + rows; string(got) != want || err != nil {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestPlanIDsAreAnyText(t *testing.T) {
	ids := []string{"001-auth/T012", "001-auth/T01", "002-api/T012", "1.2", "1.20", "build", "my list/a: b", "02-01"}
	for _, project := range []string{usualProject, "api/.planning"} {
		for _, id := range ids {
			for _, title := range []string{"", "Title"} {
				item := Item{Description: describePlan(project, Plan{id, title})}
				for _, other := range ids {
					if item.IsPlan(project, other) != (other == id) || item.IsPlan("web/.planning", other) {
						t.Errorf("%q is mistaken for, or not known as, %s", item.Description, other)
					}
				}
			}
		}
	}
	if (Item{Description: "Build auth"}).IsPlan(usualProject, "build") {
		t.Error("a description's first word passes for a slug")
	}
}

func TestReleasePlanEndsOnlyTheAgentsOwnClaim(t *testing.T) {
	store := &memoryStore{[]byte("- [ ] 1.2: A [IP:ann]\n- [ ] 1.3: B [IP:bob]\n")}
	for _, id := range []string{"1.2", "1.3", "1.4"} {
		if err := (&Board{store}).ReleasePlan(usualProject, id, "ann"); err != nil {
			t.Fatal(err)
		}
	}
	if got := string(store.text); got != "- [ ] 1.2: A\n- [ ] 1.3: B [IP:bob]\n" {
		t.Errorf("got %q", got)
	}
}

type memoryStore struct{ text []byte }

func (m *memoryStore) String() string        { return "the board" }
func (m *memoryStore) read() ([]byte, error) { return m.text, nil }

func (m *memoryStore) update(edit textEdit) (err error) {
	m.text, _, err = edit(m.text)
	return err
}
