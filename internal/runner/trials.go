package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// trialFunctions are for trying out a master, and what calls it.
func trialFunctions() []*module.Function {
	return []*module.Function{
		module.Query("test.arg", "Return the arguments.", echoArgs),
		module.Query("test.raw_arg", "Another name for test.arg.", echoArgs),
		module.Query("test.get_opts", "Return the master's settings.", allSettings),
		module.Query("test.sleep", "Wait, and return True.", sleep),
		module.Query("test.metasyntactic", "Return placeholder names.", metasyntactic),
		module.Query("test.stdout_print", "Print foo, and return bar.", printFoo),
		errorFunction(),
	}
}

// errorFunction is both a runner and a wheel function.
func errorFunction() *module.Function {
	return module.Query("error.error", "Fail with a message, if an error's name is given.", raise)
}

func printFoo(_ context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	_, err := fmt.Fprintln(callOf(env).caller.Stdout, "foo")
	return "bar", err
}

func echoArgs(_ context.Context, _ *module.Env, a passedArgs) (*value.Dict, error) {
	return value.DictOf("args", value.NewList(a.Positional...), "kwargs", a.Keywords), nil
}

type sleepArgs struct {
	Seconds float64 `arg:"s_time" default:"10" doc:"How long, in seconds."`
}

func sleep(ctx context.Context, _ *module.Env, a sleepArgs) (bool, error) {
	return true, module.Sleep(ctx, module.Seconds(a.Seconds))
}

type localityArgs struct {
	Locality string `arg:"locality" default:"us" doc:"Whose: us or uk."`
}

func metasyntactic(_ context.Context, _ *module.Env, a localityArgs) (value.Value, error) {
	return value.OrNone(value.DictOf(
		"us", []string{"foo", "bar", "baz", "qux", "quux", "quuz", "corge", "grault", "garply", "waldo", "fred", "plugh", "xyzzy", "thud"},
		"uk", []string{"wibble", "wobble", "wubble", "flob"},
	).Get(a.Locality)), nil
}

type raiseArgs struct {
	Name    string `arg:"name" doc:"The error's name."`
	Message string `arg:"message" doc:"Its text."`
}

func raise(_ context.Context, _ *module.Env, a raiseArgs) (*value.Dict, error) {
	if a.Name != "" {
		return nil, errors.New(a.Name + ": " + a.Message)
	}
	return value.NewDict(), nil
}
