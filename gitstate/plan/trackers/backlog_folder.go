package trackers

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A folder is one that Backlog.md keeps. Any of its parts may be missing.
type folder struct {
	dir                      string
	config, tasks, completed plan.File
}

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

// entryAt returns a file or a directory, or the zero File.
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

// findBacklogs returns the repository's own folder, and those of some named files.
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
		f, err := folderAt(root, dir)
		if err != nil {
			return nil, err
		}
		isBacklog, err := f.looksLikeBacklog(root)
		if err != nil {
			return nil, err
		}
		if isBacklog {
			folders = append(folders, f)
		}
	}
	return folders, nil
}

// ownBacklog returns the folder that the tool would use at the top, or the zero one.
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
		f, err := folderAt(root, dir)
		if err != nil {
			return folder{}, err
		}
		isBacklog, err := f.looksLikeBacklog(root)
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

func folderAt(root fs.FS, dir string) (folder, error) {
	f := folder{dir: dir}
	err := plan.Globs{plan.Literally(dir) + "/config.y*ml"}.Diff(nil, root, func(_, file plan.File) error {
		f.config = file
		return nil
	})
	if err != nil {
		return folder{}, err
	}
	if f.tasks, err = entryAt(root, path.Join(dir, "tasks")); err != nil {
		return folder{}, err
	}
	f.completed, err = entryAt(root, path.Join(dir, "completed"))
	return f, err
}

// looksLikeBacklog reports whether a folder is Backlog.md's: it has the usual name and a
// config, or has files that are named as the tool names them.
func (f folder) looksLikeBacklog(root fs.FS) (bool, error) {
	if f.config.Path != "" && strings.HasSuffix(f.dir, "backlog") {
		return true, nil
	}
	if f.tasks.Path == "" && f.completed.Path == "" || f.config.Path == "" && !strings.HasSuffix(f.dir, "backlog") {
		return false, nil
	}
	dir := plan.Literally(f.dir)
	return plan.Globs{dir + "/tasks/*-[0-9]* - *.md", dir + "/completed/*-[0-9]* - *.md"}.Exist(root)
}
