// Package environ has the functions and the state for the environment
// variables that a job's commands start with.
package environ

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the environ functions and state.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("environ.get", "Return an environment variable.", get),
			module.Query("environ.has_value", "Tell whether a variable is set, and perhaps to what.", hasValue),
			module.Query("environ.item", "Return the named variables.", item),
			module.Query("environ.items", "Return all variables.", items),
			module.Action("environ.setval", "Set a variable for the rest of the job.", setval),
			module.Action("environ.setenv", "Set several variables for the rest of the job.", setenv),
		},
		States: []*module.State{
			module.DefineState("environ.setenv", "Set variables for the rest of the run.", planSetenv),
		},
	}
}

type keyArg struct {
	Key string `arg:"key,required" doc:"The variable's name."`
}

type defaultArg struct {
	Default value.Value `arg:"default" doc:"The result for a variable that is not set; an empty string if not given."`
}

func (a defaultArg) lookup(env *module.Env, name string) value.Value {
	if text, isSet := env.Host.LookupEnv(name); isSet {
		return value.Str(text)
	}
	return cmp.Or(a.Default, value.Of(""))
}

type getArgs struct {
	keyArg
	defaultArg
}

func get(_ context.Context, env *module.Env, a getArgs) (value.Value, error) {
	return a.lookup(env, a.Key), nil
}

type hasValueArgs struct {
	keyArg
	Value *string `arg:"value" doc:"The value that it must have."`
}

func hasValue(_ context.Context, env *module.Env, a hasValueArgs) (bool, error) {
	text, isSet := env.Host.LookupEnv(a.Key)
	return isSet && (a.Value == nil || *a.Value == text), nil
}

type itemArgs struct {
	Keys []string `arg:"keys,required" doc:"One name or a list of names."`
	defaultArg
}

func item(_ context.Context, env *module.Env, a itemArgs) (*value.Dict, error) {
	found := value.NewDict()
	for _, name := range a.Keys {
		found.Set(name, a.lookup(env, name))
	}
	return found, nil
}

func items(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	return variables(env.Host), nil
}

func variables(h *host.Reader) *value.Dict {
	all := value.NewDict()
	for _, variable := range h.Environ() {
		name, text, _ := strings.Cut(variable, "=")
		all.Set(name, value.Str(text))
	}
	return all
}

type unsetArg struct {
	FalseUnsets bool `arg:"false_unsets" doc:"Let False remove a variable, rather than empty it."`
}

type setOptions struct {
	unsetArg
	ClearAll bool     `arg:"clear_all" doc:"Treat every other variable as if it were given as False."`
	_        struct{} `arg:"update_minion,inert"`
	_        struct{} `arg:"permanent,inert"`
}

// resolve turns what the user asked for into the text of each variable, or None to remove it.
func (o setOptions) resolve(h *host.Reader, wanted *value.Dict) (*value.Dict, error) {
	var cleared value.Value = value.Str("")
	if o.FalseUnsets {
		cleared = value.None
	}
	settings := value.NewDict()
	for name := range variables(h).Named() {
		if o.ClearAll && !wanted.Has(name) {
			settings.Set(name, cleared)
		}
	}
	for name, v := range wanted.Named() {
		text, isText := value.Unwrap(v).(value.Str)
		switch flag, isBool := v.(value.Bool); {
		case name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(string(text), "\x00"):
			return nil, fmt.Errorf("%q cannot be set: a name must not be empty or hold \"=\", and no part may hold NUL", name)
		case isText:
			settings.Set(name, text)
		case isBool && !bool(flag):
			settings.Set(name, cleared)
		default:
			return nil, fmt.Errorf("the value of %s must be a string or False, not a %s; put it in quotes", name, v.TypeName())
		}
	}
	return settings, nil
}

func apply(w *host.Writer, settings *value.Dict) {
	for name, v := range settings.Named() {
		if value.IsNone(v) {
			w.Unsetenv(name)
		} else {
			w.Setenv(name, value.Text(v))
		}
	}
}

type setenvArgs struct {
	Environ *value.Dict `arg:"environ,required" doc:"The names, each with a string or False."`
	setOptions
}

func setenv(_ context.Context, env *module.Env, w *host.Writer, a setenvArgs) (*value.Dict, error) {
	settings, err := a.resolve(env.Host, a.Environ)
	apply(w, settings)
	return settings, err
}

type setvalArgs struct {
	keyArg
	Val value.Value `arg:"val,required" doc:"A string, or False."`
	unsetArg
	_ struct{} `arg:"permanent,inert"`
}

func setval(ctx context.Context, env *module.Env, w *host.Writer, a setvalArgs) (value.Value, error) {
	settings, err := setenv(ctx, env, w, setenvArgs{value.DictOf(a.Key, a.Val), setOptions{unsetArg: a.unsetArg}})
	return settings.Get(a.Key), err
}

type stateArgs struct {
	Name  string      `arg:"name,required" doc:"The variable, unless value is a dictionary."`
	Value value.Value `arg:"value,required" doc:"A string, False, or a dictionary of those by name."`
	setOptions
}

func planSetenv(_ context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	wanted, isDict := a.Value.(*value.Dict)
	if !isDict {
		wanted = value.DictOf(a.Name, a.Value)
	}
	settings, err := a.resolve(env.Host, wanted)
	if err != nil {
		return module.Plan{}, err
	}
	plan := module.Plan{Comment: "Environ values were set", Pending: "Environ values will be changed"}
	current := variables(env.Host)
	for name, v := range settings.Named() {
		if !value.Equal(current.Get(name), v) {
			plan.Predict(name, v)
		}
	}
	if plan.Changes == nil {
		plan.Comment = "Environ values were already set with the correct values"
		plan.Preview = func(_ context.Context, out *module.Outcome) error {
			out.Comment = "Environ values are already set with the correct values"
			return nil
		}
		return plan, nil
	}
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		apply(w, settings)
		out.Changes.Update(settings)
		return nil
	})
	return plan, nil
}
