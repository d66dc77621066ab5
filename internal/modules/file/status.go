package file

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// status is what stat tells beyond [fs.FileInfo].
type status struct {
	inode, links, device uint64
	rawMode              uint32
	accessed, changed    time.Time
}

//nolint:unconvert // The fields' types differ between systems.
func statusOf(info fs.FileInfo) status {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return status{}
	}
	accessed, changed := timesOf(stat)
	return status{
		inode: uint64(stat.Ino), links: uint64(stat.Nlink), device: uint64(stat.Rdev), rawMode: uint32(stat.Mode),
		accessed: time.Unix(accessed.Unix()), changed: time.Unix(changed.Unix()),
	}
}

func (s status) deviceNumbers() (major, minor int) {
	return int(unix.Major(s.device)), int(unix.Minor(s.device))
}

// unixSeconds gives a time as Python does.
func unixSeconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())*1e-9 }
