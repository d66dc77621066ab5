package mount

import (
	"slices"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/disk"
)

func TestFstab(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("fstab", "/dev/a /a/ ext4 ro,nodev 0 0 # kept\n")
	n.Expect(`mount.set_fstab /a, /dev/a, ext4, [nodev, ro], 0, 0, $DIR/fstab`, "'present'")
	n.Expect(`mount.set_fstab /b c, tmpfs, tmpfs, defaults, 0, 0, $DIR/fstab`, "'new'")
	n.Expect(`mount.rm_fstab /a, /dev/a, $DIR/fstab`, "True")
	n.Expect(`mount.fstab $DIR/fstab`, `{'/b\\040c': {'device': 'tmpfs', 'fstype': 'tmpfs', 'opts': ['defaults'], 'dump': '0', 'pass': '0'}}`)
}

func TestADeviceThatCannotBeIdentifiedStaysMounted(t *testing.T) {
	n := moduletest.New(t, Module(), disk.Module())
	n.Program("mount", "echo '/dev/a on /data (ufs, local)'")
	n.Program("blkid", "echo 'cannot probe' >&2; exit 4")
	n.ExpectDryRun("mount.mounted name: /data, device: UUID=1, fstype: ufs, persist: false", "error: cannot probe")
}

func TestOptionsThatTheKernelSpellsOtherwise(t *testing.T) {
	n := moduletest.New(t, Module())
	wanted := options{"strictatime", "diratime", "size=1073741824", "pass=word"}
	m := &mounted{fstype: "tmpfs", options: []string{"rw", "size=1048576k"}}
	if lacking := (visibility{}).lacking(t.Context(), n.Env, m, wanted); len(lacking) > 0 {
		t.Errorf("lacks %q", lacking)
	}
	m.options = []string{"rw", "relatime", "nodiratime", "size=512m"}
	if lacking := (visibility{}).lacking(t.Context(), n.Env, m, wanted); !slices.Equal(lacking, []string{"diratime", "size=1048576k", "strictatime"}) {
		t.Errorf("lacks %q", lacking)
	}
}
