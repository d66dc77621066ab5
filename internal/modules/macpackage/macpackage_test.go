package macpackage

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestVersionCheck(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("pkgutil", "")
	n.Program("demo", "echo 7.2.1")
	n.ExpectState("macpackage.installed name: /demo.pkg, version_check: 'demo --version=7.[0-9]'", "True | Version already matches 7.[0-9] | {}")
}
