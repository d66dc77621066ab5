package sysfs

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestReadAndWrite(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("queue/depth", "4\n")
	n.Expect("sysfs.write $DIR/queue/depth, 8", "True")
	n.Expect("sysfs.read $DIR/queue", "{'depth': 8}")
	n.Expect("sysfs.read $DIR/nothing", "False")
}
