package project

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

func TestTheCapGrowsWithTheWindow(t *testing.T) {
	for text, want := range map[string]history.Window{
		"":                   {Keep: 15, Cap: 50},
		"# a comment\n":      {Keep: 15, Cap: 50},
		"window:\n":          {Keep: 15, Cap: 50},
		"window: 80\n":       {Keep: 80, Cap: 80},
		"Window: 2\ncap: 3 ": {Keep: 2, Cap: 3},
	} {
		got, err := parseSettings([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got.Window != want {
			t.Errorf("%q gives %v, want %v", text, got.Window, want)
		}
	}
}

func TestCommandsSetsTheSpelling(t *testing.T) {
	for text, want := range map[string]plan.Spelling{"commands: Colon": plan.Colon, "commands: hyphen": plan.Hyphen} {
		got, err := parseSettings([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got.Spelling != want {
			t.Errorf("%q gives %q, want %q", text, got.Spelling, want)
		}
	}
}

func TestAnInvalidSettingSaysWhatToGive(t *testing.T) {
	for text, want := range map[string]string{
		"cap: 3":              ":1: cap is less than window",
		"- window":            ":1: settings are `name: value` lines",
		"window: [":           "not valid YAML",
		"\nwindow: 0":         `:2: cannot use "window"; give a number from 1 to 10000`,
		"bar: {filled: '##'}": `"bar.filled"; give one character`,
		"roadmap: maybe":      "give true or false",
		"commands: dash":      "give colon or hyphen",
		"planning: ../up":     "give a directory inside the repository",
		"tags: ['[']":         "give a list of patterns",
		"tasks: ../TODO.md":   "give paths inside the repository",
		"colour: red":         "give only window, cap,",
	} {
		_, err := parseSettings([]byte(text))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, SettingsFile+":") || !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %q", text, got, want)
		}
	}
}
