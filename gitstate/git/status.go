package git

import "strings"

// A fileStatus is an entry of "git status --porcelain -z".
type fileStatus struct {
	index, working byte
	path           string
}

func parseStatus(out string) []fileStatus {
	var files []fileStatus
	records := Records(out)
	for i := 0; i < len(records); i++ {
		if record := records[i]; len(record) > 3 {
			files = append(files, fileStatus{record[0], record[1], record[3:]})
			if strings.ContainsAny(record[:2], "RC") {
				i++ // skip the next record, the old name of a renamed or copied file
			}
		}
	}
	return files
}

// Dirty lists the paths that differ from HEAD or are untracked. It does not lock the index, so
// it cannot make someone's commit fail.
func (r *Repo) Dirty() ([]string, error) {
	out, err := r.run("--no-optional-locks", "status", "--porcelain", "-z")
	paths := []string{}
	for _, file := range parseStatus(out) {
		paths = append(paths, file.path)
	}
	return paths, err
}

// WouldCommit returns the files that "git commit" with these arguments would change. A file
// maps to true if the commit would have it exactly as it is in the working tree.
func (r *Repo) WouldCommit(args []string) map[string]bool {
	args = append([]string{"commit", "--dry-run", "--porcelain", "-z"}, args...)
	out, _ := r.userClient().Run(args...) // the real commit will report any failure
	asWorking := map[string]bool{}
	for _, file := range parseStatus(out) {
		if file.index != ' ' && file.index != '?' {
			asWorking[file.path] = file.working == ' '
		}
	}
	return asWorking
}
