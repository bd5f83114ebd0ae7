package workspace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

const folderKey = "gsd-state.workspaces"

// An Origin is the user's clone as the source of workspaces: it creates and opens them. It reads the clone's
// settings once for a run, and is safe for concurrent use.
type Origin struct {
	user userRepo
	// folder holds the workspaces. It is the checkout's parent, unless whyElsewhere says why that would not do.
	folder, whyElsewhere string
	// folderLock keeps one job from deleting the empty folder while another makes a workspace in it.
	folderLock sync.Mutex
}

// NewOrigin reads the user's clone, and chooses the folder of its workspaces.
func NewOrigin(checkout git.Client) (*Origin, error) {
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"} {
		if os.Getenv(name) != "" {
			return nil, fmt.Errorf("%s is set, which would lead git out of the agents' workspaces; unset it", name)
		}
	}
	user, err := readUserRepo(checkout)
	if err != nil {
		return nil, err
	}
	if marked := readText(filepath.Join(user.commonDir, git.WorkspaceMarker)); marked != "" {
		return nil, fmt.Errorf("%s is a workspace of a run; start runs in %s", user.Top, marked)
	}
	o := &Origin{user: user}
	return o, o.chooseFolder()
}

// Dir returns the folder of the workspace with that name.
func (o *Origin) Dir(name string) string {
	return filepath.Join(o.folder, filepath.Base(o.user.Top)+".gsd-run-"+name)
}

// IsBeside reports whether workspaces are siblings of the checkout, and if not, why.
func (o *Origin) IsBeside() (beside bool, why string) { return o.whyElsewhere == "", o.whyElsewhere }

func (o *Origin) chooseFolder() error {
	const remedy = "`git config " + folderKey + " FOLDER`"
	top := o.user.Top
	o.folder = filepath.Dir(top)
	root, err := o.user.configuredPath(folderKey)
	if err != nil {
		return err
	}
	if root == "" {
		o.whyElsewhere = whyUnfit(o.folder)
	} else if git.RealPath(root) != o.folder {
		o.whyElsewhere = folderKey + " is set"
	}
	if o.whyElsewhere == "" {
		return nil
	}
	if root == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("no folder for workspaces: %s, and %w; name one with %s", o.whyElsewhere, err, remedy)
		}
		root = filepath.Join(cache, "gsd-state", "workspaces")
	}
	root = git.RealPath(root)
	if _, inside := ospath.Below(top, root); inside {
		return fmt.Errorf("workspaces would be in %s, inside the checkout; name a folder outside it with %s", root, remedy)
	}
	if !canMakeFolderIn(root) {
		return fmt.Errorf("cannot make workspaces in %s; name another folder with %s", root, remedy)
	}
	o.folder = filepath.Join(root, pathDigest(top))
	return nil
}

// whyUnfit returns why a folder should not hold workspaces, or "".
func whyUnfit(folder string) string {
	for dir := folder; ; dir = filepath.Dir(dir) {
		if ospath.Exists(filepath.Join(dir, ".git")) {
			return folder + " is inside another repository"
		}
		if isSynced(dir) {
			return folder + " is synced"
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if !canMakeFolderIn(folder) {
		return folder + " cannot be written"
	}
	return ""
}

// isSynced reports whether a service such as Dropbox uploads everything below dir.
func isSynced(dir string) bool {
	name := filepath.Base(dir)
	service, _, _ := strings.Cut(name, " ") // as in "OneDrive - Acme"
	if slices.Contains([]string{"Dropbox", "OneDrive", "Nextcloud", "iCloudDrive"}, service) ||
		slices.Contains([]string{"Mobile Documents", "CloudStorage", "Google Drive", "My Drive"}, name) {
		return true
	}
	// When iCloud syncs ~/Desktop and ~/Documents, its own folder has links to them.
	inICloud := filepath.Join(filepath.Dir(dir), "Library", "Mobile Documents", "com~apple~CloudDocs", name)
	if (name == "Desktop" || name == "Documents") && ospath.Exists(inICloud) {
		return true
	}
	return ospath.Exists(filepath.Join(dir, ".dropbox.cache")) || ospath.Exists(filepath.Join(dir, ".stfolder"))
}

// canMakeFolderIn tries to make a folder in dir, or in its nearest parent that exists.
func canMakeFolderIn(dir string) bool {
	for !ospath.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.MkdirTemp(dir, ".gsd-run-")
	if err != nil {
		return false
	}
	return os.Remove(probe) == nil
}

func pathDigest(path string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))) }

// A userRepo is the user's clone or one of its submodules, as it was when the run
// began. The zero userRepo stands for a submodule that the user has not checked out.
type userRepo struct {
	git.Client
	dir, commonDir, objectFormat string

	// config is every setting that git sees in the repository. ownConfig is the part that a clone would not get by
	// itself: the repository's own config files, and what an includeIf adds for its path.
	config, ownConfig gitConfig
	hooks             hookLayout
	// submodules has the user's repository for each submodule in .gitmodules, by the submodule's name.
	submodules map[string]userRepo
}

func readUserRepo(c git.Client) (userRepo, error) {
	u, err := git.Read(c, func(r *git.Repo) (userRepo, error) {
		return userRepo{Client: c.At(r.Top), dir: r.Dir, commonDir: r.CommonDir, objectFormat: r.ObjectFormat()}, nil
	})
	if err != nil {
		return u, err
	}
	if u.config, u.ownConfig, err = readConfig(u.Client); err != nil {
		return u, fmt.Errorf("cannot read the git configuration of %s: %w", u.Top, err)
	}
	if u.hooks, err = u.findHooks(); err != nil {
		return u, fmt.Errorf("cannot find the hooks of %s: %w", u.Top, err)
	}
	u.submodules = map[string]userRepo{}
	for _, s := range declaredSubmodules(u.Client) {
		var inner userRepo
		if top := filepath.Join(u.Top, s.path); ospath.Exists(filepath.Join(top, ".git")) {
			if inner, err = readUserRepo(c.At(top)); err != nil {
				return u, fmt.Errorf("cannot read the submodule %s: %w", s.path, err)
			}
		}
		u.submodules[s.name] = inner
	}
	return u, nil
}

// submoduleAt returns the submodule that the user has checked out at a path, or the zero userRepo.
func (u userRepo) submoduleAt(path string) userRepo {
	for _, inner := range u.submodules {
		if inner.Top == filepath.Join(u.Top, path) {
			return inner
		}
	}
	return userRepo{}
}

// configuredPath returns the absolute path that a setting names, or "" if it is not set.
// A relative path starts at the top of the working tree.
func (u userRepo) configuredPath(key string) (string, error) {
	if u.config.get(key) == "" {
		return "", nil
	}
	// Without Hooks: true, git.Client overrides core.hooksPath, which would hide the user's value.
	path, err := u.Call(git.Call{Hooks: true}, "config", "--type=path", key)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", key, err)
	}
	return absoluteIn(u.Top, path), nil
}

// listRefs returns the user's refs that start with one of the prefixes. It needs no working tree, which a
// submodule loses when the user switches to a branch without it.
func (u userRepo) listRefs(prefixes ...string) (refs refSet, symbolic map[string]string, err error) {
	return clone{Client: u.At(u.dir), dir: u.dir}.listRefs(prefixes...)
}

// lfsStore returns the folder in which git-lfs keeps the user's files.
func (u userRepo) lfsStore() string {
	return absoluteIn(u.commonDir, cmp.Or(u.config.get("lfs.storage"), "lfs"))
}
