package markdownlist

import (
	"io/fs"

	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

// kiro describes the editor Kiro, and the tool cc-sdd, which writes the same files for other agents. Only cc-sdd
// has commands, since Kiro is driven by buttons.
var kiro = &lists.Tool{
	Home: ".kiro/specs", Folders: []string{".kiro/specs"}, File: "**/tasks.md",
	Specs: []string{"requirements.md", "bugfix.md"}, Notes: []string{"requirements.md", "bugfix.md", "design.md"},
	Commands: kiroCommands, Hold: unapproved, Reads: kiroSpellings.files(),
}

var kiroSpellings = spellings{
	{".claude/skills/kiro-impl/SKILL.md", "/kiro-"},
	{".cursor/commands/kiro/spec-impl.md", "/kiro/spec-"},
	{".*/commands/kiro/spec-impl.*", "/kiro:spec-"},
	{".agents/skills/kiro-impl/SKILL.md", "$kiro-"},
	{".windsurf/skills/kiro-impl/SKILL.md", "@kiro-"},
	{".*/skills/kiro-impl/SKILL.md", "/kiro-"},
	{".codex/prompts/kiro-spec-impl.md", "/prompts:kiro-spec-"},
	{".*/*/kiro-spec-impl.*", "/kiro-spec-"},
}

func kiroCommands(root fs.FS) (lists.Commands, error) {
	prefix, err := kiroSpellings.prefixIn(root)
	if prefix == "" {
		return lists.Commands{}, err
	}
	return lists.Commands{Work: prefix + "impl {name} {id}"}, err
}

// unapproved returns why agents must not start on a list whose tasks are not approved in the tool cc-sdd's
// spec.json, or "".
func unapproved(root fs.FS, dir string) (string, error) {
	spec, found, valid, err := lists.ReadJSON[struct {
		Approvals *struct{ Tasks struct{ Approved bool } }
	}](root, dir+"/spec.json")
	switch {
	case found && !valid:
		return "its spec.json cannot be read, so its tasks may not be approved", err
	case spec.Approvals != nil && !spec.Approvals.Tasks.Approved:
		return "its tasks are not approved in spec.json", err
	}
	return "", err
}
