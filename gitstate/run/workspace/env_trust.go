package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// askInCheckout runs a program in the checkout, and returns its output, or "" if it fails.
func (w *Workspace) askInCheckout(program string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = w.Checkout.Top
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return string(out)
}

// trustMise makes the tool manager mise load the workspace's settings, if the user trusts the checkout's.
func (w *Workspace) trustMise(env envChanges) {
	configs := []string{"mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml", "mise", ".mise", ".config/mise.toml", ".config/mise"}
	if !slices.ContainsFunc(configs, func(name string) bool { return ospath.Exists(w.Path(name)) }) {
		return
	}
	isTrusted := false
	for line := range strings.Lines(w.askInCheckout("mise", "trust", "--show")) {
		dir, trusted := strings.CutSuffix(strings.TrimSpace(line), ": trusted")
		if rest, ok := strings.CutPrefix(dir, "~"); ok {
			dir = os.Getenv("HOME") + rest
		}
		isTrusted = isTrusted || trusted && git.RealPath(dir) == w.Checkout.Top
	}
	if !isTrusted {
		return
	}
	// MISE_TRUSTED_CONFIG_PATHS overrides the user's setting trusted_config_paths, so it must include those paths.
	var users []string
	_ = json.Unmarshal([]byte(w.askInCheckout("mise", "settings", "get", "trusted_config_paths")), &users)
	env["MISE_TRUSTED_CONFIG_PATHS"] = strings.Join(append(users, w.Git.Top), listSeparator)
}

var (
	// direnvAllows matches "direnv status" for an allowed .envrc: "true" up to direnv 2.32, and "0" since.
	direnvAllows    = lazyregexp.New(`(?m)^Found RC allowed (true|0)\r?$`)
	direnvWhitelist = lazyregexp.New(`(?m)^[ \t]*\[whitelist\].*\n?([ \t]*([^ \t\[\n].*)?(\n|\z))*`)
)

// trustDirenv makes direnv load the workspace's .envrc, if that equals the file which direnv
// allows in the checkout. "direnv allow" would leave an entry in the user's home, so direnv
// gets a copy of the user's settings in which the whitelist names the workspace.
func (w *Workspace) trustDirenv(env envChanges) {
	own, original := readText(w.Path(".envrc")), readText(filepath.Join(w.Checkout.Top, ".envrc"))
	isSame := own == original || own == w.fromCheckout().inText(original)
	if !isRegularFile(w.Path(".envrc")) || !isSame || !direnvAllows().MatchString(w.askInCheckout("direnv", "status")) {
		return
	}
	home, _ := os.UserHomeDir() // without a home directory there are no direnv settings to copy
	users := cmp.Or(os.Getenv("DIRENV_CONFIG"), filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "direnv"))
	settings, _ := os.ReadFile(filepath.Join(users, "direnv.toml")) // most users have none
	text := fmt.Sprintf("%s\n[whitelist]\nexact = [%q]\n", direnvWhitelist().ReplaceAll(settings, nil), w.Path(".envrc"))
	if w.writePrivateFile("direnv/direnv.toml", text) != nil {
		return // direnv then reports that the .envrc is blocked
	}
	for _, name := range []string{"direnvrc", "lib"} {
		_ = os.Symlink(filepath.Join(users, name), w.privateFile("direnv/"+name)) // an earlier call may have made the link
	}
	env["DIRENV_CONFIG"] = w.privateFile("direnv")
}
