package state

import (
	"cmp"
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

const defaultRequest = "default"

func requestsPath(env *module.Env) string { return env.Config.CachePath("state_requests.json") }

type requestArgs struct {
	Mods    value.Value `arg:"mods" doc:"The SLS files. Without any, the highstate."`
	Name    string      `arg:"name" default:"default" doc:"The name to keep the request under."`
	Options *value.Dict `arg:"**kwargs" doc:"Further arguments of state.apply."`
}

func request(ctx context.Context, env *module.Env, w *host.Writer, a requestArgs) (value.Value, error) {
	a.Options.Set("test", value.True)
	preview, err := env.Act(ctx, w, "state.apply", module.Args{Positional: []value.Value{a.Mods}, Keywords: a.Options})
	if err != nil {
		return nil, err
	}
	return preview, editRecord(w, requestsPath(env), func(requests *value.Dict) {
		requests.Set(a.Name, value.DictOf("test_run", preview, "mods", a.Mods, "kwargs", a.Options))
	})
}

type runRequestArgs struct {
	Name    string      `arg:"name" doc:"The request; without a name, the default one."`
	Options *value.Dict `arg:"**kwargs" doc:"Arguments of state.apply, which replace the request's."`
}

func runRequest(ctx context.Context, env *module.Env, w *host.Writer, a runRequestArgs) (value.Value, error) {
	name := cmp.Or(a.Name, defaultRequest)
	requests, err := readRecord(env.Host, requestsPath(env))
	if err != nil || !requests.Has(name) {
		return value.NewDict(), err
	}
	options := requests.Dict(name).Dict("kwargs").Copy()
	options.Delete("test")
	options.Update(a.Options)
	result, err := env.Act(ctx, w, "state.apply", module.Args{Positional: []value.Value{requests.Dict(name).Get("mods")}, Keywords: options})
	if err != nil || value.Truth(options.Get("test")) {
		return result, err
	}
	return result, editRecord(w, requestsPath(env), func(requests *value.Dict) { requests.Delete(name) })
}

type requestNameArgs struct {
	Name string `arg:"name" doc:"The request; without a name, all of them."`
}

func checkRequest(_ context.Context, env *module.Env, a requestNameArgs) (value.Value, error) {
	requests, err := readRecord(env.Host, requestsPath(env))
	switch {
	case err != nil || a.Name == "" || requests.Len() == 0:
		return requests, err
	case !requests.Has(a.Name):
		return nil, fmt.Errorf("there is no request named '%s'", a.Name)
	}
	return requests.Get(a.Name), nil
}

func clearRequest(_ context.Context, env *module.Env, w *host.Writer, a requestNameArgs) (bool, error) {
	cleared := true
	err := editRecord(w, requestsPath(env), func(requests *value.Dict) {
		if a.Name == "" || requests.Len() == 0 {
			requests.Clear()
		} else {
			cleared = requests.Delete(a.Name) != nil
		}
	})
	return cleared, err
}
