package state

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/state/compile"
	"github.com/brine-cm/brine/internal/value"
)

// directArgs are those of the functions that are handed their states.
type directArgs struct {
	module.Lenient
	scopeArgs
}

func (a scopeArgs) highRun(function string, load func(context.Context, *module.Env) (*compile.High, error)) run {
	return run{function: function, scopeArgs: a, compile: func(ctx context.Context, env *module.Env) ([]*module.Chunk, error) {
		high, err := load(ctx, env)
		if err != nil {
			return nil, err
		}
		return high.Compile(env.Config)
	}}
}

type dataArgs struct {
	Data *value.Dict `arg:"data,required" doc:"The states."`
	directArgs
}

func applyHigh(ctx context.Context, env *module.Env, w *host.Writer, a dataArgs) (value.Value, error) {
	return a.highRun("state.high", func(_ context.Context, env *module.Env) (*compile.High, error) {
		return compile.FromData(env, a.Data)
	}).apply(ctx, env, w)
}

type templateArgs struct {
	Template string `arg:"tem,required" doc:"The SLS: its path for state.template, its text for state.template_str."`
	directArgs
}

func applyTemplate(ctx context.Context, env *module.Env, w *host.Writer, a templateArgs) (value.Value, error) {
	path := strings.TrimSuffix(a.Template, ".sls") + ".sls"
	return a.highRun("state.template", func(ctx context.Context, env *module.Env) (*compile.High, error) {
		text, err := env.Host.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("Specified SLS %s on local filesystem cannot be read: %w", path, err)
		}
		return compile.LoadTemplate(ctx, env, render.Template{Name: path, Text: string(text), Saltenv: env.Saltenv(), SLS: path})
	}).apply(ctx, env, w)
}

func applyText(ctx context.Context, env *module.Env, w *host.Writer, a templateArgs) (value.Value, error) {
	return a.highRun("state.template_str", func(ctx context.Context, env *module.Env) (*compile.High, error) {
		return compile.LoadTemplate(ctx, env, render.Template{Name: "<template-str>", Text: a.Template, Saltenv: env.Saltenv()})
	}).apply(ctx, env, w)
}

type singleArgs struct {
	Function string `arg:"fun,required" doc:"The state function, such as pkg.installed."`
	Name     string `arg:"name,required" doc:"The state's name."`
	scopeArgs
	Arguments *value.Dict `arg:"**kwargs" doc:"The state's other arguments."`
}

func applySingle(ctx context.Context, env *module.Env, w *host.Writer, a singleArgs) (value.Value, error) {
	stateModule, function, ok := strings.Cut(a.Function, ".")
	if !ok {
		return nil, fmt.Errorf("'%s' is not a state function such as pkg.installed", a.Function)
	}
	data := value.DictOf("state", stateModule, "fun", function, "name", a.Name)
	data.Update(a.Arguments)
	return a.chunkRun("state.single", data).apply(ctx, env, w)
}

// applyLow returns the state's report alone, without its tag.
func applyLow(ctx context.Context, env *module.Env, w *host.Writer, a dataArgs) (value.Value, error) {
	result, err := a.chunkRun("state.low", a.Data.Copy()).apply(ctx, env, w)
	if _, report, ok := value.OnlyEntry(result); ok {
		return report, err
	}
	return result, err
}

func (a scopeArgs) chunkRun(function string, data *value.Dict) run {
	return run{function: function, scopeArgs: a, compile: func(_ context.Context, env *module.Env) ([]*module.Chunk, error) {
		var problems []error
		for _, key := range []string{"state", "fun", "name"} {
			if !data.Has(key) {
				problems = append(problems, fmt.Errorf(`Missing "%s" data`, key))
			}
		}
		if len(problems) > 0 {
			return nil, errors.Join(problems...)
		}
		chunk := &module.Chunk{ID: data.Text("name"), Module: data.Text("state"), Function: data.Text("fun"), Saltenv: env.Saltenv(), Data: data}
		if data.Has("__id__") {
			chunk.ID = data.Text("__id__")
		}
		if _, err := env.Table.State(env, chunk.FullName()); err != nil {
			return nil, fmt.Errorf("Specified state '%s' was not found: %w", chunk.FullName(), err)
		}
		return []*module.Chunk{chunk}, nil
	}}
}
