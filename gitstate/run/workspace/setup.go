package workspace

import (
	"encoding/json"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Setup is the install and build commands, such as "npm ci", for a new workspace. The zero Setup has none.
type Setup struct {
	// Steps run in order.
	Steps []SetupStep
	// installs and builds are the ignored paths that the install steps and the build steps make.
	installs, builds []string
}

// A SetupStep is a line for sh, and the folder in which it runs: a slash-separated
// path from the top, or ".".
type SetupStep struct{ Command, Dir string }

// An installer is a command that installs exactly what a lock file names, and does not change the lock file.
type installer struct{ lock, program, command string }

// An ecosystem is a language's package managers, the likeliest first. They share a manifest, like package.json.
type ecosystem struct {
	manifest string
	// folder is where the packages go, beside the lock file.
	folder string
	// keepsCopy is set if the user's installed packages are copied first, to speed up the install. That is safe
	// only where a program cannot load a package which the lock file does not name.
	keepsCopy  bool
	installers []installer
}

var nodeEcosystem = ecosystem{manifest: "package.json", folder: "node_modules", installers: []installer{
	{"pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"},
	{"yarn.lock", "yarn", "yarn install --frozen-lockfile"},
	{"bun.lock", "bun", "bun install --frozen-lockfile"},
	{"bun.lockb", "bun", "bun install --frozen-lockfile"},
	{"npm-shrinkwrap.json", "npm", "npm ci"},
	{"package-lock.json", "npm", "npm ci"},
}}

var ecosystems = []ecosystem{
	nodeEcosystem,
	// Install all optional dependencies ("extras"), since the test tools are often among them.
	{manifest: "pyproject.toml", folder: ".venv", installers: []installer{
		{"uv.lock", "uv", "uv sync --locked --all-packages --all-extras"},
		// Without these variables, poetry installs into the user's active environment.
		{"poetry.lock", "poetry", "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --all-extras"},
	}},
	{manifest: "Gemfile", folder: "vendor/bundle", keepsCopy: true, installers: []installer{
		{"Gemfile.lock", "bundle", "BUNDLE_FROZEN=true bundle install"},
	}},
	{manifest: "composer.json", folder: "vendor", installers: []installer{
		{"composer.lock", "composer", "composer install --no-interaction"},
	}},
}

// FindSetup returns the installs that the workspace's lock files call for, looking from the folder here upward. It
// adds "npm run build" or the like for build output that the workspace gets no copy of.
func (w *Workspace) FindSetup(ig *Ignored, here string) Setup {
	var s Setup
	for _, eco := range ecosystems {
		w.addInstall(&s, ig, eco, here)
	}
	w.addBuilds(&s, ig)
	return s
}

func (w *Workspace) addInstall(s *Setup, ig *Ignored, eco ecosystem, here string) {
	dir, tool, ok := w.findLock(eco, here)
	if !ok || !isOnPath(tool.program) {
		return
	}
	folders := []string{path.Join(dir, eco.folder)}
	if eco.manifest == nodeEcosystem.manifest {
		folders = append(folders, w.memberModules(ig, dir)...)
	}
	// An install through a link would change, or empty, a folder outside the workspace.
	if slices.ContainsFunc(folders, w.hasLinkOn) || eco.keepsCopy && hasLinkOn(w.Checkout.Top, folders[0]) {
		return
	}
	if tool.program == "yarn" && strings.Contains(readText(w.Path(path.Join(dir, tool.lock))), "\n__metadata:") {
		tool.command = "yarn install --immutable" // yarn 2 and later
	}
	s.Steps = append(s.Steps, SetupStep{tool.command, dir})
	if !eco.keepsCopy {
		s.installs = append(s.installs, folders...)
	}
}

// findLock returns the nearest folder with a lock file, from here upward.
func (w *Workspace) findLock(eco ecosystem, here string) (dir string, tool installer, ok bool) {
	for _, dir := range upward(here) {
		has := func(file string) bool { return isRegularFile(w.Path(path.Join(dir, file))) }
		tools := seq.Filter(eco.installers, func(tool installer) bool { return has(tool.lock) })
		if !has(eco.manifest) || len(tools) == 0 {
			continue
		}
		// With several lock files, as after a change of package manager, package.json's packageManager decides.
		named, _, _ := strings.Cut(w.readPackage(dir).PackageManager, "@")
		chosen := slices.IndexFunc(tools, func(tool installer) bool { return tool.program == named })
		return dir, tools[max(chosen, 0)], true
	}
	return "", installer{}, false
}

// memberModules returns the node_modules folders of the packages in a monorepo, which the install at root fills.
func (w *Workspace) memberModules(ig *Ignored, root string) []string {
	if w.readPackage(root).Workspaces == nil && !ospath.Exists(w.Path(path.Join(root, "pnpm-workspace.yaml"))) {
		return nil
	}
	var folders []string
	for _, name := range ig.wanted {
		if path.Base(name) != nodeEcosystem.folder || path.Dir(name) == root {
			continue
		}
		if dir, _, _ := w.findLock(nodeEcosystem, path.Dir(name)); dir == root {
			folders = append(folders, name)
		}
	}
	return folders
}

// addBuilds adds a build command for each ignored folder such as dist that was not copied. It takes the outermost
// build script at or below the lock file, since in a monorepo that one knows the packages' order.
func (w *Workspace) addBuilds(s *Setup, ig *Ignored) {
	for _, output := range ig.scriptOutput {
		root, tool, locked := w.findLock(nodeEcosystem, path.Dir(output))
		if !locked {
			root, tool = ".", installer{program: "npm"}
		}
		dirs := upward(path.Dir(output))
		dirs = dirs[:slices.Index(dirs, root)+1]
		slices.Reverse(dirs)
		i := slices.IndexFunc(dirs, func(dir string) bool { return w.readPackage(dir).Scripts.Build != "" })
		if i < 0 || !isOnPath(tool.program) || w.hasLinkOn(output) || w.hasLinkOn(path.Join(dirs[i], nodeEcosystem.folder)) {
			continue
		}
		s.builds = append(s.builds, output)
		if step := (SetupStep{tool.program + " run build", dirs[i]}); !slices.Contains(s.Steps, step) {
			s.Steps = append(s.Steps, step)
		}
	}
}

type packageJSON struct {
	PackageManager string
	Workspaces     json.RawMessage
	Scripts        struct{ Build string }
}

// readPackage reads what it can of a package.json. The package manager reports a broken one.
func (w *Workspace) readPackage(dir string) (p packageJSON) {
	text := readText(w.Path(path.Join(dir, "package.json")))
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &p)
	return p
}

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
