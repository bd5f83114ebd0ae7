package git

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
)

// A LogEntry is a commit, with what it changed below one directory.
type LogEntry struct {
	ID ID
	// Time is the author date, in UTC.
	Time    time.Time
	Message string
	// Mainline is set on the first-parent line.
	Mainline bool
	// Changes are against the first parent.
	Changes []Change
	// Number counts the entries from 1 to Total.
	Number, Total int
}

// A Change is a file whose content differs. Its path is relative to the
// directory of the log, and the empty ID stands for no regular file.
type Change struct {
	Path     string
	Old, New ID
}

// Log yields every commit that tip reaches, parents first, with its changes
// below dir. An error ends it.
//
// It is made of plumbing, which no configuration reshapes, and which compares
// each tree once where "git log -- dir" does so twice.
func (r *Repo) Log(tip ID, dir string) iter.Seq2[LogEntry, error] {
	return func(yield func(LogEntry, error) bool) {
		if err := r.log(tip, dir, func(entry LogEntry) bool { return yield(entry, nil) }); err != nil {
			yield(LogEntry{}, err)
		}
	}
}

func (r *Repo) log(tip ID, dir string, yield func(LogEntry) bool) error {
	graph, err := r.Run("--no-replace-objects", "rev-list", "--parents", "--topo-order", "--reverse", string(tip), "--")
	if err != nil {
		return err
	}
	var pairs, stderr bytes.Buffer
	firstParent := map[ID]ID{}
	for line := range strings.SplitSeq(graph, "\n") {
		id, parents, _ := strings.Cut(line, " ")
		parent, _, _ := strings.Cut(parents, " ")
		firstParent[ID(id)] = ID(parent)
		pairs.WriteString(line[:min(len(line), 2*len(id)+1)] + "\n")
	}
	mainline := map[ID]bool{}
	for id := tip; id != ""; id = firstParent[id] {
		mainline[id] = true
	}

	cmd := r.Command("--no-replace-objects", "diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--no-renames",
		"--encoding=UTF-8", "--format=%H %at %B", "--", dir)
	cmd.Stdin, cmd.Stderr = &pairs, &stderr
	cmd.Env = append(cmd.Env, "GIT_FLUSH=0", "GIT_LITERAL_PATHSPECS=1", "GIT_GLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return explain(cmd, err, "")
	}
	number := 0
	for entry := range parseLog(out, strings.TrimPrefix(dir+"/", "./")) {
		number++
		entry.Mainline, entry.Number, entry.Total = mainline[entry.ID], number, len(firstParent)
		if !yield(entry) {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
			return nil
		}
	}
	if err := cmd.Wait(); err != nil || number != len(firstParent) {
		return fmt.Errorf("git read %d of %d commits (%s); check the repository with `git fsck`", number, len(firstParent), strings.TrimSpace(stderr.String()))
	}
	return nil
}

// parseLog reads fields that end in NUL: "hash time message" for a commit, and
// ":mode mode hash hash status" and then a path for each of its changes.
func parseLog(out io.Reader, prefix string) iter.Seq[LogEntry] {
	return func(yield func(LogEntry) bool) {
		fields := bufio.NewReaderSize(out, 64<<10)
		next := func() string {
			field, _ := fields.ReadString(0)
			return strings.TrimSuffix(field, "\x00")
		}
		var entry LogEntry
		for field := next(); field != ""; field = next() {
			if raw, ok := strings.CutPrefix(strings.TrimPrefix(field, "\n"), ":"); ok {
				path, below := strings.CutPrefix(next(), prefix)
				if words := strings.Fields(raw); below && len(words) == 5 {
					entry.Changes = append(entry.Changes, Change{path, regularID(words[0], words[2]), regularID(words[1], words[3])})
				}
				continue
			}
			if entry.ID != "" && !yield(entry) {
				return
			}
			id, rest, _ := strings.Cut(field, " ")
			seconds, message, _ := strings.Cut(rest, " ")
			unix, _ := strconv.ParseInt(seconds, 10, 64)
			entry = LogEntry{ID: ID(id), Time: time.Unix(unix, 0).UTC(), Message: message}
		}
		if entry.ID != "" {
			yield(entry)
		}
	}
}

func regularID(mode, id string) ID {
	if strings.HasPrefix(mode, "100") {
		return ID(id)
	}
	return ""
}
