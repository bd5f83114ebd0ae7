package workspace

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A lender is a repository of the user's from which a workspace borrows: their
// clone, or one of its submodules. It does not change once it has been read.
type lender struct {
	git.Client
	dir, commonDir, objectFormat string

	// config is all that git sees there, and ownConfig what of that it would not see elsewhere.
	config, ownConfig gitConfig
	hooks             hookLayout
	// submodules has nil for those that the user has not initialised. The key is the name.
	submodules map[string]*lender
}

func readLender(c git.Client) (*lender, error) {
	l, err := git.Read(c, func(r *git.Repo) (*lender, error) {
		return &lender{Client: c.At(r.Top), dir: r.Dir, commonDir: r.CommonDir, objectFormat: r.ObjectFormat()}, nil
	})
	if err != nil {
		return nil, err
	}
	if err := l.readConfig(); err != nil {
		return nil, fmt.Errorf("cannot read the git configuration of %s: %w", l.Top, err)
	}
	if err := l.findHooks(); err != nil {
		return nil, fmt.Errorf("cannot find the hooks of %s: %w", l.Top, err)
	}
	l.submodules = map[string]*lender{}
	for _, s := range declaredSubmodules(l.Client) {
		l.submodules[s.name] = nil
		top := filepath.Join(l.Top, s.path)
		if !ospath.Exists(filepath.Join(top, ".git")) {
			continue
		}
		if l.submodules[s.name], err = readLender(c.At(top)); err != nil {
			return nil, fmt.Errorf("cannot read the submodule %s: %w", s.path, err)
		}
	}
	return l, nil
}

// repository returns l for reading its refs and objects. It needs no working tree,
// which a submodule loses when the user switches to a branch without it.
func (l *lender) repository() clone { return clone{Client: l.At(l.dir), dir: l.dir} }

// A refSet has the objects of refs, by their full names.
type refSet map[string]git.ID

const (
	branchRefs = "refs/heads/"
	remoteRefs = "refs/remotes/"
	tagRefs    = "refs/tags/"
)

// listRefs returns the refs below the prefixes, and apart from them the targets
// of those that are symbolic.
func (c clone) listRefs(prefixes ...string) (refs refSet, symbolic map[string]string, err error) {
	out, err := c.Run(append([]string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)"}, prefixes...)...)
	if err != nil {
		return nil, nil, err
	}
	refs, symbolic = refSet{}, map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		id, rest, _ := strings.Cut(line, " ")
		name, target, _ := strings.Cut(rest, " ")
		if target != "" {
			symbolic[name] = target
		} else if name != "" {
			refs[name] = git.ID(id)
		}
	}
	return refs, symbolic, nil
}

// String returns the refs in the format of git's file packed-refs.
func (refs refSet) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		text.WriteString(string(refs[name]) + " " + name + "\n")
	}
	return text.String()
}
