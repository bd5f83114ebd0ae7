// Package runenv gets gsd-state's environment variables through agent programs that filter the
// environment of the commands that they run.
package runenv

import (
	"os"
	"slices"
	"strings"
)

// Workspace is set under a run, to the top of the clone in which a program works.
const Workspace = "GSD_STATE_RUN"

// Task is set under a run, to the id of the step that a program works on.
const Task = "GSD_TASK"

// Names are the variables that tell our commands and our MCP server for whom and
// on what they work. None holds a secret.
var Names = []string{Task, "GSD_STATE_AGENT", Workspace, "GSD_STATE_REMOTE", "GSD_PROJECT", "GSD_WORKSTREAM"}

// geminiPrefix starts the names that Gemini CLI always passes on.
const geminiPrefix = "GEMINI_CLI_"

// ForGemini returns copies of our variables in env, under names that Gemini CLI keeps.
func ForGemini(env []string) (copies []string) {
	for _, variable := range env {
		if name, _, _ := strings.Cut(variable, "="); slices.Contains(Names, name) {
			copies = append(copies, geminiPrefix+variable)
		}
	}
	return copies
}

// Restore sets each missing variable from its copy.
func Restore() {
	for _, name := range Names {
		_, isSet := os.LookupEnv(name)
		if value := os.Getenv(geminiPrefix + name); value != "" && !isSet {
			_ = os.Setenv(name, value) // it came from the environment, so it fits there
		}
	}
}
