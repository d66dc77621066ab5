package pkg

import (
	"context"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type watchArgs struct {
	Name     string      `arg:"name,required" doc:"The package."`
	Function string      `arg:"sfun" doc:"The function of the watching state."`
	Rest     *value.Dict `arg:"**kwargs" doc:"That function's arguments."`
}

// planWatch plans the watching state once more.
func planWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Plan, error) {
	if !slices.Contains([]string{"installed", "latest", "removed", "purged"}, a.Function) {
		return module.Plan{}, fmt.Errorf("pkg.%s does not work with the watch requisite", a.Function)
	}
	watcher, err := env.Table.State(env, "pkg."+a.Function)
	if err != nil {
		return module.Plan{}, err
	}
	a.Rest.Set("name", value.Str(a.Name))
	plan, _, err := watcher.Bind(a.Rest) // Its own turn has warned of unknown keywords.
	if err != nil {
		return module.Plan{}, err
	}
	return plan(ctx, env)
}
