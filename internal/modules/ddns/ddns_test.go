package ddns

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestNothingBecomesACommand(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("dig", "")
	n.Program("nsupdate", "cat >&2; exit 2")
	n.Expect(`ddns.update example.test, www, 60, A, "10.0.0.1\nupdate delete example.test"`, "error: a record's data")
	n.Expect("ddns.update example.test, www, 60, CNAME, web", "error: update add www.example.test. 60 CNAME web.example.test.")
	n.Expect("ddns.delete example.test, www", "None")
}

func TestARefusalIsNoProofOfAbsence(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("dig", "echo ';; ->>HEADER<<- opcode: QUERY, status: REFUSED, id: 1'")
	n.Program("nsupdate", "")
	n.Expect("ddns.delete example.test, www", "error: will not tell about www.example.test.: REFUSED")
	n.Expect("ddns.update example.test, www, 60, A, 10.0.0.1", "True")
}
