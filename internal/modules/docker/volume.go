package docker

import (
	"context"
	"fmt"
	"net/http"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func listVolumes(ctx context.Context, env *module.Env, a filtersArg) (*value.Dict, error) {
	query, err := a.query()
	if err != nil {
		return nil, err
	}
	return engineOf(env).object(ctx, http.MethodGet, "/volumes"+query, nil)
}

type volumeSpec struct {
	Name    string      `arg:"name,required" doc:"The volume."`
	Driver  string      `arg:"driver" doc:"Its driver."`
	Options value.Value `arg:"driver_opts" doc:"The driver's options."`
}

func createVolume(ctx context.Context, env *module.Env, _ *host.Writer, a volumeSpec) (*value.Dict, error) {
	return engineOf(env).object(ctx, http.MethodPost, "/volumes/create", value.DictOf("Name", a.Name, "Driver", a.Driver, "DriverOpts", pairs(a.Options, "=")))
}

type volumeArgs struct {
	volumeSpec
	Force bool `arg:"force" doc:"Replace one that has another driver, and lose its data."`
}

func planVolumePresent(ctx context.Context, env *module.Env, a volumeArgs) (module.Plan, error) {
	plan := module.Plan{Pending: "The volume '" + a.Name + "' will be created"}
	switch old, err := engineOf(env).find(ctx, "volumes", a.Name); {
	case err != nil:
		return tool.Doubtful(plan.Pending, err), nil
	case old == nil:
	case a.Driver == "" || a.Driver == old.Text("Driver"):
		return module.Unchanged("Volume '%s' already exists.", a.Name), nil
	case !a.Force:
		return plan, fmt.Errorf("Driver for existing volume '%s' ('%s') does not match specified driver ('%s') and force is False", a.Name, old.Text("Driver"), a.Driver)
	default:
		plan = tool.OneStep("The volume '"+a.Name+"' will be replaced with a new one using the driver '"+a.Driver+"'", "",
			value.DictOf("removed", true), tool.Calls(env, remover("volumes"), nameArg{a.Name}))
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		created, err := createVolume(ctx, env, w, a.volumeSpec)
		if err == nil {
			created.Delete("Options") // They may hold a share's password.
			out.Changes.Set("created", created)
		}
		return err
	})
	return plan, nil
}

type noVolumeArgs struct {
	Name string   `arg:"name,required" doc:"The volume."`
	_    struct{} `arg:"driver,inert"`
}

func planVolumeAbsent(ctx context.Context, env *module.Env, a noVolumeArgs) (module.Plan, error) {
	if old, err := engineOf(env).find(ctx, "volumes", a.Name); old == nil {
		return module.Unchanged("Volume '%s' already absent", a.Name), err
	}
	return tool.OneStep("The volume '"+a.Name+"' will be removed", "", value.DictOf("removed", true),
		tool.Calls(env, remover("volumes"), nameArg{a.Name})), nil
}
