package partition

import (
	"strings"
	"testing"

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
