package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/internal/confine"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [--last | --since WHEN] [--json] [--html FILE]",
		Short: "Tell what needs you, and then what was done",
		Long: "It leads with the agents' questions, the stuck tasks, and the completions that deserve a look.\n" +
			"It reads the commits, so it covers the time before gsd-state too. WHEN is a span (12h, 2d,\n" +
			"\"3 weeks ago\"), a local time (18:00, yesterday, 2026-01-19, \"2026-01-19 18:00\") or a commit.",
		Example: "gsd-state report --last\ngsd-state report --since 12h\ngsd-state report --html report.html",
	}
	flags := cmd.Flags()
	since := flags.String("since", "", "start at `WHEN`, not at the first commit")
	last := flags.Bool("last", false, "tell of the last run, on its branch")
	asJSON := defineJSON(cmd)
	page := flags.String("html", "", "write one self-contained page to `FILE`, or to standard output for -")
	cmd.RunE = func(*cobra.Command, []string) error {
		switch {
		case *last && flags.Changed("since"):
			return usageError("give --last or --since, not both")
		case flags.Changed("html") && (*page == "" || len(*page) > 1 && (*page)[0] == '-'):
			return usageError("--html needs a file, such as report.html")
		case *page == "-" && *asJSON:
			return usageError("--json and --html - would share standard output; give --html a file")
		}
		return inRepo(func(repo *gitstate.Repo) error {
			compiled, err := compileReport(repo, *since, *last)
			if err != nil {
				return err
			}
			if *page != "" {
				if err := writeReportPage(*page, compiled); err != nil {
					return err
				}
				if !*asJSON {
					return nil
				}
			}
			return printResult(compiled, *asJSON, printReport)
		})
	}
	return cmd
}

func compileReport(repo *gitstate.Repo, since string, last bool) (*report.Report, error) {
	if last {
		return repo.LastReport()
	}
	if branch := repo.Elsewhere(); branch != "" {
		say("hint: runs have work on " + branch + " that this does not show; see `gsd-state report --last`")
	}
	start, ok := report.ParseSince(since, time.Now())
	if !ok && since != "" {
		var err error
		if start, err = repo.After(since); err != nil {
			return nil, usageError(fmt.Sprintf("--since %q is neither a time nor a commit; try 12h, yesterday or 2026-01-19", since))
		}
	}
	// Fewer garbage collections make the report faster. The memory limit still keeps the heap small.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(110 << 20)
	options := report.Options{Since: start}
	if isSmartTerminal(os.Stderr) {
		meter := commitMeter{out: os.Stderr, due: time.Now().Add(meterDelay)}
		defer meter.clear()
		options.Reading = meter.show
	}
	return repo.Report(options)
}

// writeReportPage replaces only an .html file, so that a mistyped name cannot overwrite a source
// file. It needs no lock: the page can always be made again.
func writeReportPage(file string, compiled *report.Report) error {
	page := compiled.HTML(time.Local)
	if file == "-" {
		_, err := os.Stdout.Write(page)
		return err
	}
	if _, err := confine.Named(file); err != nil {
		return err
	}
	isNamedAsPage := strings.HasPrefix(strings.ToLower(filepath.Ext(file)), ".htm")
	if info, err := os.Stat(file); err == nil { // WriteFile reports any other error than a missing file
		if info.Mode().IsRegular() && info.Size() > 0 && !isNamedAsPage {
			return fmt.Errorf("%s exists and is not named as a page; name another file, such as report.html", file)
		}
	}
	if err := os.WriteFile(file, page, 0o666); err != nil {
		return fmt.Errorf("cannot write the page: %w; name another file", err)
	}
	say("wrote " + file)
	return nil
}

const (
	meterDelay    = 500 * time.Millisecond
	meterInterval = 100 * time.Millisecond
)

// A commitMeter shows on a terminal how many commits have been read. It shows nothing
// before due, so that a quick report does not flicker.
type commitMeter struct {
	out   io.Writer
	due   time.Time
	width int
}

func (m *commitMeter) show(done, total int) {
	if now := time.Now(); now.After(m.due) {
		count := strconv.Itoa(done)
		if total > 0 {
			count = fmt.Sprintf("%d%% (%d/%d)", 100*done/total, done, total)
		}
		line := "\rReading commits: " + count
		fmt.Fprint(m.out, line)
		m.width = len(line)
		m.due = now.Add(meterInterval)
	}
}

func (m *commitMeter) clear() {
	if m.width > 0 {
		fmt.Fprint(m.out, "\r"+strings.Repeat(" ", m.width)+"\r")
	}
}
