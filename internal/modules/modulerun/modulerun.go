// Package modulerun holds the module.* states, which call execution functions.
//
// A call has two styles. The new one has each function as a key, with a list of
// arguments. The old one has the function as the name, and its arguments beside
// it. As in Salt 3007 the keys tell which is meant, so use_superseded changes nothing.
package modulerun

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/returner"
	"github.com/brine-cm/brine/internal/value"
)

// Module declares the module.* states.
func Module() module.Module {
	run := module.DefineState("module.run", "Call execution functions.", planRun)
	wait := module.DefineState("module.wait", "Call execution functions only when a watched state changes.", planWait)
	return module.Module{States: []*module.State{run, run.Alias("module.mod_watch"), wait, wait.Alias("module.watch")}}
}

type args struct {
	Name     string      `arg:"name,required" doc:"In the old style, the function."`
	Returner string      `arg:"returner" doc:"A returner that also gets what each function returns."`
	Calls    *value.Dict `arg:"**kwargs" doc:"In the new style, each function with a list of its arguments. In the old style, the arguments, with m_ before name, fun, names, state and saltenv."`
}

func planWait(context.Context, *module.Env, args) (module.Plan, error) { return module.Plan{}, nil }

func planRun(_ context.Context, env *module.Env, a args) (module.Plan, error) {
	var functions, others []string
	for key := range a.Calls.Named() {
		if strings.Contains(key, ".") {
			functions = append(functions, key)
		} else {
			others = append(others, key)
		}
	}
	// Salt takes a stray key as the old style, and then fails to find the ID as a function.
	if len(functions) == 0 || (len(others) > 0 && env.Has(a.Name)) {
		return planOldStyle(env, a)
	}
	plan, err := planNewStyle(env, functions, a)
	for _, key := range others {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("'%s' has no effect: a function's arguments belong in the list under it", key))
	}
	return plan, err
}

// call calls a function, and tells the returner. One that fails is a warning, since the function has run.
func (a args) call(ctx context.Context, env *module.Env, w *host.Writer, out *module.Outcome, name string, call module.Args) (value.Value, error) {
	result, err := env.Act(ctx, w, name, call)
	if err != nil || a.Returner == "" {
		return result, err
	}
	record := value.DictOf("id", env.Config.ID(), "ret", result, "fun", name, "jid", module.NewJobID(time.Now()))
	if err := returner.Send(ctx, env, []string{strings.TrimSuffix(a.Returner, ".returner")}, "", nil, record); err != nil {
		out.Warnings = append(out.Warnings, err.Error())
	}
	return result, nil
}

// functionOf drops the label that lets a state call one function twice, as in "test.echo:first".
func functionOf(key string) string {
	name, _, _ := strings.Cut(key, ":")
	return name
}

func planNewStyle(env *module.Env, keys []string, a args) (module.Plan, error) {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = functionOf(key)
		function, err := env.Table.Function(env, names[i])
		if missing, ok := errors.AsType[*module.UnavailableError](err); ok {
			return module.Plan{}, errors.New(strings.TrimSpace(fmt.Sprintf("Unavailable function: %s. %s", names[i], missing.Reason())))
		}
		if err := function.Check(listedArgs(a.Calls.Get(key))); err != nil {
			return module.Plan{}, fmt.Errorf("'%s' failed: %w", key, err)
		}
	}
	plan := module.Plan{Name: value.Of(keys), Pending: fmt.Sprintf("Function %s to be executed.", names[0])}
	if len(names) > 1 {
		plan.Pending = fmt.Sprintf("FunctionTrue %s to be executed.", strings.Join(names, ", ")) // Salt's wording, odd as it is
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		var failures, successes []string
		for _, key := range keys {
			result, err := a.call(ctx, env, w, out, functionOf(key), listedArgs(a.Calls.Get(key)))
			switch {
			case err != nil:
				failures = append(failures, fmt.Sprintf("'%s' failed: %v", key, err))
			case result == value.False:
				failures = append(failures, fmt.Sprintf("'%s': False", key))
			case !succeeded(result):
				failures = append(failures, fmt.Sprintf("'%s' failed: %s", key, commentOf(result, value.String(result))))
			default:
				successes = append(successes, key+": "+commentOf(result, "Success"))
				out.Changes.Set(key, result)
			}
		}
		out.Comment = strings.Join(append(failures, successes...), ", ")
		if len(failures) > 0 {
			out.Result = module.Failed
		}
		return nil
	})
	return plan, nil
}

// listedArgs reads the list under a function: its mappings are keywords, and all else is positional.
func listedArgs(list value.Value) module.Args {
	call := module.Args{Keywords: value.NewDict()}
	for _, item := range value.Listify(list) {
		if keywords, ok := item.(*value.Dict); ok {
			call.Keywords.Update(keywords)
		} else {
			call.Positional = append(call.Positional, item)
		}
	}
	return call
}

func commentOf(result value.Value, fallback string) string {
	data, ok := result.(*value.Dict)
	switch {
	case !ok:
		return value.String(result)
	case data.Has("comment"):
		return value.String(data.Get("comment"))
	}
	return fallback
}

// succeeded judges a return: False fails, and so does a mapping that holds, at
// any depth, a "result" of False or a "retcode" other than 0.
func succeeded(result value.Value) bool {
	data, _ := result.(*value.Dict)
	for key, v := range data.Named() {
		_, nested := v.(*value.Dict)
		if (key == "result" && v == value.False) || (key == "retcode" && value.Truth(v)) || (nested && !succeeded(v)) {
			return false
		}
	}
	return result != value.False
}
