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
		edited, result, err := claimFirst(test.project, ready, "ann").apply([]byte(test.src), noon)
		if result.Item.Description != test.want || reasonOf(err) != test.reason {
			t.Errorf("%q: got %q and %v, want %q", test.src, result.Item.Description, err, test.want)
		}
		if err == nil && !slices.Contains(itemsOf(t, string(edited)), Item{test.want, InProgress, "ann", noon}) {
			t.Errorf("%q became %q", test.src, edited)
		}
	}
	if _, _, err := claimFirst(usualProject, nil, "ann").apply(nil, noon); reasonOf(err) != NotFound {
		t.Errorf("with no ready plan: %v", err)
	}
}

func TestCompleteItems(t *testing.T) {
	const others = "- [ ] 02-010\n- [ ] Review 02-01\n- [ ] 02-01 [project:api/.planning]\n"
	got, err := completeItems([]byte("- [ ] 02-01: A [IP:bob]\n- [ ] 2-2 B\n"+others), []planKey{keyOf(usualProject, "2-1"), keyOf(usualProject, "02-02")}, Available, InProgress)
	if want := "- [x] 02-01: A\n- [x] 2-2 B\n" + others; string(got) != want || err != nil {
		t.Errorf("got %v and\n%s", err, got)
	}
}
