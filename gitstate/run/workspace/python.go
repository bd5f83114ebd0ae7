package workspace

import (
	_ "embed"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

//go:embed python_sitecustomize.py
var siteCustomize string

// redirectPython has an editable install import from the workspace. Any
// environment on the machine may hold one, and a check may name any. So we look for
// none, and have each Python mend its own paths as it starts.
func (w *Workspace) redirectPython(env envChanges) {
	for name, text := range map[string]string{
		"python/sitecustomize.py": siteCustomize,
		"python/places":           w.Checkout.Top + "\x00" + w.Git.Top,
	} {
		// A Python that is starting must not find the file half written.
		if old, _ := os.ReadFile(w.ownFile(name)); string(old) != text {
			_ = w.writeOwnFile(name, text) // git fails as well if its directory cannot be written
		}
	}
	env.prepend("PYTHONPATH", w.ownFile("python"))

	// "uv run" would install the workspace into the user's own environment.
	venv := env.get("UV_PROJECT_ENVIRONMENT")
	if _, inside := ospath.Below(w.Git.Top, venv); filepath.IsAbs(venv) && !inside {
		env["UV_PROJECT_ENVIRONMENT"] = ".venv"
	}
}
