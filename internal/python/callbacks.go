package python

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
)

// serve answers a request of the host's.
func (c caller) serve(ctx context.Context, verb string, a arguments) (any, error) {
	isAboutStates := a.text(0) == "state"
	keywords, _ := a.at(2).(*value.Dict)
	switch verb {
	case "whole":
		return c.data(a.text(0)).Copy(), nil
	case "item":
		found := value.NewDict()
		if item, ok := c.data(a.text(0)).Lookup(a.at(1)); ok {
			found.Put(a.at(1), item)
		}
		return found, nil
	case "has":
		return c.lookUp(a.text(0), a.text(1)), nil
	case "names":
		var names []string
		for _, declaration := range c.env.Available(isAboutStates) {
			names = append(names, declaration.Name)
		}
		return names, nil
	case "call", "built_in":
		return c.envFor(verb, a.text(0)).Call(ctx, a.text(0), module.Args{Positional: value.Listify(a.at(1)), Keywords: keywords})
	case "runner", "wheel":
		return c.runRunner(ctx, module.RunnerCall{
			Wheel: verb == "wheel", Function: a.text(0), Args: module.Args{Positional: value.Listify(a.at(1)), Keywords: keywords},
			DryRun: c.env.Config.Bool("test"), Incidental: value.Truth(a.at(3)),
		})
	case "state":
		return c.runState(ctx, a.text(0), value.Listify(a.at(1)), keywords.Copy())
	}
	return c.serveLibrary(ctx, verb, a)
}

// envFor returns the Env in which to find a function: without the plug-ins, if the built-in one is wanted and they hide it.
func (c caller) envFor(verb, function string) *module.Env {
	if name, _, _ := strings.Cut(function, "."); verb != "built_in" || !c.env.HasPlugin(name) {
		return c.env
	}
	env := *c.env
	env.Plugins = nil
	if !env.Has(function) { // an extension's
		return c.env
	}
	return &env
}

// lookUp reports whether a state or function exists. For a function in Python it returns the file's path.
func (c caller) lookUp(verb, name string) any {
	if verb == "state" {
		_, err := c.env.Table.State(c.env, name)
		return err == nil
	}
	env := c.envFor(verb, name)
	function, err := env.Table.Function(env, name)
	if plugins, ok := env.Plugins.(Plugins); ok && err == nil && function.IsPlugin && verb == "call" {
		return indexOf(env, Kind(plugins)).paths[function]
	}
	return err == nil
}

// kindOf names the cause of a failure, by which the host picks an exception.
func kindOf(err error) string {
	switch _, isAboutArguments := errors.AsType[*module.ArgumentError](err); {
	case isAboutArguments:
		return "arguments"
	case errors.Is(err, fs.ErrNotExist):
		return "missing"
	case errors.Is(err, fs.ErrPermission):
		return "permission"
	}
	return ""
}

// serveLibrary answers for the modules under salt.
func (c caller) serveLibrary(ctx context.Context, verb string, a arguments) (any, error) {
	switch verb {
	case "version":
		return version.Salt, nil
	case "config":
		return c.loadConfig(ctx, a.text(0), a.text(1))
	case "event":
		data, _ := a.at(1).(*value.Dict)
		if onEvent := OriginOf(c.env.Job).OnEvent; onEvent != nil && data != nil {
			return nil, onEvent(ctx, a.text(0), data)
		}
		return nil, errors.New("only a runner has __jid_event__, and an event's data is a dict")
	}
	return nil, fmt.Errorf("Brine has no request %q", verb)
}

// loadConfig reads the settings of a minion or a master from the folder of a file.
func (c caller) loadConfig(ctx context.Context, role, path string) (_ *value.Dict, err error) {
	dir := filepath.Dir(path)
	if path == "" {
		dir = c.env.Config.Dir()
	}
	var cfg *config.Config
	if role == "master" {
		cfg, _, err = config.LoadMaster(dir, nil)
	} else {
		cfg, _, err = config.LoadMinion(ctx, dir, nil)
	}
	if err != nil {
		return nil, err
	}
	return cfg.Opts, nil
}

func (c caller) data(name string) *value.Dict {
	switch name {
	case "grains":
		return c.env.Grains
	case "pillar":
		return c.env.Pillar
	}
	return c.env.Config.Opts
}

// runRunner serves salt.client, salt.runner and salt.wheel.
func (c caller) runRunner(ctx context.Context, call module.RunnerCall) (*value.Dict, error) {
	result, err := c.env.Runners.Run(ctx, call)
	if err == nil && result.Value == nil {
		err = errors.New(strings.Join(result.Problems, "\n"))
	}
	return value.DictOf("jid", result.JobID, "return", result.Value, "success", !result.Failed()), err
}

// runState is a call through __states__. In a dry run it only plans.
func (c caller) runState(ctx context.Context, name string, positional []value.Value, data *value.Dict) (*value.Dict, error) {
	state, err := c.env.Table.State(c.env, name)
	if err != nil {
		return nil, err
	}
	params := state.Signature().Params
	if c.env.Turn == nil || len(positional) > len(params) {
		return nil, fmt.Errorf("%s must be called from a state, with at most %d positional arguments", name, len(params))
	}
	for i, argument := range positional {
		data.Set(params[i].Name, argument)
	}
	env, turn, chunk := *c.env, *c.env.Turn, *c.env.Turn.Chunk
	chunk.Data, turn.Chunk, env.Turn = data, &chunk, &turn
	planner, unknown, err := state.Bind(data)
	if len(unknown) > 0 && !state.Signature().Lenient {
		err = unknown[0]
	}
	var plan module.Plan
	if err == nil {
		plan, err = planner(ctx, &env)
	}
	var out module.Outcome
	switch {
	case err != nil:
		out = module.Outcome{Result: module.Failed, Comment: err.Error()}
	case c.writer == nil:
		out = plan.DryRun(ctx)
	default:
		out = plan.Apply(ctx, c.writer)
	}
	return value.DictOf("name", data.Get("name"), "result", out.Result, "changes", out.Changes.Copy(), "comment", out.Comment), nil
}
