package runlog

import "strings"

// itSaid comes before an agent's own words, which are the rest of a message.
const itSaid = "; it said: "

// Quote adds an agent's own words to a reason. Such a message is private.
func Quote(reason, words string) string {
	if words == "" {
		return reason
	}
	return reason + itSaid + words
}

// Unquoted returns a message without the agent's own words.
func Unquoted(message string) string {
	reason, _, _ := strings.Cut(message, itSaid)
	return reason
}
