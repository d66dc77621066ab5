package health

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestDiskStatus(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("df", `printf 'Filesystem 1024-blocks Used Available Capacity Mounted on\n//nas/a share 1000 301 699 31%% /mnt/a b\n'`)
	n.ExpectState("disk.status name: $DIR, maximum: 31%", "True | Disk used space in acceptable range | {}")
	n.ExpectState("disk.status name: $DIR, minimum: 69, free: true", "True | Disk used space in acceptable range | {}")
	n.ExpectState("disk.status name: $DIR, maximum: 300, absolute: true", "error: Disk used space is above maximum of 300 KB at 301 KB")
	n.Program("df", `echo Filesystem; echo 'stale handle' >&2; exit 1`)
	n.ExpectState("disk.status name: $DIR, maximum: 31", "error: stale handle")
}
