package git

import (
	"bufio"
	"io"
	"iter"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A LogEntry is a commit, with what it changed below one directory.
type LogEntry struct {
	ID ID
	// Time is the author date, in UTC.
	Time    time.Time
	Message string
	// Mainline is set if the commit is reached from the tip by first parents alone.
	Mainline bool
	// Changes are against the first parent.
	Changes []BlobDiff

	parents []string
	visited int // how many of the parents parentsFirst has visited
}

// A BlobDiff is a file whose content a commit changed. Its path is relative to the directory
// of the log. An empty ID means that there was no regular file.
type BlobDiff struct {
	Path     string
	Old, New ID
}

// StartLog starts to read the whole history of tip in the background, with each commit's
// changes below dir. It calls reading with the number of commits read so far. The caller must
// call wait, which returns the commits, parents first.
func (r *Repo) StartLog(tip ID, dir string, reading func(count int)) (wait func() ([]LogEntry, error)) {
	return r.startLog(tip, []string{":(literal)" + dir}, strings.TrimPrefix(dir+"/", "./"), reading)
}

// StartLogOfFiles is StartLog for the files that match some patterns, in any
// letter case. The paths of its changes are from the top.
func (r *Repo) StartLogOfFiles(tip ID, globs []string, reading func(count int)) (wait func() ([]LogEntry, error)) {
	pathspecs := make([]string, len(globs))
	for i, glob := range globs {
		pathspecs[i] = ":(glob,icase)" + glob
	}
	return r.startLog(tip, pathspecs, "", reading)
}

// pathspecVariables would change what our pathspecs mean, if the user has set them.
var pathspecVariables = []string{"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}

// log runs "git log --raw", in a form that none of the user's settings can change.
func (r *Repo) log(args []string, prefix string, reading func(count int)) (map[ID]*LogEntry, error) {
	args = append([]string{
		"--no-replace-objects", "log", "--diff-merges=first-parent", "--raw", "-z", "--no-abbrev", "--format=%H %at %P%n%B",
		"--root", "--no-renames", "--no-follow", "--no-relative", "--no-show-signature", "--no-color", "--encoding=UTF-8",
	}, args...)
	git := r.Client().start(Call{Env: []string{"GIT_FLUSH=0"}, Unset: pathspecVariables}, args...)
	if err := git.started(); err != nil {
		return nil, err
	}
	commits := parseLog(git.out, prefix, reading)
	if err := git.finish(); err != nil {
		return nil, unreadable("the history", err)
	}
	return commits, nil
}

// CommitsChanging yields the first-parent commits that change a file that matches
// one of the globs, in any letter case, newest first. Git ends when the loop does.
func (r *Repo) CommitsChanging(tip ID, globs []string) iter.Seq2[ID, error] {
	return func(yield func(ID, error) bool) {
		args := []string{"--no-replace-objects", "rev-list", "--first-parent", string(tip), "--"}
		for _, glob := range globs {
			args = append(args, ":(top,glob,icase)"+glob)
		}
		git := r.Client().start(Call{Env: []string{"GIT_FLUSH=1"}, Unset: pathspecVariables}, args...)
		if err := git.started(); err != nil {
			yield("", err)
			return
		}
		for lines := bufio.NewScanner(git.out); lines.Scan(); {
			if !yield(ID(lines.Text()), nil) {
				git.kill()
				return
			}
		}
		if err := git.finish(); err != nil {
			yield("", unreadable("the history", err))
		}
	}
}

func (r *Repo) startLog(tip ID, pathspecs []string, prefix string, reading func(count int)) (wait func() ([]LogEntry, error)) {
	args := append([]string{"--full-history", "--sparse", string(tip), "--"}, pathspecs...)
	read := sync.OnceValues(func() ([]LogEntry, error) {
		if tip == "" {
			return nil, nil
		}
		commits, err := r.log(args, prefix, reading)
		if err != nil {
			return nil, err
		}
		return parentsFirst(commits, tip), nil
	})
	go func() { _, _ = read() }()
	return read
}

// parseLog reads fields that end in NUL: a line of hash, time and parents and
// then the message for a commit; ":mode mode hash hash status" and then a path
// for each of its changes.
func parseLog(out io.Reader, prefix string, reading func(count int)) map[ID]*LogEntry {
	fields := bufio.NewReaderSize(out, 64<<10)
	commits, entry := map[ID]*LogEntry{}, &LogEntry{}
	for {
		field, err := fields.ReadString(0)
		if err != nil {
			return commits
		}
		line, message, _ := strings.Cut(strings.TrimPrefix(field[:len(field)-1], "\n"), "\n")
		switch words := strings.Fields(line); {
		case len(words) == 5 && line[0] == ':':
			path, _ := fields.ReadString(0)
			if path, below := strings.CutPrefix(strings.TrimSuffix(path, "\x00"), prefix); below {
				entry.Changes = append(entry.Changes, BlobDiff{path, regularID(words[0][1:], words[2]), regularID(words[1], words[3])})
			}
		case len(words) > 0:
			_, rest, _ := strings.Cut(line, " ")
			seconds, parents, _ := strings.Cut(rest, " ") // a damaged date is empty
			unix, _ := strconv.ParseInt(seconds, 10, 64)
			entry = &LogEntry{ID: ID(words[0]), Time: time.Unix(unix, 0).UTC(), Message: message, parents: strings.Fields(parents)}
			commits[entry.ID] = entry
			reading(len(commits))
		}
	}
}

// parentsFirst orders commits so that a merged branch comes just before its
// merge. With --topo-order git would print nothing until it had read them all.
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
		if entry.visited == len(entry.parents) {
			ordered = append(ordered, *entry)
			path = path[:len(path)-1]
			continue
		}
		visit(ID(entry.parents[entry.visited]), entry.Mainline && entry.visited == 0)
		entry.visited++
	}
	return ordered
}

func regularID(mode, id string) ID {
	if strings.HasPrefix(mode, "100") {
		return ID(id)
	}
	return ""
}
