package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A Verdict says how well a hook, the merge driver or another installed piece works.
type Verdict int

// The verdicts, from best to worst.
const (
	Works Verdict = iota
	WorksInPart
	Broken
)

// A Finding is one line of "gsd-state doctor": what was checked, whether it works, and how to fix it.
type Finding struct {
	Part    string
	Verdict Verdict
	Detail  string
	Fix     string // empty if it works
}

const runInstall = "run `gsd-state install`"

func works(detail string) Finding { return Finding{Detail: detail} }

func inPart(detail, fix string) Finding {
	return Finding{Verdict: WorksInPart, Detail: detail, Fix: fix}
}

func broken(detail, fix string) Finding { return Finding{Verdict: Broken, Detail: detail, Fix: fix} }

func (f Finding) about(part string) Finding {
	f.Part = part
	return f
}

// Diagnose checks whether git would reach gsd-state through each hook and the merge driver, in
// this worktree and this environment. It changes nothing. It runs no hook, since the user's
// own might do something like push.
func Diagnose(repo *git.Repo, options Options) ([]Finding, error) {
	c, err := inspect(repo)
	if err != nil {
		return nil, err
	}
	c.program = options.Program
	findings := []Finding{c.checkGit().about("git"), c.checkProgram().about("program")}
	for _, h := range hooks {
		findings = append(findings, c.checkHook(h).about(string(h)))
	}
	return append(findings, c.checkMergeDriver(options.PlanningDirs).about("merge driver")), nil
}

func (c *clone) checkGit() Finding {
	version := c.repo.Version()
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return works(version)
	}
	if slices.Compare([]int{major, minor}, []int{2, 39}) < 0 {
		return broken(version+" is too old", "install git 2.39 or later")
	}
	return works(version)
}

func (c *clone) checkProgram() Finding {
	onPath, _ := exec.LookPath("gsd-state") // empty if it is not there
	recorded := recordedIn(c.repo.Config(driverSection + ".driver"))
	switch {
	case os.Getenv("GSD_STATE") == "0":
		return broken("GSD_STATE=0 in the environment turns the hooks off", "unset GSD_STATE")
	case onPath == "" && !isExecutable(recorded):
		return broken("the hooks cannot find gsd-state", "put it on PATH, or "+runInstall)
	case onPath == "":
		return works(recorded + ", which is not on PATH")
	case git.RealPath(onPath) != git.RealPath(c.program):
		return inPart("the hooks run "+onPath+", which is not this program", "remove that one, or put "+filepath.Dir(c.program)+" first on PATH")
	case recorded != "" && !isExecutable(recorded):
		return inPart(onPath+", but a git client with another PATH looks for "+recorded+", which is gone", runInstall)
	}
	return works(onPath)
}

// recordedIn extracts gsd-state's absolute path from the merge driver's shell command, where the install wrote it.
func recordedIn(command string) string {
	_, rest, _ := strings.Cut(command, recordedProgram+"'")
	quoted, _, _ := strings.Cut(rest, "' ]; then")
	return strings.NewReplacer(`'\''`, "'", "%%", "%").Replace(quoted)
}

func (c *clone) checkHook(h hook) Finding {
	script := c.checkScript(h)
	if c.repo.Config(h.section()+".event") != string(h) {
		return script
	}
	config := c.checkConfigHook(h)
	switch {
	case script.Verdict == Broken:
		return config
	case config.Verdict == Broken:
		return script
	}
	return inPart("runs twice, as a config hook and "+script.Detail, runInstall)
}

func (c *clone) checkConfigHook(h hook) Finding {
	if !c.hasConfigHooks {
		return broken("is a config hook, which this git ignores", "run `git config gsd-state.configHooks false`, then "+runInstall)
	}
	for _, key := range []string{h.section() + ".enabled", "hook." + string(h) + ".enabled"} {
		if c.repo.IsOff(key) {
			return broken(key+" is false", "run `git config "+key+" true`")
		}
	}
	switch {
	case !callsUs(c.repo.Config(h.section()+".command"), h):
		return broken(h.section()+".command does not call gsd-state", runInstall)
	case c.useConfigHooks() && c.placeFor(h) == inHooksDir:
		return inPart("runs before your "+c.show(c.scriptFile(h))+", and misses what that stages", runInstall)
	}
	return works("as a config hook")
}

