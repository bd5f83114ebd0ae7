package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

const spyScript = `#!/bin/sh
[ "$1" = hook ] || exec "$BIN/gsd-state" "$@"
shift
echo "ours: $*" >&2
[ "$1" != post-rewrite ] || sed 's/^/our input: /' >&2
[ ! -e "$WORK/refuse" ]
`

// spy shows when and how the hooks call the program, which a real hook keeps to itself.
func spy(ts *testscript.TestScript, _ bool, _ []string) {
	dir := filepath.Join(ts.Getenv("WORK"), ".spy")
	ts.Check(os.MkdirAll(dir, 0o777))
	ts.Check(os.WriteFile(filepath.Join(dir, "gsd-state"), []byte(spyScript), 0o777))
	ts.Setenv("PATH", dir+string(os.PathListSeparator)+ts.Getenv("PATH"))
}

func snapshot(ts *testscript.TestScript, _ bool, args []string) {
	changedByCommits := []string{"objects", "refs", "logs", "index", "COMMIT_EDITMSG", "ORIG_HEAD", "AUTO_MERGE", "worktrees", "gsd-state"}
	var list strings.Builder
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		skip := filepath.Base(filepath.Dir(path)) == ".git" && slices.Contains(changedByCommits, entry.Name())
		if skip && entry.IsDir() {
			return fs.SkipDir
		} else if skip || entry.IsDir() {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.Readlink(path)
		if err != nil {
			content = ts.ReadFile(path)
		}
		fmt.Fprintf(&list, "%s %.8x %s\n", info.Mode(), sha256.Sum256([]byte(content)), path)
		return nil
	}))
	writeFile(ts, args[0], list.String())
}
