package git

import (
	"bufio"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A LogEntry is a commit, with what it changed below one directory.
type LogEntry struct {
	ID      ID
	Parents []ID
	// Time is the author date, in UTC.
	Time    time.Time
	Message string
	// Mainline is set if the commit is reached from the tip by first parents alone.
	Mainline bool
	// Changes are the files that differ from the commit's first parent.
	Changes []BlobDiff

	visited int // how many of Parents have been visited while sorting the log parents-first
}

// A BlobDiff is a file whose content a commit changed.
type BlobDiff struct {
	// Path is relative to the directory that was passed to Log.
	Path string
	// New is the file's new blob, or "" if the file was deleted or became a link or a submodule.
	New ID
}

// Log reads the whole history of tip, parents first, with each commit's changes below dir. It calls progress with
// the number of commits read so far.
func (r *Repo) Log(tip ID, dir string, progress func(count int)) ([]LogEntry, error) {
	return r.wholeLog(tip, []string{":(literal)" + dir}, strings.TrimPrefix(dir+"/", "./"), progress)
}

// LogOfFiles is like Log, for the files that match the globs in any letter case. Paths are relative to the top of
// the working tree.
func (r *Repo) LogOfFiles(tip ID, globs []string, progress func(count int)) ([]LogEntry, error) {
	return r.wholeLog(tip, prefixEach(globPathspec, globs), "", progress)
}

func (r *Repo) wholeLog(tip ID, pathspecs []string, prefix string, progress func(count int)) ([]LogEntry, error) {
	if tip == "" {
		return nil, nil
	}
	commits, err := r.log(append([]string{"--full-history", "--sparse", string(tip), "--"}, pathspecs...), prefix, progress)
	if err != nil {
		return nil, err
	}
	return parentsFirst(commits, tip), nil
}

// Mentioning returns the commits made after since whose messages contain one of the texts, oldest first. Their
// Changes are empty.
func (r *Repo) Mentioning(tip ID, since time.Time, texts ...string) ([]*LogEntry, error) {
	options := []string{"--no-patch", "--fixed-strings", "--max-age=" + strconv.FormatInt(max(since.Unix(), 0), 10)}
	found, err := r.log(slices.Concat(options, prefixEach("--grep=", texts), []string{string(tip), "--"}), "", func(int) {})
	if err != nil {
		return nil, err
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *LogEntry) int { return a.Time.Compare(b.Time) }), nil
}

// log runs "git log --raw", with flags that override the user's settings. It keeps only the changes whose paths
// start with prefix, and strips the prefix.
func (r *Repo) log(args []string, prefix string, progress func(count int)) (map[ID]*LogEntry, error) {
	args = append([]string{
		"--no-replace-objects", "log", "--diff-merges=first-parent", "--raw", "-z", "--no-abbrev", "--format=%H %at %P%n%B",
		"--root", "--no-renames", "--no-follow", "--no-relative", "--no-show-signature", "--no-color", "--encoding=UTF-8",
	}, args...)
	git := r.Client().start(Call{Env: []string{"GIT_FLUSH=0"}, Unset: pathspecVariables}, args...)
	commits := parseLog(git.out, prefix, progress)
	return commits, unreadable("the history", git.finish())
}

// parseLog reads "git log --raw -z". Each commit is a line "HASH TIME PARENTS" and its message, then for each
// changed file ":MODES HASHES STATUS" and a path.
func parseLog(out io.Reader, prefix string, progress func(count int)) map[ID]*LogEntry {
	records := bufio.NewReader(out)
	commits, entry := map[ID]*LogEntry{}, &LogEntry{}
	for {
		record, err := records.ReadString(0)
		if err != nil {
			return commits
		}
		line, message, _ := strings.Cut(strings.TrimPrefix(record[:len(record)-1], "\n"), "\n")
		if strings.HasPrefix(line, ":") {
			path, below := strings.CutPrefix(nextRecord(records), prefix)
			if diff, ok := parseRawDiff(line, path); ok && below {
				if !diff.New.IsRegular() {
					diff.New = Entry{}
				}
				entry.Changes = append(entry.Changes, BlobDiff{path, diff.New.ID})
			}
		} else if line != "" {
			id, rest, _ := strings.Cut(line, " ")
			seconds, parents, _ := strings.Cut(rest, " ") // git prints "" for an invalid date
			entry = &LogEntry{ID: ID(id), Parents: splitIDs(parents), Time: unixTime(seconds), Message: message}
			commits[entry.ID] = entry
			progress(len(commits))
		}
	}
}

// parentsFirst orders commits so that each comes after its parents, and a merged branch just
// before its merge. Git's --topo-order would do that, but prints nothing until it has read the
// whole history, so no progress could be shown.
func parentsFirst(commits map[ID]*LogEntry, tip ID) []LogEntry {
	ordered := make([]LogEntry, 0, len(commits))
	var path []*LogEntry
	visit := func(id ID, mainline bool) {
		if entry := commits[id]; entry != nil {
			entry.Mainline = mainline
			path = append(path, entry)
			delete(commits, id)
		}
	}
	for visit(tip, true); len(path) > 0; {
		entry := path[len(path)-1]
		if entry.visited == len(entry.Parents) {
			ordered = append(ordered, *entry)
			path = path[:len(path)-1]
			continue
		}
		visit(entry.Parents[entry.visited], entry.Mainline && entry.visited == 0)
		entry.visited++
	}
	return ordered
}
