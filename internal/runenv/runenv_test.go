package runenv

import (
	"os"
	"strings"
	"testing"
)

func TestOnlyOurMissingVariablesAreRestored(t *testing.T) {
	t.Setenv("GSD_STATE_AGENT", "newer")
	t.Setenv("GSD_TASK", "")
	if err := os.Unsetenv("GSD_TASK"); err != nil {
		t.Fatal(err)
	}
	copies := ForGemini([]string{"GSD_TASK=a=b", "GSD_STATE_AGENT=older", "GSD_TOKEN=secret"})
	for _, variable := range copies {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	Restore()
	if task, agent := os.Getenv("GSD_TASK"), os.Getenv("GSD_STATE_AGENT"); task != "a=b" || agent != "newer" || len(copies) != 2 {
		t.Errorf("the copies %q give the task %q and the agent %q", copies, task, agent)
	}
}
