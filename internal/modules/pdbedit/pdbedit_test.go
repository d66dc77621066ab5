package pdbedit

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestHashAndFlags(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("pdbedit", "")
	n.Expect("pdbedit.generate_nt_hash password", "'8846F7EAEE8FB117AD06BDD830B7586C'")
	n.ExpectState("pdbedit.managed name: ann, password: x, account_control: Z", "error: flags other than")
	n.ExpectState("pdbedit.managed name: ann", "error: without a password")
}
