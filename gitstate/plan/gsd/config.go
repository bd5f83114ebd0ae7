package gsd

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

const configFile = "config.json"

// config is what we need of GSD's config.json.
type config struct {
	// verifier is set if there is such a file, and it does not turn that step off.
	verifier bool
	codex    bool
	// damaged is set if the project's own file cannot be read as JSON.
	damaged bool
}

// readConfig reads the project's config.json. A workstream's own settings override
// those of its planning directory.
func readConfig(source plan.Source, entries []fs.DirEntry, cache *plan.Cache) (config, error) {
	verifier, runtime, err := readConfigIn(source.Planning, ".", entries, cache)
	if err != nil {
		return config{}, err
	}
	damaged := verifier == unknown
	if source.Root != nil && workstream(source) != "" {
		dir := path.Dir(path.Dir(source.Dir))
		entries, _ := fs.ReadDir(source.Root, dir) // a commit may lack the directory
		sharedVerifier, sharedRuntime, err := readConfigIn(source.Root, dir, entries, cache)
		if err != nil {
			return config{}, err
		}
		if verifier == "" || verifier == unset && sharedVerifier != "" {
			verifier = sharedVerifier
		}
		runtime = cmp.Or(runtime, sharedRuntime)
	}
	return config{verifier: verifier != "" && verifier != "false", codex: runtime == "codex", damaged: damaged}, nil
}

// The verifier setting is unset if config.json does not have it, and unknown if that file
// is not JSON.
const (
	unset   = "unset"
	unknown = "unknown"
)

// readConfigIn returns "" for both settings if the directory has no config.json.
// Like GSD, it takes one that it cannot read for one with the defaults.
func readConfigIn(fsys fs.FS, dir string, entries []fs.DirEntry, cache *plan.Cache) (verifier, runtime string, err error) {
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == configFile })
	if i < 0 {
		return "", "", nil
	}
	file := plan.FileAt(path.Join(dir, configFile), entries[i])
	both, err := cache.Memo(file.Key(configFile), func() (string, error) {
		text, err := readText(fsys, file)
		if err != nil {
			return "", err
		}
		var settings struct {
			Runtime  string
			Workflow struct{ Verifier *bool }
		}
		_ = json.Unmarshal(text, &settings)
		verifier := unset
		if !json.Valid(text) {
			verifier = unknown
		}
		if on := settings.Workflow.Verifier; on != nil {
			verifier = strconv.FormatBool(*on)
		}
		return verifier + " " + firstWord(settings.Runtime), nil
	})
	verifier, runtime, _ = strings.Cut(both, " ")
	return verifier, runtime, err
}
