package disk

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestHealth(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("iostat", `echo 'Linux 6.1 (web1)'; for load in 1 2; do printf 'avg-cpu: %%user %%idle\n %s.00 9.00\n\nDevice r/s\nsda %s.50\n\n' $load $load; done`)
	n.Program("smartctl", `printf 'ID# ATTRIBUTE_NAME VALUE RAW_VALUE\n  5 Reallocated 100 0\n194 Temperature 064 36 (Min/Max 20/45)\n'`)
	n.Expect("disk.iostat", "{'sda': {'r/s': 2.0}, 'sys': {'%idle': 9.0, '%user': 1.5}}")
	n.Expect("disk.smart_attributes sda, [194], [value, raw_value]", "{194: {'value': 64, 'raw_value': '36 (Min/Max 20/45)'}}")
}

func TestFormattingNeedsProofOfAnEmptyDevice(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("disk", "")
	n.Program("mkfs", "")
	const state = "blockdev.formatted name: $DIR/disk"
	n.Program("blkid", "echo 'cannot probe' >&2; exit 4")
	n.ExpectState(state, "error: cannot probe")
	n.Program("blkid", `printf '%s\n' DEVNAME=/dev/dm-3 'LABEL=ann\"s\ data' TYPE=xfs`)
	n.ExpectState(state, "error: holds a file system of type xfs")
	n.Expect("disk.blkid", `{'/dev/dm-3': {'LABEL': 'ann"s data', 'TYPE': 'xfs'}}`)
	n.Program("blkid", "exit 2")
	n.ExpectDryRun(state, "None | Changes to "+n.Dir+"/disk will be applied  | {}")
}

func TestFATIsFormattedOnlyOnce(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("disk", "")
	n.Program("blkid", `printf '%s\n' DEVNAME=/dev/sdb1 TYPE=vfat`)
	n.ExpectDryRun("blockdev.formatted name: $DIR/disk, fs_type: fat, force: true", "True | "+n.Dir+"/disk already formatted with fat | {}")
}
