package file

import (
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/brine-cm/brine/internal/value"
)

func timesOf(stat *syscall.Stat_t) (accessed, changed syscall.Timespec) {
	return stat.Atimespec, stat.Ctimespec
}

// fileSystemShape returns the fields of statvfs that each system keeps in its own way.
func fileSystemShape(s *unix.Statfs_t) *value.Dict {
	return value.DictOf("f_bsize", s.Iosize, "f_frsize", s.Bsize, "f_namemax", s.Namemax, "f_flag", s.Flags&unix.MNT_RDONLY)
}
