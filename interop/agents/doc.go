// Package agents tests gsd-state with the real Claude Code, Codex, Gemini CLI and
// opencode, against a scripted model. Run it with "make agents".
package agents
