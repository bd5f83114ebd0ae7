//go:build !linux

package git

// Patching needs a file's status exactly as git records it, which is tested on Linux alone.
func (*Repo) shouldPatchIndex() bool { return false }

func (*Repo) patchIndex([]Addition) error { return errUnreadableIndex }
