package modulerun

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func planOldStyle(env *module.Env, a args) (module.Plan, error) {
	function, err := env.Table.Function(env, a.Name)
	if missing, ok := errors.AsType[*module.UnavailableError](err); ok {
		return module.Plan{}, errors.New(strings.TrimSuffix(fmt.Sprintf("Module function %s is not available: %s", a.Name, missing.Reason()), ": "))
	}
	call, warnings, err := siblingArgs(function, a.Calls)
	if err == nil {
		err = function.Check(call)
	}
	if problem, ok := errors.AsType[*module.ArgumentError](err); ok && problem.Missing {
		err = fmt.Errorf("The following arguments are missing: %s", writtenName(problem.Argument))
	}
	plan := module.Plan{
		Pending:  fmt.Sprintf("Module function %s is set to execute", a.Name),
		Comment:  fmt.Sprintf("Module function %s executed", a.Name),
		Warnings: warnings,
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		result, err := a.call(ctx, env, w, out, a.Name, call)
		if err != nil {
			return fmt.Errorf("Module function %s threw an exception. Exception: %w", a.Name, err)
		}
		out.Changes.Set("ret", result)
		if !succeeded(result) {
			out.Result = module.Failed
		}
		return nil
	})
	return plan, err
}

// writtenName is how the old style spells an argument whose own name belongs to the state.
func writtenName(argument string) string {
	switch argument {
	case "name", "fun", "names", "state", "saltenv":
		return "m_" + argument
	}
	return argument
}

// siblingArgs picks the function's arguments from those of the state. As in Salt,
// further keywords must be under "kwargs".
func siblingArgs(function *module.Function, written *value.Dict) (call module.Args, warnings []string, err error) {
	signature := function.Signature()
	call.Keywords = value.NewDict()
	var rest []value.Value
	for key, v := range written.Named() {
		name := strings.TrimPrefix(key, "m_")
		if writtenName(name) != key {
			name = key
		}
		switch extra, isMapping := v.(*value.Dict); {
		case signature.Param(name) != nil:
			call.Keywords.Set(name, v)
		case signature.Rest != nil && signature.Rest.Name == "*"+name:
			rest = value.Listify(v)
		case name == "kwargs" && isMapping:
			call.Keywords.Update(extra)
		case name == "kwargs":
			return call, nil, errors.New("'kwargs' must be a dict.")
		default:
			problem := module.ArgumentError{Problem: fmt.Sprintf("%s has no argument '%s'", function.Name, key), Hint: diag.Nearest(key, signature.Names())}
			warnings = append(warnings, problem.Error())
		}
	}
	if len(rest) > 0 {
		for _, p := range signature.Positional() {
			given := call.Keywords.Delete(p.Name)
			if given == nil {
				given = p.Default
			}
			call.Positional = append(call.Positional, value.OrNone(given))
		}
		call.Positional = append(call.Positional, rest...)
	}
	return call, warnings, nil
}
