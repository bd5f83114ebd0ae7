//go:build linux || darwin

package workspace

import (
	"time"

	"golang.org/x/sys/unix"
)

// setLinkTime sets the time of a link itself, where the file system can.
func setLinkTime(link string, t time.Time) {
	stamp := unix.NsecToTimespec(t.UnixNano())
	_ = unix.UtimesNanoAt(unix.AT_FDCWD, link, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
}
