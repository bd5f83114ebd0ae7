package agents

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func allParts() []part { return append(claudeParts(nil), instructionsIn(agentsFile)) }

// checkRoundTrip checks that adding twice is adding once, that JSON stays JSON,
// and that removing gives back the bytes.
func checkRoundTrip(t *testing.T, p part, found []byte) error {
	t.Helper()
	added, err := p.addition(found, undo{})
	if err != nil {
		return err
	}
	if again, err := p.addition(added.wanted, undo{}); err != nil || again.Result != Present {
		t.Errorf("%s: adding twice to %q: result %d, %v", p.file, found, again.Result, err)
	}
	if strings.HasSuffix(p.file, ".json") && !json.Valid(bytes.TrimPrefix(added.wanted, []byte("\uFEFF"))) {
		t.Errorf("%s: %q became %q", p.file, found, added.wanted)
	}
	if added.Result != Added {
		return nil
	}
	var noted undo
	if added.undo != nil {
		noted = *added.undo
	}
	if removed, err := p.removal(added.wanted, noted); err != nil || !same(removed.wanted, found) {
		t.Errorf("%s: %q came back as %q, %v", p.file, found, removed.wanted, err)
	}
	return nil
}

func samples() []string {
	return []string{
		"", "\n", "{}", "{ }\n", "\uFEFF{\r\n}\r\n", "\uFEFF",
		`{"a":1}`, `{ "a": [1, {"b": "}"}], "c": 1e400 }`, "{\n\t\"a\": \"\\u00e9\"\n}", "\uFEFF{\r\n    \"a\": 1\r\n}\r\n",
		`{"hooks":{},"mcpServers":{ }}`, `{"hooks":{"SessionStart":[]}}`, `{"hooks":1,"hooks":{"Stop":[]}}`,
		`{"hooks":{"SessionStart":[7,{"hooks":"x"},{"hooks":[null,{"command":1}]}]},"mcpServers":{"x":[]}}`,
	}
}

func TestRemovingGivesBackTheBytes(t *testing.T) {
	for _, p := range allParts() {
		if err := checkRoundTrip(t, p, nil); err != nil {
			t.Error(err)
		}
		for _, sample := range samples() {
			if err := checkRoundTrip(t, p, []byte(sample)); err != nil {
				t.Errorf("%s: %q: %v", p.file, sample, err)
			}
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, sample := range append(samples(), "# Agents\n\nText", "a\r\n\r\n", "```\n<!-- GSD_STATE_START -->\n```\n") {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, src string) {
		for _, p := range allParts() {
			_ = checkRoundTrip(t, p, []byte(src))
		}
	})
}

func TestRemovingKeepsWhatCameLater(t *testing.T) {
	const other = `{"type":"command","command":"date"}`
	for src, want := range map[string]string{
		`{"hooks":{"SessionStart":[` + resumeGroup + `]},"model":"x"}`:              `{"model":"x"}`,
		`{"hooks":{"SessionStart":[` + resumeGroup + `], "Stop":[]}}`:               `{"hooks":{"Stop":[]}}`,
		`{"hooks":{"SessionStart":[{"hooks":[` + resumeHook + `,` + other + `]}]}}`: `{"hooks":{"SessionStart":[{"hooks":[` + other + `]}]}}`,
	} {
		if got, err := inJSON(nil, removeHook)([]byte(src)); err != nil || string(got) != want {
			t.Errorf("%s became %s, %v; want %s", src, got, err, want)
		}
	}
}

func TestAnUpgradeKeepsTheWayBack(t *testing.T) {
	hook, original := claudeParts(nil)[0], []byte(`{"hooks": {}}`)
	earlier := []byte(`{"hooks": {"SessionStart": [{"hooks": [` + ourHooks[2] + `]}]}}`)
	upgraded, err := hook.addition(earlier, newUndo(original, earlier))
	if err != nil || upgraded.Result != Updated || !bytes.Contains(upgraded.wanted, []byte("command -v")) {
		t.Fatalf("result %d: %s, %v", upgraded.Result, upgraded.wanted, err)
	}
	if removed, err := hook.removal(upgraded.wanted, *upgraded.undo); err != nil || !same(removed.wanted, original) {
		t.Errorf("it came back as %q, %v", removed.wanted, err)
	}
}

func TestRefusals(t *testing.T) {
	const start, end = "<!-- GSD_STATE_START -->\n", "<!-- GSD_STATE_END -->\n"
	for _, test := range []struct {
		add       func([]byte) ([]byte, error)
		src, want string
	}{
		{inJSON(nil, addHook), "{\n  \"a\": 1,\n}\n", "3: not JSON"},
		{inJSON(nil, addHook), "\n// comment\n{}", "2: not JSON"},
		{inJSON(nil, addHook), "{", "1: not JSON"},
		{inJSON(nil, addHook), "[]", "1: the file is not an object"},
		{inJSON(nil, addHook), "{\n\"hooks\": null}", `2: "hooks" is not an object`},
		{inJSON(nil, addHook), `{"hooks": {"SessionStart": {}}}`, `1: "SessionStart" is not a list`},
		{inJSON(nil, addServer), `{"mcpServers": []}`, `1: "mcpServers" is not an object`},
		{addInstructions, "a\n" + start, "2: <!-- GSD_STATE_START --> is not part of a single pair"},
		{addInstructions, end + start, "1: <!-- GSD_STATE_END -->"},
		{addInstructions, start + end + start + end, "3: <!-- GSD_STATE_START -->"},
		{addInstructions, "\xff\xfea\x00", "1: the file is not UTF-8"},
	} {
		if _, err := test.add([]byte(test.src)); err == nil || !strings.HasPrefix(err.Error(), ":"+test.want) {
			t.Errorf("%q: got %v, want %s", test.src, err, test.want)
		}
	}
}
