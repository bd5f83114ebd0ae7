package git

import (
	"encoding/json"
	"hash/fnv"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

const (
	// manyTags is how many tags take longer to list than a saved digest to check.
	manyTags = 1000
	// clockStep is the coarsest step of a file system's clock. A file that is
	// younger may change again without getting a new time.
	clockStep = 2 * time.Second
)

// TagsDigest sums up the tags whose names match some patterns of path.Match, so
// that a caller can tell when they change. It is quick even among very many.
func (r *Repo) TagsDigest(patterns []string) (string, error) {
	file := lockedfile.Scratch(filepath.Join(r.PrivateDir(), "tags"))
	var saved tagsDigest
	if data := file.Read(); len(data) > 0 && json.Unmarshal(data, &saved) == nil && r.isCurrent(saved, patterns) {
		return saved.Digest, nil
	}
	started := time.Now()
	digest, seen, err := r.digestTags(patterns)
	if err == nil && r.refsInFiles && seen >= manyTags && digest.isOlderThan(started.Add(-clockStep)) {
		data, _ := json.Marshal(digest)
		file.Replace(data)
	}
	return digest.Digest, err
}

// A tagsDigest holds while the files that it was read from keep their times.
// Git changes a ref by a rename, which gives its directory a new time.
type tagsDigest struct {
	Patterns []string
	Digest   string
	// Times are in nanoseconds, by path in the git directory.
	Times map[string]int64
}

func (r *Repo) digestTags(patterns []string) (d tagsDigest, seen int, err error) {
	d = tagsDigest{Patterns: patterns, Times: map[string]int64{}}
	noteTime := func(name string) { d.Times[name] = r.timeOf(name) }
	matches := func(name string) bool {
		seen++
		name, isTag := strings.CutPrefix(name, tagPrefix)
		return isTag && slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(pattern, name)
			return ok
		})
	}
	var tags []Ref
	add := func(tag Ref) { tags = append(tags, tag) }
	addIfMatching := func(tag Ref) {
		if matches(tag.Name) {
			add(tag)
		}
	}
	if r.refsInFiles {
		noteTime("packed-refs")
		if err = r.eachLooseRef(tagPrefix, noteTime, matches, add); err == nil {
			err = r.eachPackedRef(tagPrefix, addIfMatching)
		}
	} else {
		err = r.eachListedRef(tagPatterns(patterns), addIfMatching)
	}
	sum := fnv.New64a()
	for _, tag := range byName(tags) {
		_, _ = sum.Write([]byte(tag.Name + string(tag.ID)))
	}
	d.Digest = strconv.FormatUint(sum.Sum64(), 36)
	return d, seen, err
}

func (r *Repo) isCurrent(d tagsDigest, patterns []string) bool {
	for name, noted := range d.Times {
		if r.timeOf(name) != noted {
			return false
		}
	}
	return r.refsInFiles && len(d.Times) > 0 && slices.Equal(d.Patterns, patterns)
}

func (d tagsDigest) isOlderThan(limit time.Time) bool {
	for _, noted := range d.Times {
		if noted > limit.UnixNano() {
			return false
		}
	}
	return true
}

// timeOf returns when a file of the git directory last changed, or 0.
func (r *Repo) timeOf(name string) int64 {
	return modified(filepath.Join(r.CommonDir, filepath.FromSlash(name)))
}

func modified(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// TagsReachedFrom lists the tags that a commit's history holds and whose names
// match a pattern.
func (r *Repo) TagsReachedFrom(id ID, patterns []string) ([]string, error) {
	out, err := r.Run(append([]string{"for-each-ref", "--merged", string(id), "--format=%(refname)"}, tagPatterns(patterns)...)...)
	return lines(out), err
}

func tagPatterns(patterns []string) []string {
	full := make([]string, len(patterns))
	for i, pattern := range patterns {
		full[i] = tagPrefix + pattern
	}
	return full
}

// Tag makes an annotated tag of HEAD.
func (r *Repo) Tag(name, message string) error {
	r.listed = nil
	_, err := r.Run("tag", "--annotate", "--message="+message, "--", name)
	return err
}
