package markdownlist

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

const (
	featureVariable = "SPECIFY_FEATURE_DIRECTORY"
	featureFile     = ".specify/feature.json"
)

var specKit = &lists.Tool{
	Home: ".specify", Folders: []string{"specs", ".specify/specs"}, File: "**/tasks.md",
	Specs: []string{"spec.md"}, Notes: []string{"plan.md", "spec.md", "data-model.md", "research.md", "quickstart.md"},
	Commands: specKitCommands, Pointer: specKitFeature, Reads: specKitSpellings.files(),
	// Spec Kit's command takes free text, not a folder. So this text asks the agent to set the environment
	// variable that points Spec Kit's scripts at the feature's folder.
	Redirect: " with " + featureVariable + "={dir}",
}

var specKitSpellings = spellings{
	{".claude/skills/speckit-implement/SKILL.md", "/speckit-"},
	{".*/*/speckit.implement.*", "/speckit."},
	{".agents/skills/speckit-implement/SKILL.md", "$speckit-"},
	{".*/skills/speckit-implement/SKILL.md", "/speckit-"},
	{".*/*/speckit-implement.md", "/speckit-"},
}

func specKitCommands(root fs.FS) (lists.Commands, error) {
	settings, _, _, err := lists.ReadJSON[struct {
		Integration string `json:"integration"`
		Default     string `json:"default_integration"`
		Settings    map[string]struct {
			Separator string `json:"invoke_separator"`
		} `json:"integration_settings"`
	}](root, ".specify/integration.json")
	if err != nil {
		return lists.Commands{}, err
	}
	agent := cmp.Or(settings.Default, settings.Integration)
	var prefix string
	switch separator := settings.Settings[agent].Separator; {
	case separator == ".":
		prefix = "/speckit."
	case slices.Contains([]string{"codex", "zcode", "command-code"}, agent):
		prefix = "$speckit-"
	case agent == "kimi":
		prefix = "/skill:speckit-"
	case separator == "-":
		prefix = "/speckit-"
	default:
		prefix, err = specKitSpellings.prefixIn(root)
	}
	return commands(cmp.Or(prefix, "/speckit."), "tasks", "implement", ""), err
}

// specKitFeature finds the current feature's folder as Spec Kit's scripts do: from the environment,
// or else from feature.json. Scripts before version 0.10 then use the number that the branch's name
// starts with.
func specKitFeature(checkout *plan.Checkout, dirs []string) (dir, by string) {
	// A file that cannot be read names no feature.
	pointer, _, _, _ := lists.ReadJSON[struct {
		Dir string `json:"feature_directory"`
	}](checkout.Files, featureFile)
	dir, by = checkout.Getenv(featureVariable), featureVariable
	if dir == "" {
		dir, by = pointer.Dir, featureFile
	}
	if filepath.IsAbs(dir) {
		if below, err := filepath.Rel(checkout.Top, dir); err == nil {
			dir = below
		}
	}
	if dir != "" {
		return path.Clean(filepath.ToSlash(dir)), by
	}
	number, rest := plan.CutDigits(path.Base(checkout.Branch))
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !strings.HasPrefix(path.Base(dir), number+"-") })
	if len(number) < len("001") || !strings.HasPrefix(rest, "-") || len(dirs) > 1 {
		return "", ""
	}
	dirs = append(dirs, "specs/"+path.Base(checkout.Branch)) // the feature may have no list yet
	return dirs[0], "the branch"
}
