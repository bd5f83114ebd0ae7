// Package runenv names gsd-state's environment variables, and keeps them from being lost when an agent program
// filters the environment of the commands that it runs.
package runenv

import (
	"os"
	"slices"
	"strings"
)

// Workspace is the variable that "gsd-state run" sets to the top of the clone in which an agent works.
const Workspace = "GSD_STATE_RUN"

// Task is the variable that "gsd-state run" sets to the id of an agent's step.
const Task = "GSD_TASK"

// Names are the environment variables that tell gsd-state and its MCP server which agent, task and project they
// work for. None holds a secret.
var Names = []string{Task, "GSD_STATE_AGENT", Workspace, "GSD_STATE_REMOTE", "GSD_PROJECT", "GSD_WORKSTREAM"}

// geminiPrefix marks the environment variables that Gemini CLI always passes on to the commands that it runs.
const geminiPrefix = "GEMINI_CLI_"

// ForGemini returns copies of gsd-state's variables in env, renamed as in GEMINI_CLI_GSD_TASK so that Gemini CLI
// passes them on.
func ForGemini(env []string) (copies []string) {
	for _, variable := range env {
		if name, _, _ := strings.Cut(variable, "="); slices.Contains(Names, name) {
			copies = append(copies, geminiPrefix+variable)
		}
	}
	return copies
}

// Restore sets each of gsd-state's variables that Gemini CLI removed, from its GEMINI_CLI_ copy.
func Restore() {
	for _, name := range Names {
		_, isSet := os.LookupEnv(name)
		if value := os.Getenv(geminiPrefix + name); value != "" && !isSet {
			_ = os.Setenv(name, value) // it cannot fail for a value from the environment
		}
	}
}
