package state

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/state/compile"
	"github.com/brine-cm/brine/internal/value"
)

func showTop(ctx context.Context, env *module.Env, a directArgs) (value.Value, error) {
	return a.within(ctx, env, func(env *module.Env) (any, error) {
		choices, err := compile.Top(ctx, env)
		byEnv := value.NewDict()
		for _, choice := range choices {
			byEnv.Set(choice.Saltenv, value.Of(append(value.Listify(byEnv.Get(choice.Saltenv)), value.Str(choice.SLS))))
		}
		return byEnv, err
	})
}

func loadHighstate(ctx context.Context, env *module.Env) (*compile.High, error) {
	choices, err := compile.Top(ctx, env)
	if err != nil {
		return nil, err
	}
	return compile.Load(ctx, env, choices)
}

func compileHighstate(ctx context.Context, env *module.Env) ([]*module.Chunk, error) {
	high, err := loadHighstate(ctx, env)
	if err != nil {
		return nil, err
	}
	return high.Compile(env.Config)
}

func showHighstate(ctx context.Context, env *module.Env, a directArgs) (value.Value, error) {
	return a.within(ctx, env, func(env *module.Env) (any, error) { return loadHighstate(ctx, env) })
}

func showLowstate(ctx context.Context, env *module.Env, a directArgs) (value.Value, error) {
	return a.within(ctx, env, func(env *module.Env) (any, error) { return compileHighstate(ctx, env) })
}

func showStates(ctx context.Context, env *module.Env, a directArgs) (value.Value, error) {
	return a.within(ctx, env, func(env *module.Env) (any, error) {
		chunks, err := compileHighstate(ctx, env)
		files := value.NewSet()
		for _, chunk := range chunks {
			files.Add(value.Str(chunk.SLS))
		}
		return files.Items(), err
	})
}

func showUsage(ctx context.Context, env *module.Env, a directArgs) (value.Value, error) {
	return a.within(ctx, env, func(env *module.Env) (any, error) {
		choices, err := compile.Top(ctx, env)
		if err != nil {
			return nil, err
		}
		envs, err := compile.Envs(ctx, env)
		usage := value.NewDict()
		for _, saltenv := range envs {
			names, err := module.SLSNames(ctx, env.Upstream, saltenv)
			if err != nil {
				return nil, err
			}
			var used, unused []string
			for _, name := range names {
				if slices.ContainsFunc(choices, func(c compile.Choice) bool { return c.Saltenv == saltenv && c.SLS == name }) {
					used = append(used, name)
				} else {
					unused = append(unused, name)
				}
			}
			usage.Set(saltenv, value.DictOf("used", used, "unused", unused, "count_all", len(names), "count_used", len(used), "count_unused", len(unused)))
		}
		return usage, err
	})
}

type showArgs struct {
	Mods module.CommaList `arg:"mods,required" doc:"The SLS files."`
	directArgs
}

func (a showArgs) load(ctx context.Context, env *module.Env) (*compile.High, error) {
	high, err := loadSLS(ctx, env, a.Mods)
	if err != nil {
		return nil, err
	}
	return high, high.Verify()
}

func (a showArgs) chunks(ctx context.Context, env *module.Env) ([]*module.Chunk, error) {
	high, err := a.load(ctx, env)
	if err != nil {
		return nil, err
	}
	return high.Chunks()
}

func showSLS(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	return a.within(ctx, env, func(env *module.Env) (any, error) { return a.load(ctx, env) })
}

func showLowSLS(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	return a.within(ctx, env, func(env *module.Env) (any, error) { return a.chunks(ctx, env) })
}

func slsExists(ctx context.Context, env *module.Env, a showArgs) (bool, error) {
	shown, err := showSLS(ctx, env, a)
	_, compiled := shown.(*value.Dict)
	return compiled, err
}

type idExistsArgs struct {
	IDs module.CommaList `arg:"ids,required" doc:"The IDs to look for."`
	showArgs
}

func idExists(ctx context.Context, env *module.Env, a idExistsArgs) (value.Value, error) {
	return a.within(ctx, env, func(env *module.Env) (any, error) {
		chunks, err := a.chunks(ctx, env)
		undeclared := func(id string) bool {
			return !slices.ContainsFunc(chunks, func(chunk *module.Chunk) bool { return chunk.ID == id })
		}
		return !slices.ContainsFunc(a.IDs, undeclared), err
	})
}
