package acme

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestRefusals(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("certbot", "exit 1")
	n.ExpectState("acme.cert name: example.test, test_cert: true, server: x", "error: not both")
	n.Expect("acme.needs_renewal example.test, force", "True")
	n.Expect("acme.needs_renewal example.test, soon", "error: number of days")
}
