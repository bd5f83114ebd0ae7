package markdownlist

import "testing"

func TestWhichBoxesNeedAPerson(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] Try it on a phone (manual)":                             "it says manual",
		"- [ ] T1 [P] **MANUAL**: Log in":                              "it says manual",
		"- [ ] Manually verify the layout":                             "it says manual",
		"- [ ] Task: Conductor - User Manual Verification":             "it says manual",
		"- [ ] Sign the contract (human: needs a pen)":                 "it says human",
		"- [ ] Export metrics — **DEFERRED**":                          "it says deferred",
		"- [ ] Export metrics (deferred to phase 2)":                   "it says deferred",
		"- [ ] Deferred: export metrics":                               "it says deferred",
		"- [ ] 2.1 Charge a card _Blocked: no key_":                    "it says blocked",
		"- [ ] 2.1 Charge a card\n  - _Blocked: no key_":               "it says blocked",
		"- [ ] ~~1.2 Export metrics~~":                                 "it is struck through",
		"- [ ] 1.2 ~~Export metrics~~":                                 "it is struck through",
		"- [ ] 1. Export (skipped)\n  - [ ] 1.1 As CSV":                "it says skipped",
		"## 7. Manual testing\n### Editor\n- [ ] Open it":              "its heading says manual",
		"## Phase 4: Removal (DEFERRED)\n- [ ] Remove it":              "its heading says deferred",
		"## Future work\n- [ ] Fly":                                    "its heading says future",
		"- [ ] Try it (manual-test)":                                   "it says manual",
		"- [ ] Try it (requires manual verification)":                  "it says manual",
		"- [ ] HUMAN: open the account":                                "it says human",
		"- [ ] Task: Phase Verification & Checkpoint":                  "it says verification",
		"- [ ] Cache it, deferred to v2":                               "it says deferred",
		"- [ ] 🚫 Blocked: cache it":                                    "it says blocked",
		"- [ ] Cache the\n  pages (deferred post-MVP)":                 "it says deferred",
		"- [ ] Cache it\n  - **Status**: Deferred":                     "it says deferred",
		"- [ ] Cache it (blocked by T9)":                               "it says blocked",
		"- [ ] **~~Cache it~~**":                                       "it is struck through",
		"## Phase 9: Polish - Deferred\n- [ ] Do it":                   "its heading says deferred",
		"## Blocked on legal\n- [ ] Do it":                             "its heading says blocked",
		"## ~~Phase 9~~\n- [ ] Do it":                                  "its heading says that it is struck through",
		"## Now\n- [ ] Walk\n## Backlog\n- [ ] Run":                    "its heading says backlog",
		"# Backlog\n## Now\n- [ ] Walk":                                "",
		"# Manual Review Queue\n- [ ] Draw it":                         "",
		"- [ ] Add the enum (PENDING, PAID, CANCELLED)":                "",
		"- [ ] Add a BLOCKED state":                                    "",
		"- [ ] Cache it\n  - **Blocked by**: None":                     "",
		"- [ ] Add the states\n  - cancelled: refund it":               "",
		"- [x] T1 Store it\n- [ ] Cache it\n  - Blocked by: T1":        "",
		"## Future work\n## Now\n- [ ] Walk":                           "",
		"## Manual entry form\n- [ ] Draw it":                          "",
		"## Core (blocked until setup is done)\n- [ ] Go":              "",
		"- [ ] Replace the manual copy":                                "",
		"- [ ] Manually fix what the formatter cannot":                 "",
		"- [ ] Write a report (human-readable)":                        "",
		"- [ ] Show which thread is blocked":                           "",
		"- [ ] Blocked users cannot post":                              "",
		"- [ ] Add the state `BLOCKED`, and USER_BLOCKED":              "",
		"- [ ] Deferred loading of images":                             "",
		"- [ ] Build it\n  - Manual: open the page and see":            "",
		"## Tests (OPTIONAL - only if tests requested)\n- [ ] Test it": "",
	} {
		list := parse([]byte(text))
		if last := len(list.Boxes) - 1; list.Boxes[last].Person != want || !list.IsOpen(last) {
			t.Errorf("%q: got %q, want %q", text, list.Boxes[last].Person, want)
		}
	}
}

func TestBoxesUnderTheHeadingOptionalDoNotCount(t *testing.T) {
	list := parse([]byte("- [ ] One\n## 4. Optional\n- [ ] Two\n### More\n- [x] Three\n- [ ] Four\n## Optional fields\n- [ ] Five"))
	if done, total := list.Count(); done != 1 || total != 3 {
		t.Errorf("%d of %d", done, total)
	}
}
