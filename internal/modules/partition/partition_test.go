package partition

import (
	"os"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/test/sandbox"
)

func TestAnImage(t *testing.T) {
	n := moduletest.New(t, Module())
	sandbox.Need(t, "parted")
	n.Write("disk", strings.Repeat("\x00", 4<<20))
	disk := n.Dir + "/disk"
	n.Do("partition.mklabel " + disk + ", msdos")
	n.Do("partition.mkpart " + disk + ", primary, ext4, 1MiB, 3MiB")
	n.Expect("partition.mkpart "+disk+", primary, ext4, 1MiB, 3MiB rm 1", "error: cannot hold a space")
	described, err := list(t.Context(), n.Env, listArgs{deviceArg{disk}, "MiB"})
	if size := value.Text(value.Traverse(described, "partitions:1:size", ":")); err != nil || size != "2.00MiB" {
		t.Errorf("the partition has the size %q (%v)", size, err)
	}
}

func TestXFS(t *testing.T) {
	n := moduletest.New(t, Module())
	sandbox.Need(t, "mkfs.xfs")
	n.Write("disk", "")
	disk := n.Dir + "/disk"
	if err := os.Truncate(disk, 300<<20); err != nil { // the least that it takes
		t.Fatal(err)
	}
	made, err := n.Call(t.Context(), "xfs.mkfs", module.Positional(disk, "a label"))
	if size := value.Text(value.Traverse(made, "data:bsize", ":")); err != nil || size != "4096" {
		t.Errorf("a block has the size %q (%v)", size, err)
	}
	n.Expect("xfs.mkfs "+disk+", =: {noforce: true}", "error: existing filesystem")
}
