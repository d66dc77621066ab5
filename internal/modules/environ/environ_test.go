package environ_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/environ"
)

func TestFunctions(t *testing.T) {
	n := moduletest.New(t, environ.Module())
	n.Expect("environ.setval STAGE, test", "'test'")
	n.Expect("environ.has_value STAGE, live", "False")
	n.Expect("environ.item [STAGE, UNSET_HERE]", "{'STAGE': 'test', 'UNSET_HERE': ''}")
	n.Expect("environ.setval STAGE, false, true", "None")
	n.Expect("environ.get STAGE, gone", "'gone'")
	n.Expect("environ.setenv {STAGE: x, PORT: 80}", "error: PORT must be a string")
	n.Expect("environ.has_value STAGE", "False")
	n.Expect("environ.setval A=B, x", "error: cannot be set")
}

func TestState(t *testing.T) {
	const call = "environ.setenv name: STAGE, value: test"
	n := moduletest.New(t, environ.Module())
	n.ExpectDryRun(call, "None | Environ values will be changed | {'STAGE': 'test'}")
	n.ExpectState(call, "True | Environ values were set | {'STAGE': 'test'}")
	n.ExpectState(call, "True | Environ values were already set with the correct values | {}")
	n.ExpectDryRun(call, "True | Environ values are already set with the correct values | {}")
}
