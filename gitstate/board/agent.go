package board

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
)

// The environment variables that stand in for the flags --agent and --remote.
const (
	AgentVariable  = "GSD_STATE_AGENT"
	RemoteVariable = "GSD_STATE_REMOTE"
)

const maxAgentID = 100

// CheckAgent returns an error unless an agent id is safe to use in a claim tag and as a file
// name.
func CheckAgent(id string) error {
	if id == "" {
		return refusal(InvalidInput, "no agent is named", "pass --agent ID, or set "+AgentVariable)
	}
	const punctuation = "._-@+"
	stray := strings.ContainsFunc(id, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
	if stray || len(id) > maxAgentID || strings.ContainsAny(id[:1], punctuation) || !filepath.IsLocal(id) {
		return refusal(InvalidInput, fmt.Sprintf("%.120q is not an agent id", id),
			fmt.Sprintf("use up to %d letters, digits and %s, starting with a letter or digit, such as agent-1", maxAgentID, punctuation))
	}
	return nil
}
