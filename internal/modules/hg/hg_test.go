package hg

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestStatus(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("hg", `printf 'M a b\n? c\n? d\n'`)
	n.Expect("hg.status /", "{'modified': ['a b'], 'not tracked': ['c', 'd']}")
	n.ExpectState("hg.latest name: /origin, target: /etc", "error: not empty")
}
