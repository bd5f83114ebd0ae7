package compat

import (
	"strings"
	"testing"
)

const statePath = ".planning/STATE.md"

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

// TestUpgradeNeedsNoInstall goes on working with only the programs replaced.
func TestUpgradeNeedsNoInstall(t *testing.T) { eachRelease(t, "phases", goOnWorking) }

func goOnWorking(t *testing.T, r recording) {
	c := r.open(t)
	c.Run("gsd-state", "doctor")
	before := c.Run("gsd-state", "history", "--all")

	c.Git("switch", "-c", "topic/sessions")
	c.Write(".planning/phases/02-part/02-02-SUMMARY.md", "# Summary\n")
	c.Git("add", ".planning")
	out, err := c.Try("git", "commit", "-m", "Finish")
	check(t, err)
	contains(t, out, "their own hook ran", "the commit is now")
	c.Git("switch", "main")
	c.Git("commit", "--allow-empty", "-m", "Try", "-m", "GSD-Outcome: FAILURE\nGSD-Task: A-3")
	c.Git("merge", "topic/sessions")

	contains(t, c.Git("show", "HEAD:"+statePath), "[========..] 80% (4/5 plans)", "/gsd-execute-phase 2", "- Keep it small.")
	after := c.Run("gsd-state", "history", "--all")
	contains(t, after, "02-02: Sessions", "A-3")
	contains(t, after, strings.Split(before, "\n")...)
	c.Run("gsd-state", "validate", "--strict")

	c.Write(statePath, c.Read(statePath)+"<!-- HISTORY_END -->\n")
	if _, err := c.Try("git", "commit", "-am", "Damage"); err == nil {
		t.Error("the release's pre-commit hook let a damaged file in")
	}
}

func TestUninstallKnowsTheReleasesHooks(t *testing.T) { eachRelease(t, "phases", uninstall) }

func uninstall(t *testing.T, r recording) {
	c := r.open(t)
	theirs := c.Read(".git/hooks.chained/pre-commit")
	c.Run("gsd-state", "uninstall")
	if got := c.Read(".git/hooks/pre-commit"); got != theirs {
		t.Errorf("the user's hook came back as %q", got)
	}
	for _, file := range []string{".git/hooks/post-commit", ".git/info/attributes"} {
		if left := c.Read(file); left != "" {
			t.Errorf("%s still has %q", file, left)
		}
	}
}

func TestSetupKnowsWhatTheReleaseAdded(t *testing.T) { eachRelease(t, "phases", removeSetup) }

func removeSetup(t *testing.T, r recording) {
	for _, upgrade := range []bool{false, true} {
		c := r.open(t)
		if upgrade {
			c.Run("gsd-state", "setup", "claude")
			if hooks := strings.Count(c.Read(".claude/settings.json"), `"matcher"`); hooks != 1 {
				t.Errorf("after an upgrade there are %d start hooks", hooks)
			}
		}
		c.Run("gsd-state", "setup", "agents", "--remove")
		c.Run("gsd-state", "setup", "claude", "--remove")
		for _, file := range []string{"AGENTS.md", ".claude/settings.json", ".mcp.json"} {
			if left := c.Read(file); strings.Contains(left, "gsd-state") {
				t.Errorf("%s still has %q", file, left)
			}
		}
	}
}
