// Package loop holds the states that call a function until its result is as wanted.
package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the loop states.
func Module() module.Module {
	return module.Module{States: []*module.State{
		module.DefineState("loop.until", "Call a function until a Python expression about its result is true.", planUntil),
		module.DefineState("loop.until_no_eval", "Call a function until it returns what is expected.", planUntilExpected),
	}}
}

var errTimedOut = errors.New("timed out")

type patience struct{ period, timeout float64 }

// repeat calls a function until its result is accepted, and returns how often it did.
func (p patience) repeat(ctx context.Context, call func() (value.Value, error), accept func(value.Value) (bool, error)) (attempts int, err error) {
	for deadline := time.Now().Add(module.Seconds(p.timeout)); time.Now().Before(deadline); {
		attempts++
		result, err := call()
		if err != nil {
			return attempts, err
		}
		if isAccepted, err := accept(result); isAccepted || err != nil {
			return attempts, err
		}
		if err := module.Sleep(ctx, module.Seconds(p.period)); err != nil {
			return attempts, err
		}
	}
	return attempts, errTimedOut
}

type untilArgs struct {
	Function  string        `arg:"name,required" doc:"The function."`
	Args      []value.Value `arg:"m_args" doc:"Its arguments."`
	Keywords  *value.Dict   `arg:"m_kwargs" doc:"Its keyword arguments."`
	Condition string        `arg:"condition,required" doc:"An expression, in which m_ret is the result. It runs in the machine's Python."`
	Period    float64       `arg:"period" default:"1" doc:"Seconds between calls."`
	Timeout   float64       `arg:"timeout" default:"60" doc:"Seconds after which the state fails."`
}

const evaluateInPython = "#!py\ndef run():\n    return {'met': bool(eval(context['condition'], {**globals(), 'm_ret': context['m_ret']}))}\n"

func planUntil(_ context.Context, env *module.Env, a untilArgs) (module.Plan, error) {
	if !env.Has(a.Function) {
		return module.Plan{}, fmt.Errorf("Cannot find module %s", a.Function)
	}
	plan := module.Plan{Pending: "The execution module " + a.Function + " will be run", Comment: "Condition " + a.Condition + " was met"}
	plan.Do(func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
		_, err := patience{a.Period, a.Timeout}.repeat(ctx, caller(ctx, env, w, a.Function, a.Args, a.Keywords), func(result value.Value) (bool, error) {
			verdict, err := env.Act(ctx, w, "slsutil.renderer", module.Args{Keywords: value.DictOf("string", evaluateInPython, "condition", a.Condition, "m_ret", result)})
			return value.Traverse(verdict, "met", ":") == value.True, err
		})
		if errors.Is(err, errTimedOut) {
			return errors.New("Timed out while waiting for condition " + a.Condition)
		}
		return err
	})
	return plan, nil
}

func caller(ctx context.Context, env *module.Env, w *host.Writer, function string, args []value.Value, keywords *value.Dict) func() (value.Value, error) {
	return func() (value.Value, error) {
		return env.Act(ctx, w, function, module.Args{Positional: args, Keywords: keywords})
	}
}

type expectedArgs struct {
	Function string        `arg:"name,required" doc:"The function."`
	Expected value.Value   `arg:"expected,required" doc:"What its result is compared with."`
	Operator string        `arg:"compare_operator" default:"eq" doc:"eq, ne, lt, le, gt, ge, contains, data.subdict_match, or a function of the result and expected."`
	Timeout  float64       `arg:"timeout" default:"60" doc:"Seconds after which the state fails."`
	Period   float64       `arg:"period" default:"1" doc:"Seconds between calls."`
	Delay    float64       `arg:"init_wait" doc:"Seconds before the first call."`
	Args     []value.Value `arg:"args" doc:"The function's arguments."`
	Keywords *value.Dict   `arg:"kwargs" doc:"Its keyword arguments."`
}

// comparison returns how a result is compared, or nil if the operator is not built in.
func (a expectedArgs) comparison() func(value.Value) (bool, error) {
	switch a.Operator {
	case "eq", "ne":
		return func(result value.Value) (bool, error) {
			return value.Equal(result, a.Expected) == (a.Operator == "eq"), nil
		}
	case "lt", "le", "gt", "ge":
		return func(result value.Value) (bool, error) {
			order, err := value.Compare(result, a.Expected)
			return map[string]bool{"lt": order < 0, "le": order <= 0, "gt": order > 0, "ge": order >= 0}[a.Operator], err
		}
	case "contains":
		return func(result value.Value) (bool, error) {
			if text, isText := result.(value.Str); isText {
				return strings.Contains(string(text), value.Text(a.Expected)), nil
			}
			items, _ := value.Items(result)
			return value.Contains(items, a.Expected), nil
		}
	case "data.subdict_match":
		return func(result value.Value) (bool, error) {
			mapping, _ := result.(*value.Dict)
			return match.Subject{Data: mapping}.Matches("data", a.Expected)
		}
	}
	return nil
}

func planUntilExpected(_ context.Context, env *module.Env, a expectedArgs) (module.Plan, error) {
	accept := a.comparison()
	if !env.Has(a.Function) {
		return module.Plan{}, fmt.Errorf("Module.function %q is unavailable.", a.Function)
	} else if accept == nil && !env.Has(a.Operator) {
		return module.Plan{}, fmt.Errorf("Invalid operator %q supplied.", a.Operator)
	}
	plan := module.Plan{Pending: fmt.Sprintf(`Would have waited for "%s" to produce "%s".`, a.Function, value.String(a.Expected))}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if accept == nil {
			accept = func(result value.Value) (bool, error) {
				verdict, err := env.Act(ctx, w, a.Operator, module.Positional(result, a.Expected))
				return value.Truth(verdict), err
			}
		}
		if err := module.Sleep(ctx, module.Seconds(a.Delay)); err != nil {
			return err
		}
		attempts, err := patience{a.Period, a.Timeout}.repeat(ctx, caller(ctx, env, w, a.Function, a.Args, a.Keywords), accept)
		if errors.Is(err, errTimedOut) {
			return fmt.Errorf("Call did not produce the expected result after %d attempts", attempts)
		}
		out.Comment = fmt.Sprintf("Call provided the expected results in %d attempts", attempts)
		return err
	})
	return plan, nil
}
