package board

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2026, 1, 19, 12, 0, 0, 0, time.UTC)

// applied returns a board after a change made at noon.
func applied(src string, c Request) (string, Result, error) {
	r, err := c.rule()
	if err != nil {
		return src, Result{}, err
	}
	edited, result, err := r.apply([]byte(src), noon)
	return string(edited), result, err
}

func reasonOf(err error) Reason {
	if err == nil {
		return ""
	}
	return Failure(err).Reason
}

type failer interface{ Fatalf(string, ...any) }

func itemsOf(t failer, src string) []Item {
	p, err := decodePage([]byte(src))
	if err != nil {
		t.Fatalf("%q: %v", src, err)
	}
	return p.items()
}

func TestBoardsAsPeopleTypeThem(t *testing.T) {
	want := []Item{{Description: "A", Status: Available}, {Description: "B", Status: InProgress, ClaimedBy: "ann"}, {Description: "C", Status: Completed}}
	for name, src := range map[string]string{
		"clean":             "## Available Work Items\n\n- [ ] A\n\n## In Progress\n\n- [ ] B [IP:ann]\n\n## Completed\n\n- [x] C\n",
		"no sections":       "- [ ] A\n- [ ] B [IP:ann]\n- [x] C",
		"wrong sections":    "## Completed\n- [ ] A\n- [ ] B [IP:ann]\n## In Progress\n- [x] C [IP:bob]\n",
		"other bullets":     "+ [ ] A\n1. [ ] B [IP:ann]\n* [X] C\n",
		"CRLF and BOM":      "\uFEFF- [ ] A\r\n- [ ] B [IP:ann]\r\n- [x] C\r\n",
		"CR":                "- [ ] A\r- [ ] B [IP:ann]\r- [x] C\r",
		"indented":          "  - [ ] A\n\t- [ ] B [IP:ann]\n        - [x] C\n",
		"loose spacing":     "-[] A  \n\n\n-   [  ]B  [ip: ann ] \n- [ x ]\u00a0C\n",
		"tag first":         "- [ ] A\n- [ ] [IP:ann] B\n- [x] C\n",
		"two tags":          "- [ ] A\n- [ ] B [IP:ann] [IP:bob]\n- [x] C\n",
		"fence and comment": "```\n- [ ] no\n```\n- [ ] A\n<!--\n- [ ] no\n-->\n- [ ] B [IP:ann]\n- [x] C\n",
		"other lists":       "- [ ] A\n- [x](link)\n- plain\n- [ ]\n- [ ] B [IP:ann]\n- [x] C\n",
	} {
		if got := itemsOf(t, src); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestReleasingAnItemForgesNoClaim(t *testing.T) {
	got, _, err := applied("- [ ] A [IP:[IP:ann]bob] [IP: ]\n", Request{Action: Release, Text: "A", Agent: "ann"})
	if items := itemsOf(t, got); err != nil || items[0].Status != Available {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestUnreadableBoardsAreRefused(t *testing.T) {
	for src, want := range map[string]string{
		"-\x00 \x00[\x00 \x00]\x00":                                   "UTF-16",
		"<<<<<<< HEAD\n- [ ] A [IP:a]\n=======\n- [ ] A\n>>>>>>> b\n": "line 1 is a conflict marker",
	} {
		if _, err := decodePage([]byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", src, err, want)
		}
	}
}

// utf16 saves ASCII text as Windows PowerShell does.
func utf16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestLayout(t *testing.T) {
	const registry = "## Agent Registry\n\n| Agent | Claimed | Item |\n|---|---|---|\n"
	const row = "| ann | 2026-01-19 12:00:00 UTC | A |\n"
	const done = "\n## Agent Registry\n\n| Agent | Completed | Item | By |\n|---|---|---|---|\n| ann | 2026-01-19 12:00:00 UTC | A | command |\n"
	for _, test := range []struct {
		name         string
		action       Action
		before, want string
	}{
		{"the first item", Add, "", "# Shared State\n\n## Available Work Items\n\n- [ ] A\n\n## In Progress\n\n## Completed\n\n## Agent Registry\n"},
		{"before a section's prose", Add, "## available\n- [ ] B\n  note\n\nProse.", "## available\n- [ ] B\n  note\n- [ ] A\n\nProse."},
		{"a missing section comes in its place", Add, "# T\r\n\r\n## Done\r\n", "# T\r\n\r\n## Available Work Items\r\n\r\n- [ ] A\r\n\r\n## Done\r\n"},
		{
			"notes move along", Claim, "## Available\n\n* [ ] A\n  note\n* [ ] B\n\n## In Progress\n",
			"## Available\n\n* [ ] B\n\n## In Progress\n\n* [ ] A [IP:ann]\n  note\n\n" + registry + row,
		},
		{"a person's heading keeps its item", Claim, "## Backend\n- [ ] A\n", "## Backend\n- [ ] A [IP:ann]\n\n" + registry + row},
		{"a numbered item stays", Complete, "## In Progress\n1. [ ] A [IP:ann]\n", "## In Progress\n1. [x] A\n" + done},
		{"a parent stays", Complete, "## In Progress\n- [ ] A [IP:ann]\n  - [ ] B\n", "## In Progress\n- [x] A\n  - [ ] B\n" + done},
		{"a child stays", Complete, "## In Progress\n- [ ] B\n  - [ ] A [IP:ann]\n", "## In Progress\n- [ ] B\n  - [x] A\n" + done},
		{"a child of a plain bullet stays", Complete, "## In Progress\n- API\n  - [ ] A [IP:ann]\n", "## In Progress\n- API\n  - [x] A\n" + done},
		{"a heading with a no-break space", Add, "##\u00a0Available\n", "##\u00a0Available\n\n- [ ] A\n"},
		{"CR line ends", Add, "## Available\r- [ ] B\r", "## Available\r- [ ] B\r- [ ] A\r"},
		{"UTF-16", Release, utf16("- [ ] A [IP:ann]\n"), utf16("- [ ] A\n")},
		{
			"a person's rows stay", Release, "- [ ] A [IP:ann]\n\n" + registry + row + "| bob | on leave | |\n",
			"- [ ] A\n\n" + registry + "| bob | on leave | |\n",
		},
	} {
		if got, _, err := applied(test.before, Request{Action: test.action, Text: "A", Agent: "ann"}); got != test.want || err != nil {
			t.Errorf("%s: got %v and\n%s\nwant\n%s", test.name, err, got, test.want)
		}
	}
}

func TestRules(t *testing.T) {
	const src = "- [ ] free\n- [ ] mine [IP:ann]\n- [ ] theirs [IP:bob]\n- [x] done\n"
	for _, test := range []struct {
		action Action
		force  bool
		want   [4]Reason // for free, mine, theirs and done
	}{
		{Add, false, [4]Reason{Duplicate, Duplicate, Duplicate, Duplicate}},
		{Add, true, [4]Reason{Duplicate, Duplicate, Duplicate, ""}},
		{Claim, false, [4]Reason{"", NotAvailable, NotAvailable, AlreadyComplete}},
		{Claim, true, [4]Reason{"", "", "", AlreadyComplete}},
		{Complete, false, [4]Reason{NotOwner, "", NotOwner, AlreadyComplete}},
		{Complete, true, [4]Reason{"", "", "", AlreadyComplete}},
		{Release, false, [4]Reason{NotOwner, "", NotOwner, AlreadyComplete}},
		{Release, true, [4]Reason{"", "", "", AlreadyComplete}},
	} {
		for i, text := range []string{"free", "mine", "theirs", "done"} {
			c := Request{test.action, text, "ann", test.force}
			if got, _, err := applied(src, c); reasonOf(err) != test.want[i] || err != nil && got != src {
				t.Errorf("%+v: got %v and %q, want %q", c, err, got, test.want[i])
			}
		}
	}
}

func TestMatch(t *testing.T) {
	p, _ := decodePage([]byte("- [ ] Build\n- [ ] Build auth\n- [ ] Build search\n- [ ] step 10\n- [ ] 02-01: Schema\n- [ ] Review 02-01\n" +
		"- [x] chore\n- [ ] chore\n- [ ] twin\n- [ ] twin\n"))
	for text, line := range map[string]int{"Build": 0, "build": 0, "AUTH": 1, "02-01": 4, "2-1": 4, "02-01-PLAN.md": 4, "chore": 7, "Build auth [IP:ann]": 1} {
		if e, err := p.match(text); err != nil || e.line != line {
			t.Errorf("%q: got line %d and %v, want line %d", text, e.line, err, line)
		}
	}
	for text, want := range map[string]string{
		"Buil":        "fits 3 items\n  Build (available)\n  Build auth",
		"step 1":      "no item fits \"step 1\"\n  step 10 (available)\nhint",
		"twin":        "lines 9 and 10",
		"fix search":  "\n  Build search (available)\nhint",
		"nothing new": "\n  chore (available)",
	} {
		if _, err := p.match(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAgentIDs(t *testing.T) {
	for _, id := range []string{"agent-1", "7", "ann@host.example", "zoë_2"} {
		if err := CheckAgent(id); err != nil {
			t.Errorf("%q: %v", id, err)
		}
	}
	for _, id := range []string{"", ".", "..", "../state", "a/b", `a\b`, "/etc", "C:x", "-a", "a b", "a]", "a|b", "a\n", "a\x00", "\xff", strings.Repeat("a", 101)} {
		if r, ok := errors.AsType[*Refusal](CheckAgent(id)); !ok || r.Reason != InvalidInput {
			t.Errorf("%q is accepted", id)
		}
	}
}

func TestAge(t *testing.T) {
	for age, want := range map[time.Duration]string{-time.Hour: "0s", 59 * time.Second: "59s", 119 * time.Minute: "119m", 47 * time.Hour: "47h", 72 * time.Hour: "3d"} {
		if got := (Item{ClaimedAt: noon}).Age(noon.Add(age)); got != want {
			t.Errorf("%s is %q, want %q", age, got, want)
		}
	}
}
