package host

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"github.com/brine-cm/brine/internal/value"
)

// Mode is a file's permission bits as chmod takes them, with setuid, setgid and sticky.
type Mode uint32

const allModeBits = 0o7777

// ParseMode reads octal digits, such as "644", "0644" or "0o644".
func ParseMode(text string) (Mode, error) {
	digits := strings.TrimPrefix(strings.Trim(text, `"' `), "0o")
	bits, err := strconv.ParseUint(digits, 8, 32)
	if err != nil || bits > allModeBits {
		return 0, fmt.Errorf("%q is not an octal mode such as 0644", text)
	}
	return Mode(bits), nil
}

// BindValue reads an argument. A number's digits are octal, as in "mode: 644".
func (m *Mode) BindValue(v value.Value) (err error) {
	*m, err = ParseMode(value.String(v))
	return err
}

// String gives four octal digits, as Salt reports a mode.
func (m Mode) String() string { return fmt.Sprintf("%04o", uint32(m)) }

// ModeOf returns the mode of a file that this package described.
func ModeOf(info fs.FileInfo) Mode { return Mode(statOf(info).Mode) & allModeBits }

// Owner is a file's user and group. In a change, [Keep] leaves that part alone.
type Owner struct{ UID, GID int }

// Keep is the id that leaves a user or a group as it is.
const Keep = -1

// OwnerOf returns the owner of a file that this package described.
func OwnerOf(info fs.FileInfo) Owner {
	stat := statOf(info)
	return Owner{int(stat.Uid), int(stat.Gid)}
}

// over fills the parts of o that are [Keep] from base.
func (o Owner) over(base Owner) Owner {
	if o.UID == Keep {
		o.UID = base.UID
	}
	if o.GID == Keep {
		o.GID = base.GID
	}
	return o
}

func statOf(info fs.FileInfo) *syscall.Stat_t {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat
	}
	return &syscall.Stat_t{}
}
