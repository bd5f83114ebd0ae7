package gsd

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

const configFile = "config.json"

// config is what gsd-state needs of GSD's config.json.
type config struct {
	Exists bool
	// Damaged is set if the file is not valid JSON.
	Damaged bool
	// Verifier is workflow.verifier: "true", "false", or "" if the file does not set it.
	Verifier string
	Runtime  string
}

// readConfig reads the project's config.json. In a workstream, .planning/workstreams/NAME, that directory's
// settings override those in .planning.
func readConfig(source plan.Source, entries []fs.DirEntry, cache *plan.Cache) (config, error) {
	own, err := readConfigIn(source.Planning, ".", entries, cache)
	if err != nil {
		return config{}, err
	}
	if source.Root == nil || workstream(source) == "" {
		return own, nil
	}
	dir := path.Dir(path.Dir(source.Dir))
	entries, _ = fs.ReadDir(source.Root, dir) // a commit may lack the directory
	shared, err := readConfigIn(source.Root, dir, entries, cache)
	own.Exists = own.Exists || shared.Exists
	own.Verifier = cmp.Or(own.Verifier, shared.Verifier)
	own.Runtime = cmp.Or(own.Runtime, shared.Runtime)
	return own, err
}

// readConfigIn reads the config.json among a directory's entries. Like GSD, it uses the default
// for each setting that it cannot read.
func readConfigIn(fsys fs.FS, dir string, entries []fs.DirEntry, cache *plan.Cache) (config, error) {
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == configFile })
	if i < 0 {
		return config{}, nil
	}
	file := plan.FileAt(path.Join(dir, configFile), entries[i])
	return plan.Memo(cache, file.Key(configFile), func() (config, error) {
		text, _, err := file.Text(fsys)
		if !json.Valid(text) {
			return config{Exists: true, Damaged: true, Verifier: "true"}, err
		}
		var settings struct {
			Runtime  string
			Workflow struct{ Verifier *bool }
		}
		_ = json.Unmarshal(text, &settings) // a setting of the wrong type stays unset
		c := config{Exists: true, Runtime: firstWord(settings.Runtime)}
		if on := settings.Workflow.Verifier; on != nil {
			c.Verifier = strconv.FormatBool(*on)
		}
		return c, nil
	})
}
