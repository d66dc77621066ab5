package mount

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestFstab(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("fstab", "/dev/a /a/ ext4 ro,nodev 0 0 # kept\n")
	n.Expect(`mount.set_fstab /a, /dev/a, ext4, [nodev, ro], 0, 0, $DIR/fstab`, "'present'")
	n.Expect(`mount.set_fstab /b c, tmpfs, tmpfs, defaults, 0, 0, $DIR/fstab`, "'new'")
	n.Expect(`mount.rm_fstab /a, /dev/a, $DIR/fstab`, "True")
	n.Expect(`mount.fstab $DIR/fstab`, `{'/b\\040c': {'device': 'tmpfs', 'fstype': 'tmpfs', 'opts': ['defaults'], 'dump': '0', 'pass': '0'}}`)
}
