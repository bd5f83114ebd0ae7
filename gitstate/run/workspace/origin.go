package workspace

import (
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

// An Origin is the user's clone, read once for a run. It is safe for concurrent use.
type Origin struct {
	lender *lender
	// folder holds the workspaces. Unless that is the checkout's parent, whyElsewhere is set.
	folder, whyElsewhere string
	// sharedFolder keeps one job from deleting the empty folder as another makes a workspace in it.
	sharedFolder sync.Mutex
}

// NewOrigin reads the user's clone, and chooses the folder of its workspaces.
func NewOrigin(checkout git.Client) (*Origin, error) {
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"} {
		if os.Getenv(name) != "" {
			return nil, fmt.Errorf("%s is set, which would lead git out of the agents' workspaces; unset it", name)
		}
	}
	l, err := readLender(checkout)
	if err != nil {
		return nil, err
	}
	if users := smallText(filepath.Join(l.commonDir, git.WorkspaceMarker)); users != "" {
		return nil, fmt.Errorf("%s is a workspace of a run; start runs in %s", l.Top, users)
	}
	o := &Origin{lender: l}
	if err := o.chooseFolder(); err != nil {
		return nil, err
	}
	return o, nil
}

// Dir returns where the workspace of that name goes.
func (o *Origin) Dir(name string) string {
	return filepath.Join(o.folder, filepath.Base(o.lender.Top)+".gsd-run-"+name)
}

// IsBeside reports whether workspaces are siblings of the checkout, and if not, why.
func (o *Origin) IsBeside() (beside bool, why string) { return o.whyElsewhere == "", o.whyElsewhere }

func (o *Origin) chooseFolder() error {
	top := o.lender.Top
	parent := filepath.Dir(top)
	shared, err := o.configuredFolder()
	if err != nil {
		return err
	}
	switch shared {
	case "":
		o.whyElsewhere = whyUnfit(parent)
	case parent:
	default:
		o.whyElsewhere = folderKey + " is set"
	}
	if o.whyElsewhere == "" {
		o.folder = parent
		return nil
	}
	if shared == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("no folder for workspaces: %s, and %w; name one with `git config %s FOLDER`", o.whyElsewhere, err, folderKey)
		}
		shared = git.RealPath(filepath.Join(cache, "gsd-state", "workspaces"))
	}
	if _, inside := ospath.Below(top, shared); inside {
		return fmt.Errorf("workspaces would be in %s, inside the checkout; name a folder outside it with `git config %s FOLDER`", shared, folderKey)
	}
	if !canMakeFolderIn(shared) {
		return fmt.Errorf("cannot make workspaces in %s; name another folder with `git config %s FOLDER`", shared, folderKey)
	}
	o.folder = filepath.Join(shared, pathDigest(top))
	return nil
}

// configuredFolder returns the folder that the user has named, or "". A relative
// name starts at the top of the checkout.
func (o *Origin) configuredFolder() (string, error) {
	if o.lender.config.get(folderKey) == "" {
		return "", nil
	}
	folder, err := o.lender.Run("config", "--type=path", folderKey)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", folderKey, err)
	}
	return git.RealPath(startingAt(o.lender.Top, folder)), nil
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

// isSynced reports whether a program uploads all that is below dir.
func isSynced(dir string) bool {
	name := filepath.Base(dir)
	service, _, _ := strings.Cut(name, " ") // as in "OneDrive - Acme"
	if slices.Contains([]string{"Dropbox", "OneDrive", "Nextcloud", "iCloudDrive"}, service) ||
		slices.Contains([]string{"Mobile Documents", "CloudStorage", "Google Drive", "My Drive"}, name) {
		return true
	}
	// iCloud leaves Desktop and Documents where they are, and links to them.
	inICloud := filepath.Join(filepath.Dir(dir), "Library", "Mobile Documents", "com~apple~CloudDocs", name)
	if (name == "Desktop" || name == "Documents") && ospath.Exists(inICloud) {
		return true
	}
	return ospath.Exists(filepath.Join(dir, ".dropbox.cache")) || ospath.Exists(filepath.Join(dir, ".stfolder"))
}

// canMakeFolderIn tries it in as much of dir as exists.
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
