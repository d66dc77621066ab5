package zfs

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestProperties(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("zfs", `printf 'tank\tatime\toff\tlocal\ntank\tquota\t1024\tlocal\ntank\tmy:note\ton\tlocal\n'`)
	n.Expect("zfs.get tank, =: {fields: value}", "{'tank': {'atime': {'value': False}, 'quota': {'value': 1024}, 'my:note': {'value': 'on'}}}")
	n.ExpectState("zfs.snapshot_absent name: tank", "error: invalid snapshot name: tank")
}
