package file

import (
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/brine-cm/brine/internal/value"
)

// validFlags is the bit with which the kernel marks its flags as filled in.
const validFlags = 0x20

func timesOf(stat *syscall.Stat_t) (accessed, changed syscall.Timespec) { return stat.Atim, stat.Ctim }

// fileSystemShape returns the fields of statvfs that each system keeps in its own way.
func fileSystemShape(s *unix.Statfs_t) *value.Dict {
	return value.DictOf("f_bsize", s.Bsize, "f_frsize", s.Frsize, "f_namemax", s.Namelen, "f_flag", s.Flags&^validFlags)
}
