package lvm

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestResizing(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("lvm", "exit 1")
	n.Program("lvdisplay", "echo '  /dev/data/logs:data:3:1:-1:0:24576:3:-1:0:-1:253:0'")
	const state = "lvm.lv_present name: logs, vgname: data, "
	n.ExpectDryRun(state+"size: 10MB", "True | Logical Volume logs already present | {}")
	n.ExpectDryRun(state+"size: 1.5G", "None | Logical Volume logs is set to be resized | {}")
	n.ExpectDryRun(state+"extents: 100%FREE", "True | Logical Volume logs already present, 100%FREE won't be resized. | {}")
	n.ExpectDryRun(state+"extents: 2", "error: 'force' must be True")
	n.ExpectDryRun(state+"size: +1G", "error: Size +1G is invalid")
}
