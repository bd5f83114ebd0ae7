//go:build interop

package packages

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
)

// doTheMainJob has a plain git commit bring STATE.md up to date, with the
// programs in bin.
func doTheMainJob(t *testing.T, bin string) {
	t.Helper()
	user := userWith(t, bin)
	wantText(t, sh(user, "gsd-state version; gsd-state-mcp --version"), "gsd-state "+version+"\n", "gsd-state-mcp "+version)
	adopt(user)
	user.Write(".planning/phases/01-start/01-01-SUMMARY.md", "Done.\n")
	sh(user, "git add -A; git commit -qm Finish")
	wantText(t, user.Git("show", "HEAD:.planning/STATE.md"), "50% (1/2 plans)", "| SUCCESS | 01-01: First |", "Execute plan 01-02")
	if dirt := user.Git("status", "--porcelain"); dirt != "" {
		t.Errorf("the tree is not clean:\n%s", dirt)
	}
	wantText(t, sh(user, "gsd-state validate --strict; gsd-state report --html -"), "1 plan completed", "prefers-color-scheme")
}

func wantFiles(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty", name)
		}
	}
}

func wantManPages(t *testing.T, dir string) {
	t.Helper()
	wantFiles(t, dir, "gsd-state.1", "gsd-state-work-claim.1")
	page := newUser(t).Run("env", "MANWIDTH=200", "man", "--local-file", filepath.Join(dir, "gsd-state-run.1"))
	wantText(t, page, "gsd-state "+version, "run [FLAGS] [--agent NAME", "the plan's own <automated> commands", "gsd-state run --dry-run")
}

func remove(t *testing.T, dir string) {
	t.Helper()
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
}

func TestInstallFromAClone(t *testing.T) {
	builder, prefix := newUser(t), t.TempDir()
	builder.Git("clone", "-q", "file://"+release(t).Dir, "source")
	builder.Run("make", "-C", "source", "install", "PREFIX="+prefix)
	builder.Run("env", "GOBIN="+filepath.Join(prefix, "gobin"), "make", "-C", "source", "install")
	remove(t, builder.Dir)
	wantFiles(t, prefix, "share/bash-completion/completions/gsd-state", "share/zsh/site-functions/_gsd-state", "share/fish/vendor_completions.d/gsd-state.fish")
	wantManPages(t, filepath.Join(prefix, "share/man/man1"))
	doTheMainJob(t, filepath.Join(prefix, "bin"))
	doTheMainJob(t, filepath.Join(prefix, "gobin"))
}

func TestInstallFromPackages(t *testing.T) {
	source := release(t)
	// The other platforms would take minutes.
	config := regexp.MustCompile(`goos: \[.*`).ReplaceAllString(source.Read(".goreleaser.yaml"), "goos: [linux]")
	source.Write(".goreleaser.yaml", regexp.MustCompile(`goarch: \[.*`).ReplaceAllString(config, "goarch: ["+runtime.GOARCH+"]"))
	source.Git("update-index", "--assume-unchanged", ".goreleaser.yaml")
	source.Run("make", "dist")

	dist, unpacked := source.At(filepath.Join(source.Dir, "dist")), t.TempDir()
	archive, deb := "gsd-state_"+version+"_linux_"+runtime.GOARCH, "gsd-state_"+version+"_"+runtime.GOARCH+".deb"
	wantText(t, dist.Run("sha256sum", "--check", "checksums.txt"), archive+".tar.gz: OK", deb+": OK")
	wantText(t, dist.Run("dpkg-deb", "--field", deb), "Version: "+version, "Depends: git")
	dist.Run("tar", "-xzf", archive+".tar.gz", "-C", unpacked)
	dist.Run("dpkg-deb", "--extract", deb, unpacked)
	wantText(t, dist.Run("go", "version", "-m", filepath.Join(unpacked, archive, "gsd-state")), "CGO_ENABLED=0")
	remove(t, source.Dir)

	t.Run("archive", func(t *testing.T) {
		wantFiles(t, filepath.Join(unpacked, archive), "LICENSE", "THIRD-PARTY-LICENSES", "docs/night.md", "completions/gsd-state.zsh")
		wantManPages(t, filepath.Join(unpacked, archive, "man"))
		doTheMainJob(t, filepath.Join(unpacked, archive))
	})
	t.Run("deb", func(t *testing.T) {
		wantFiles(t, filepath.Join(unpacked, "usr/share"), "doc/gsd-state/copyright", "doc/gsd-state/night.md",
			"bash-completion/completions/gsd-state", "zsh/vendor-completions/_gsd-state", "fish/vendor_completions.d/gsd-state.fish")
		wantManPages(t, filepath.Join(unpacked, "usr/share/man/man1"))
		doTheMainJob(t, filepath.Join(unpacked, "usr/bin"))
	})
}
