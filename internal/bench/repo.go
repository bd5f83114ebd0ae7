package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const plansPerPhase = 5

// A shape is the size of a repository to generate. Half of the plans will be complete.
type shape struct{ plans, archived, files, commits, tags int }

var usual = shape{plans: 40, archived: 200, files: 200, commits: 50}

type repo struct {
	*bench
	shape
	top string
}

func (r *repo) command(name string, args ...string) *exec.Cmd {
	switch name {
	case "gsd-state":
		name = filepath.Join(r.bin, name)
	case "gsd-tools", "husky", "lefthook":
		name = filepath.Join(r.modules, ".bin", name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = r.top, r.env
	return cmd
}

func (r *repo) run(name string, args ...string) string {
	out, err := r.command(name, args...).CombinedOutput()
	if err != nil {
		log.Panicf("%s %s: %v\n%s", name, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *repo) write(name, content string) {
	name = filepath.Join(r.top, name)
	check(os.MkdirAll(filepath.Dir(name), 0o777))
	check(os.WriteFile(name, []byte(content), 0o666))
}

// newRepo generates a packed repository with plans and a STATE.md, calls setup to install hooks, and tags the last
// commit "start".
func (b *bench) newRepo(s shape, setup func(*repo)) *repo {
	r := &repo{b, s, filepath.Join(b.dir, b.unique())}
	check(os.MkdirAll(r.top, 0o777))
	r.run("git", "init", "-q")
	importer := r.command("git", "fast-import", "--quiet")
	in := must(importer.StdinPipe())
	check(importer.Start())
	s.writeHistory(in)
	check(in.Close())
	check(importer.Wait())
	r.run("git", "reset", "-q", "--hard")
	r.writeProject()
	r.run("gsd-state", "sync")
	r.run("git", "add", ".")
	r.run("git", "commit", "-qm", "Adopt")
	r.run("git", "gc", "-q")
	setup(r)
	// Wait, because git rereads any file that was written in the same second as the index.
	time.Sleep(1100 * time.Millisecond)
	r.run("git", "add", ".")
	r.run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	r.run("git", "tag", "start")
	return r
}

func (s shape) writeHistory(to io.Writer) {
	out := bufio.NewWriter(to)
	file := func(n, version int) {
		content := fmt.Sprintf("// %d, version %d\n", n, version)
		fmt.Fprintf(out, "M 644 inline src/area%02d/part%02d/file%06d.go\ndata %d\n%s\n", n/2500, n/50%50, n, len(content), content)
	}
	for i := range s.commits {
		fmt.Fprintf(out, "commit refs/heads/main\nmark :%d\ncommitter A <a@example.com> %d +0000\ndata 5\nWork\n", i+1, 1_700_000_000+60*i)
		if i == 0 {
			for n := range s.files {
				file(n, 0)
			}
		}
		file(i*7919%s.files, i)
	}
	for i := range s.tags {
		name := fmt.Sprint("v", i)
		if i%10 == 0 {
			name = fmt.Sprint("phase-", i/10)
		}
		fmt.Fprintf(out, "reset refs/tags/%s\nfrom :%d\n", name, 1+i*s.commits/s.tags)
	}
	check(out.Flush())
}

// addPackedTags appends tags directly to packed-refs, since git would first make a file for each. Their names sort
// last, so the file stays sorted.
func (r *repo) addPackedTags(count int) {
	packed := must(os.ReadFile(filepath.Join(r.top, ".git", "packed-refs")))
	head := r.run("git", "rev-parse", "HEAD")
	for n := range count {
		packed = fmt.Appendf(packed, "%s refs/tags/v%06d\n", head, n)
	}
	r.write(".git/packed-refs", string(packed))
}

// prose is about a kilobyte of text.
func prose(topic string) string {
	return strings.Repeat("- A line about "+topic+", long enough to be like those that agents write.\n", 14)
}

func planPath(n int, kind string) string {
	phase := n/plansPerPhase + 1
	return fmt.Sprintf(".planning/phases/%02d-part/%02d-%02d-%s.md", phase, phase, n%plansPerPhase+1, kind)
}

// writeProject writes a GSD project whose files have realistic sizes: STATE.md 5 kB, a plan 10 kB.
func (r *repo) writeProject() {
	var roadmap strings.Builder
	roadmap.WriteString("# Roadmap\n")
	for n := range r.plans {
		phase, id := n/plansPerPhase+1, strings.TrimSuffix(filepath.Base(planPath(n, "")), "-.md")
		if n%plansPerPhase == 0 {
			fmt.Fprintf(&roadmap, "\n### Phase %d: Part %[1]d\n\n**Goal**: Build part %[1]d.\n**Depends on**: Phase %d\n\nPlans:\n", phase, phase-1)
		}
		fmt.Fprintf(&roadmap, "- [ ] %s-PLAN.md — Step %d of the work\n", id, n)
		r.write(planPath(n, "PLAN"), fmt.Sprintf("---\nplan: %s\nwave: 1\ndepends_on: []\n---\n\n<objective>\nDo %[1]s.\n</objective>\n\n%s", id, strings.Repeat(prose(id), 10)))
		if n < r.plans/2 {
			r.write(planPath(n, "SUMMARY"), summary(id))
		}
	}
	r.write(".planning/ROADMAP.md", roadmap.String())

	const header = "| # | Timestamp | Outcome | Task |\n|---|-----------|---------|------|\n"
	var archive, table strings.Builder
	for n := r.archived + 15; n > 0; n-- {
		into := &archive
		if n > r.archived {
			into = &table
		}
		fmt.Fprintf(into, "| %d | %s UTC | SUCCESS | old-%[1]d: Earlier work |\n", n, time.Unix(int64(1_704_000_000+600*n), 0).UTC().Format(time.DateTime))
	}
	r.write(".planning/iteration-history.md", "# Iteration History\n\n## Overflow\n\n"+header+archive.String())
	r.write(".planning/STATE.md", "---\ngsd_state_version: 1.0\nprogress:\n  total_plans: 0\n  completed_plans: 0\n  percent: 0\n---\n\n# Project State\n\n"+
		"## Current Position\n\n## Iteration History\n\n"+header+table.String()+"\n## Decisions\n\n"+strings.Repeat(prose("a decision"), 3))
}

func summary(topic string) string {
	return "---\nstatus: complete\ntags: [" + topic + "]\n---\n\n# Summary\n\n" + strings.Repeat(prose(topic), 5)
}

func noHooks(*repo) {}

func ourHooks(r *repo) { r.run("gsd-state", "install") }

func shellHooks(r *repo) {
	for _, hook := range []string{".git/hooks/pre-commit", ".git/hooks/post-commit"} {
		r.write(hook, "#!/bin/sh\n")
		check(os.Chmod(filepath.Join(r.top, hook), 0o755))
	}
}

func huskyHooks(r *repo) {
	r.run("husky")
	r.write(".husky/pre-commit", ":\n")
	r.write(".husky/post-commit", ":\n")
}

func lefthookHooks(r *repo) {
	r.write("lefthook.yml", "pre-commit:\n  jobs:\n    - run: ':'\npost-commit:\n  jobs:\n    - run: ':'\n")
	r.run("lefthook", "install")
}
