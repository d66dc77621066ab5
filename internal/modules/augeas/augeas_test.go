package augeas

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestQueries(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("augtool", `printf '/files/a/1\n/files/a/1/name = "x \\"y\\""\n/files/a/10 = "z"\n'`)
	n.Expect("augeas.match '/files/a/*'", "{'/files/a/1': None, '/files/a/10': 'z'}")
	n.Expect("augeas.tree /files/a", `{'/files/a/1': None, '/files/a/1/name': 'x "y"', '/files/a/10': 'z'}`)
	n.ExpectState("augeas.change name: x, changes: [load all]", "error: not supported")
}
