package trackers

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A folder is a directory such as backlog/, in which Backlog.md keeps its files. A part that is
// missing is the zero File.
type folder struct {
	dir                      string
	config, tasks, completed plan.File
}

// key returns a cache key made of the object ids of the folder's parts, or "" if the folder is on disk.
func (f folder) key() string {
	key := []string{f.dir}
	for _, part := range []plan.File{f.config, f.tasks, f.completed} {
		if part.Path != "" && part.Key("") == "" {
			return ""
		}
		key = append(key, part.ID)
	}
	return strings.Join(key, "\x00")
}

// entryAt returns the file or directory at a path, or the zero File. It follows no symbolic link.
func entryAt(root fs.FS, name string) (plan.File, error) {
	dir := "."
	var found plan.File
	for part := range strings.SplitSeq(name, "/") {
		entries, err := fs.ReadDir(root, dir)
		if err != nil {
			return plan.File{}, err
		}
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == part })
		dir = path.Join(dir, part)
		if i < 0 || dir != name && !entries[i].IsDir() {
			return plan.File{}, nil
		}
		found = plan.FileAt(dir, entries[i])
	}
	return found, nil
}

// findBacklogs returns the repository's main Backlog.md folder, and any others that hold files which the `tasks`
// setting matches.
func findBacklogs(root fs.FS, named []plan.File) (folders []folder, err error) {
	own, err := ownBacklog(root)
	if err != nil {
		return nil, err
	}
	if own.dir != "" {
		folders = append(folders, own)
	}
	isTried := map[string]bool{own.dir: true}
	for _, file := range named {
		dir, name := path.Split(file.Path)
		isTask := strings.HasSuffix(dir, "/tasks/")
		if !isTask && name != "config.yml" {
			continue
		}
		if isTask {
			dir = strings.TrimSuffix(dir, "tasks/")
		}
		dir = path.Clean(dir)
		if isTried[dir] {
			continue
		}
		isTried[dir] = true
		f, isBacklog, err := folderAt(root, dir)
		if err != nil {
			return nil, err
		}
		if isBacklog {
			folders = append(folders, f)
		}
	}
	return folders, nil
}

// ownBacklog returns the folder that Backlog.md would use when run at the top of the repository, or
// the zero folder.
func ownBacklog(root fs.FS) (folder, error) {
	config, err := entryAt(root, rootConfig)
	if err != nil {
		return folder{}, err
	}
	settings, _, err := readConfig(root, config)
	if err != nil {
		return folder{}, err
	}
	dirs := []string{"backlog", ".backlog"}
	if settings.dir != "" {
		dirs = []string{settings.dir}
	}
	var found folder
	for _, dir := range dirs {
		f, isBacklog, err := folderAt(root, dir)
		if err != nil {
			return folder{}, err
		}
		if isBacklog || config.Path != "" && f.tasks.Path != "" {
			found = f
			break
		}
	}
	if config.Path != "" {
		found.dir, found.config = cmp.Or(found.dir, dirs[0]), config
	}
	return found, nil
}

// folderAt lists a directory, and reports whether it is Backlog.md's. It must have two of these three: the name
// "backlog", a config file, and files named like "task-3 - Title.md".
func folderAt(root fs.FS, dir string) (f folder, isBacklog bool, err error) {
	f.dir = dir
	pattern := plan.Literally(dir)
	configs, err := plan.Globs{pattern + "/config.y*ml"}.Find(root, nil, nil)
	if err != nil {
		return folder{}, false, err
	}
	hasConfig, hasName := len(configs) > 0, strings.HasSuffix(dir, "backlog")
	if hasConfig {
		f.config = configs[len(configs)-1]
	}
	if f.tasks, err = entryAt(root, path.Join(dir, "tasks")); err != nil {
		return folder{}, false, err
	}
	if f.completed, err = entryAt(root, path.Join(dir, "completed")); err != nil {
		return folder{}, false, err
	}
	if hasConfig == hasName || f.tasks.Path+f.completed.Path == "" {
		return f, hasConfig && hasName, nil
	}
	isBacklog, err = plan.Globs{pattern + "/tasks/*-[0-9]* - *.md", pattern + "/completed/*-[0-9]* - *.md"}.Exist(root)
	return f, isBacklog, err
}