// checkScript checks whether the hook script that git runs leads to gsd-state.
func (c *clone) checkScript(h hook) Finding {
	if c.untrusted != nil {
		return broken("was not looked at: "+c.untrusted.Error(), "remove the link or allow it, then "+runInstall)
	}
	file := filepath.Join(c.hooksDir, string(h))
	if c.layout == huskyDir {
		return c.checkHusky(h, file)
	}
	script := peek(file)
	var finding Finding
	switch {
	case isShim(script):
		finding = c.checkShim(h, file)
	case isFramework(script) && isShim(peek(file+legacySuffix)):
		finding = c.checkShim(h, file+legacySuffix)
		if finding.Verdict == Works && h == postRewrite {
			finding = inPart("the pre-commit framework withholds its input, so a rebase is caught up by the next commit",
				"run `pre-commit uninstall -t post-rewrite`, or use git 2.54 or later and "+runInstall)
		}
	case isLefthook(script) && !callsUs(script, h):
		finding = c.checkLefthook(h)
	default:
		finding = c.checkLines(h, file)
	}
	if finding.Verdict != Broken && !isExecutable(file) {
		return c.notExecutable(file)
	}
	return finding
}

func (c *clone) notExecutable(file string) Finding {
	return broken(c.show(file)+" is not executable", "run `chmod +x "+shell.Quoted(c.show(file))+"`")
}

func (c *clone) checkShim(h hook, file string) Finding {
	chained := chainedFile(c.hooksDir, h)
	switch script := peek(file); {
	case !isExecutable(file):
		return c.notExecutable(file)
	case !callsUs(script, h):
		return broken(c.show(file)+" was changed and does not call this hook", runInstall)
	case hasAddedLines(script):
		return inPart("lines were added to "+c.show(file)+", where they may not run", runInstall)
	case isChained(chained) && !strings.Contains(script, "gsd_state_chained"):
		return inPart("your "+c.show(chained)+" does not run", runInstall)
	case isChained(chained):
		return works("from " + c.show(file) + ", with your " + c.show(chained))
	}
	return works("from " + c.show(file))
}

func (c *clone) checkHusky(h hook, wrapper string) Finding {
	switch {
	case !isExecutable(wrapper):
		return broken("husky has not made "+c.show(wrapper)+" in this worktree", "run `npx husky`, then "+runInstall)
	case os.Getenv("HUSKY") == "0":
		return broken("HUSKY=0 in the environment turns husky's hooks off", "unset HUSKY")
	}
	return c.checkLines(h, c.scriptFile(h))
}

func (c *clone) checkLefthook(h hook) Finding {
	local := lefthookLocalFile(c.repo.Top)
	switch {
	case !strings.Contains(peek(c.lefthookFile()), "\n"+string(h)+":") || !isExecutable(c.relayFile(h)):
		return broken("lefthook has taken this hook, and does not run gsd-state", runInstall)
	case !strings.Contains(peek(local), lefthookSettings):
		return broken(c.show(local)+" in this worktree does not extend the settings of gsd-state", runInstall)
	case os.Getenv("LEFTHOOK") == "0" || os.Getenv("LEFTHOOK") == "false":
		return broken("LEFTHOOK in the environment turns lefthook's hooks off", "unset LEFTHOOK")
	}
	return works("from lefthook, by " + c.show(local))
}

// checkLines checks that a user's hook script runs gsd-state, through lines that we added or a call that they
// wrote.
func (c *clone) checkLines(h hook, file string) Finding {
	script := peek(file)
	found := hasBlock(file)
	switch {
	case callsUs(script, h):
		return works("from your own call in " + c.show(file))
	case found && !isExecutable(c.relayFile(h)):
		return broken("the lines in "+c.show(file)+" are not turned on in this clone", runInstall)
	case isBlockSkippable(script):
		return inPart(c.show(file)+" can end before the lines of gsd-state", runInstall)
	case found:
		return works("from " + c.show(file))
	}
	fix := runInstall
	if c.placeFor(h) == nowhere {
		fix = "add `" + h.call() + "` to " + c.show(file)
	}
	switch own := filepath.Join(c.repo.CommonDir, "hooks", string(h)); {
	case isShim(peek(own)) && git.RealPath(filepath.Dir(own)) != c.hooksDir:
		return broken("core.hooksPath sends git to "+c.show(c.hooksDir)+", past "+c.show(own), fix)
	case script != "":
		return broken(c.show(file)+" does not call gsd-state", fix)
	}
	return broken("is not installed", fix)
}

func (c *clone) checkMergeDriver(planningDirs []string) Finding {
	if !strings.Contains(c.repo.Config(driverSection+".driver"), "gsd-state merge-driver") {
		return broken("is not installed", runInstall)
	}
	for _, dir := range append([]string{".planning"}, planningDirs...) {
		for _, file := range mergedFiles(dir) {
			if c.repo.MergeDriverOf(file) != driverName {
				return broken("is not attached to "+file, runInstall+", and remove any later line for that file from "+c.show(c.attributesFile()))
			}
		}
	}
	return works("for STATE.md, its archive and ROADMAP.md")
}
