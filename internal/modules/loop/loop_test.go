package loop

import (
	"context"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestUntilExpected(t *testing.T) {
	calls := 0
	count := module.Query("test.count", "Count its calls.", func(context.Context, *module.Env, module.NoArgs) (int, error) {
		calls++
		return calls, nil
	})
	n := moduletest.New(t, Module(), module.Module{Functions: []*module.Function{count}})
	const state = "loop.until_no_eval name: test.count, expected: 3, period: 0, compare_operator: "
	n.ExpectDryRun(state+"ge", `None | Would have waited for "test.count" to produce "3". | {}`)
	n.ExpectState(state+"ge", "True | Call provided the expected results in 3 attempts | {}")
	n.ExpectState(state+"about", `error: Invalid operator "about"`)
}
