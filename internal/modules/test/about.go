package test

import (
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
)

func saltVersion(context.Context, *module.Env, module.NoArgs) (string, error) {
	return version.Salt, nil
}

func versions(context.Context, *module.Env, module.NoArgs) (*value.Dict, error) {
	return version.Information(), nil
}

func versionsReport(context.Context, *module.Env, module.NoArgs) (string, error) {
	return version.Report(), nil
}

func confTest(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	if setting := env.Option("test.foo"); setting != nil {
		return setting, nil
	}
	return value.Str("unconfigured"), nil
}

func getOpts(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	return env.Config.Opts, nil
}

func optsWithGrains(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	return env.Config.With(value.DictOf("grains", env.Grains)).Opts, nil
}

type providerArgs struct {
	Module string `arg:"module,required" doc:"The module, such as service."`
}

func provider(_ context.Context, env *module.Env, a providerArgs) (name string, _ error) {
	for _, f := range env.Table.Functions() {
		// Of the packages that add to a module, only one may know its provider.
		if strings.HasPrefix(f.Name, a.Module+".") && (name == "" || name == a.Module) && env.Has(f.Name) {
			name = f.Provider(env)
		}
	}
	return name, nil
}

func providers(_ context.Context, env *module.Env, _ module.NoArgs) (map[string]string, error) {
	modules := map[string]string{}
	for _, f := range env.Table.Functions() {
		if env.Has(f.Name) {
			modules[f.Provider(env)] = f.ModuleName()
		}
	}
	return modules, nil
}
