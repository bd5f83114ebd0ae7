package main

import (
	"fmt"
	"log"
	"strings"
	"time"
)

// A change resets a repository to its tag "start", and stages the work of one commit.
type change func(*repo)

func ordinary(r *repo) {
	r.run("git", "reset", "-q", "--hard", "start")
	r.write("src/work.go", r.unique())
	r.run("git", "add", "src/work.go")
}

func completing(r *repo) {
	r.run("git", "reset", "-q", "--hard", "start")
	r.write(planPath(r.plans/2, "SUMMARY"), summary(r.unique()))
	r.run("git", "add", planPath(r.plans/2, "SUMMARY"))
}

func (r *repo) commit(name string, prepare change) trial {
	return trial{name, func() time.Duration {
		prepare(r)
		return timed(r.command("git", "commit", "-qm", "Work", r.newDate()))
	}}
}

// newDate returns a new author date each time, so that each fold writes a new row and new objects.
func (b *bench) newDate() string { return fmt.Sprintf("--date=@%d +0000", 1_790_000_000+b.serial) }

// checkFolded panics unless the hooks amended STATE.md into the last commit, so that we never time hooks that did
// nothing.
func (r *repo) checkFolded() {
	if !strings.Contains(r.run("git", "show", "--name-only"), "STATE.md") || r.run("git", "status", "--porcelain") != "" {
		log.Panic("the commit was not folded in ", r.top)
	}
}

func (b *bench) commits() {
	bare, shell, ours := b.newRepo(usual, noHooks), b.newRepo(usual, shellHooks), b.newRepo(usual, ourHooks)
	compare("An ordinary commit", b.rounds, bare.commit("bare", ordinary), shell.commit("no-op sh hooks", ordinary), ours.commit("gsd-state", ordinary))
	compare("A commit that completes a plan", b.rounds, bare.commit("bare", completing), ours.commit("gsd-state", completing))
	ours.checkFolded()
	if b.hasModules() {
		husky, lefthook := b.newRepo(usual, huskyHooks), b.newRepo(usual, lefthookHooks)
		compare("An ordinary commit with hook managers", b.rounds/5+1,
			bare.commit("bare", ordinary), husky.commit("no-op husky", ordinary), lefthook.commit("no-op lefthook", ordinary))
		compare("A plan completed with gsd-tools", b.rounds/10+1, bare.commit("bare", completing), trial{"advance-plan, update-progress, commit", func() time.Duration {
			completing(bare)
			return timed(bare.command("gsd-tools", "state", "advance-plan")) + timed(bare.command("gsd-tools", "state", "update-progress")) +
				timed(bare.command("git", "commit", "-qam", "Work"))
		}})
	}
}

func (r *repo) reading(name, program string, args ...string) trial {
	return trial{name, func() time.Duration { return timed(r.command(program, args...)) }}
}

func (b *bench) status() {
	r := b.newRepo(usual, ourHooks)
	trials := []trial{r.reading("gsd-state status --json", "gsd-state", "status", "--json")}
	if b.hasModules() {
		trials = append(trials, r.reading("gsd-tools state json", "gsd-tools", "state", "json"))
	}
	compare("Reading the state", b.rounds/3+1, trials...)
}

func (b *bench) rebase() {
	rebasing := func(name string, setup func(*repo)) trial {
		r := b.newRepo(usual, setup)
		for range 50 {
			r.write("src/work.go", b.unique())
			r.run("git", "add", ".")
			r.run("git", "commit", "-qm", "Work")
		}
		tip := r.run("git", "rev-parse", "HEAD")
		return trial{name, func() time.Duration {
			r.run("git", "checkout", "-q", "-B", "upstream", "start")
			r.run("git", "commit", "-q", "--allow-empty", "-m", b.unique())
			r.run("git", "checkout", "-q", "-B", "main", tip)
			return timed(r.command("git", "rebase", "-q", "upstream"))
		}}
	}
	compare("A rebase of 50 ordinary commits", b.rounds/5+1, rebasing("no-op sh hooks", shellHooks), rebasing("bare", noHooks), rebasing("gsd-state", ourHooks))
}

func (b *bench) scale() {
	manyPlans, longArchive := usual, usual
	manyPlans.plans *= 10
	longArchive.archived *= 10
	names := []string{"40 plans, 200 rows archived", "400 plans", "2,000 rows archived"}
	repos := []*repo{b.newRepo(usual, ourHooks), b.newRepo(manyPlans, ourHooks), b.newRepo(longArchive, ourHooks)}
	var commits, completions, reads []trial
	for i, r := range repos {
		commits, completions = append(commits, r.commit(names[i], ordinary)), append(completions, r.commit(names[i], completing))
		reads = append(reads, r.reading(names[i], "gsd-state", "status", "--json"))
	}
	compare("Ten times as much: an ordinary commit", b.rounds/2+1, commits...)
	compare("Ten times as much: a commit that completes a plan", b.rounds/2+1, completions...)
	compare("Ten times as much: status --json", b.rounds/2+1, reads...)
	fmt.Println("\nPeak memory of the hook after a commit that completes a plan")
	for i, r := range repos {
		r.peakOfHook(names[i])
	}
}

// hooks times only gsd-state's pre-commit and post-commit hooks, and not the commit between them: in a large
// repository, git's time varies by more than the hooks take.
func (r *repo) hooks(name string, prepare change) trial {
	return trial{name, func() time.Duration {
		prepare(r)
		before := timed(r.command("gsd-state", "hook", "pre-commit"))
		r.commitWithoutHooks()
		return before + timed(r.command("gsd-state", "hook", "post-commit"))
	}}
}

func (r *repo) commitWithoutHooks() {
	cmd := r.command("git", "commit", "-qm", "Work", r.newDate())
	cmd.Env = append([]string{"GSD_STATE=0"}, cmd.Env...)
	check(cmd.Run())
}

func (r *repo) peakOfHook(name string) {
	completing(r)
	r.commitWithoutHooks()
	r.peak(name, "gsd-state", "hook", "post-commit")
	r.checkFolded()
}

// indexWrite times git staging one file. The hook cannot be faster, since it must stage STATE.md.
func (r *repo) indexWrite(name string) trial {
	return trial{name, func() time.Duration {
		r.write("src/work.go", r.unique())
		return timed(r.command("git", "update-index", "--add", "src/work.go"))
	}}
}

func (b *bench) tags() {
	const name = "200,000 packed tags"
	few, many := b.newRepo(usual, ourHooks), b.newRepo(usual, func(r *repo) {
		r.addPackedTags(200_000)
		ourHooks(r)
	})
	compare("Our own time in an ordinary commit", b.rounds/5+1, few.hooks("one tag", ordinary), many.hooks(name, ordinary))
	fmt.Println("\nPeak memory of the hook after an ordinary commit")
	ordinary(many)
	many.commitWithoutHooks()
	many.peak(name, "gsd-state", "hook", "post-commit")
}

func (b *bench) large() {
	huge := usual
	huge.files, huge.commits, huge.tags = 100_000, 50_000, 1000
	small, large := b.newRepo(usual, ourHooks), b.newRepo(huge, ourHooks)
	const name = "100,000 files, 50,000 commits"
	compare("Our own time in an ordinary commit", b.rounds/10+1, small.hooks("200 files", ordinary), large.hooks(name, ordinary))
	compare("Our own time in a commit that completes a plan", b.rounds/10+1,
		small.hooks("200 files", completing), large.hooks(name, completing), large.indexWrite("git's own write of that index"))
	fmt.Println("\nPeak memory of the hook after a commit that completes a plan")
	large.peakOfHook(name)
}
