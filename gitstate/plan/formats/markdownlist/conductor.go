package markdownlist

import (
	"io/fs"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

// conductor describes the tool Conductor. It is installed per user, so no file in the repository shows its
// commands' prefix, and "/conductor:" is assumed.
var conductor = &lists.Tool{
	Home: "conductor/tracks.md", Folders: []string{"conductor/tracks"}, File: "plan.md", Archive: plan.Globs{"conductor/archive/*/**/plan.md"},
	Specs: []string{"spec.md"}, Notes: []string{"spec.md", "../../workflow.md"},
	Commands: func(fs.FS) (lists.Commands, error) {
		return commands("/conductor:", "newTrack", "implement {name}", ""), nil
	},
	Hold: cancelled, Reads: plan.Globs{"conductor/workflow.md", "conductor/tracks/*/metadata.json"},
}

func cancelled(root fs.FS, dir string) (string, error) {
	track, _, _, err := lists.ReadJSON[struct{ Status string }](root, dir+"/metadata.json")
	if track.Status == "cancelled" {
		return "its metadata.json says that it is cancelled", err
	}
	return "", err
}
