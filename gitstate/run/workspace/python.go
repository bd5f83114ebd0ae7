package workspace

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

//go:embed python_sitecustomize.py
var siteCustomize string

// redirectPython makes a package that was installed with "pip install -e" import from the
// workspace. Any Python environment on the machine may have such a package, so instead of
// searching them, each Python gets a sitecustomize.py that rewrites its paths as it starts.
func (w *Workspace) redirectPython(env envChanges) {
	for name, text := range map[string]string{
		"python/sitecustomize.py": siteCustomize,
		"python/places":           w.Checkout.Top + "\x00" + w.Git.Top,
	} {
		// Write only if the content differs, since a Python that is starting may be reading the file.
		if old, _ := os.ReadFile(w.privateFile(name)); string(old) != text {
			_ = w.writePrivateFile(name, text) // if the git directory cannot be written, git reports that
		}
	}
	env["PYTHONPATH"] = strings.TrimSuffix(w.privateFile("python")+listSeparator+env.get("PYTHONPATH"), listSeparator)

	// "uv run" would otherwise install the workspace's project into the user's own environment.
	if w.isOutside(env.get("UV_PROJECT_ENVIRONMENT")) {
		env["UV_PROJECT_ENVIRONMENT"] = ".venv"
	}
}

// protectVenv returns the folder to put on PATH for a folder of tools in the checkout. That is
// the folder itself, unless it is the bin of a virtualenv, where "pip install" would change the
// user's packages. The workspace then gets an overlay: a virtualenv in its git directory that
// has copies of the scripts, imports the user's packages, and takes all new installs.
func (w *Workspace) protectVenv(tools string) string {
	venv := filepath.Dir(filepath.Clean(tools))
	sites, _ := fs.Glob(os.DirFS(venv), "lib/*/site-packages") // only a bad pattern is an error
	if !isVenv(venv) || filepath.Base(tools) != "bin" || len(sites) == 0 {
		return tools
	}
	overlay := w.privateFile("venv-" + pathDigest(venv))
	if pthFile := filepath.Join(overlay, sites[0], "gsd-state.pth"); !ospath.Exists(pthFile) {
		// Python runs this line of a .pth file at its start, to find the user's packages. sys.users_prefix tells
		// our sitecustomize.py not to redirect those packages' paths to the workspace.
		line := fmt.Sprintf("import site, sys; site.addsitedir(%+q); sys.users_prefix = %+q\n", filepath.Join(venv, sites[0]), venv)
		// Ignore errors: the tools are then not found, which is better than an install in the user's virtualenv.
		if w.copyVenvScripts(venv, overlay) == nil {
			_ = writeText(pthFile, line, 0o600)
		}
	}
	return filepath.Join(overlay, "bin")
}

// copyVenvScripts makes a virtualenv without packages from another one's settings and scripts.
func (w *Workspace) copyVenvScripts(from, to string) error {
	if err := errors.Join(deleteTree(to), os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	c := &copier{
		w: w, ig: &Ignored{}, source: from, draft: to, target: to,
		moves: []pathMove{{from, to}, {git.RealPath(from), to}}, jobs: semaphore.NewWeighted(extraCopyJobs),
	}
	for _, sub := range []string{"/pyvenv.cfg", "/bin"} {
		info, err := os.Stat(from + sub)
		if err != nil {
			return err
		}
		if err := c.copyAny(sub, info); err != nil {
			return err
		}
	}
	return nil
}
