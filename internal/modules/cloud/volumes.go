package cloud

import (
	"cmp"
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func volumeFunctions() []*module.Function {
	return []*module.Function{
		module.Query("cloud.volume_list", "Return a provider's volumes, by name.", listVolumes),
		volumeAction("volume_create", "Make volumes. EC2 takes zone, size, type, iops, snapshot, encrypted, kmskeyid and tags."),
		volumeAction("volume_delete", "Delete volumes."),
		volumeAction("volume_attach", "Attach volumes to the machine server_name, as device."),
		volumeAction("volume_detach", "Detach volumes."),
	}
}

func volumeStates() []*module.State {
	return []*module.State{
		module.DefineState("cloud.volume_present", "Have a volume of a name.", planVolumePresent),
		module.DefineState("cloud.volume_absent", "Have no volume of a name.", planVolumeAbsent),
		module.DefineState("cloud.volume_attached", "Have a volume attached to a machine.", planVolumeAttached),
		module.DefineState("cloud.volume_detached", "Have a volume detached.", planVolumeDetached),
	}
}

// callProvider returns the bare answer of a provider's function. w is nil if that changes nothing.
func callProvider(ctx context.Context, env *module.Env, w *host.Writer, provider, function string, arguments *value.Dict) (*value.Dict, error) {
	request := cloudcall.Request{Operation: cloudcall.Call, Provider: cmp.Or(provider, "all"), Function: function}
	request.DryRun = module.IsOn(arguments.Delete("test"))
	request.Arguments = wire.Pack(arguments)
	answer, err := performAsJob(ctx, env, w, request)
	_, byDriver, _ := value.OnlyEntry(answer)
	_, bare, _ := value.OnlyEntry(byDriver)
	mapping, _ := bare.(*value.Dict)
	return mapping, err
}

type providerArgs struct {
	Provider string `arg:"provider,required" doc:"The provider."`
}

func listVolumes(ctx context.Context, env *module.Env, a providerArgs) (*value.Dict, error) {
	return callProvider(ctx, env, nil, a.Provider, "volume_list", value.NewDict())
}

type volumesArgs struct {
	providerArgs
	Names     module.CommaList `arg:"names,required" doc:"The volumes."`
	Arguments *value.Dict      `arg:"**kwargs" doc:"What the driver takes."`
}

func volumeAction(function, doc string) *module.Function {
	return module.Action("cloud."+function, doc, func(ctx context.Context, env *module.Env, w *host.Writer, a volumesArgs) (*value.Dict, error) {
		return a.each(ctx, env, w, function)
	})
}

func (a volumesArgs) each(ctx context.Context, env *module.Env, w *host.Writer, function string) (*value.Dict, error) {
	byName := value.NewDict()
	for _, name := range a.Names {
		arguments := a.Arguments.Copy()
		arguments.Set("name", value.Str(name))
		answer, err := callProvider(ctx, env, w, a.Provider, function, arguments)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		byName.Set(name, answer)
	}
	return byName, nil
}

type volumeArgs struct {
	Name      string      `arg:"name,required" doc:"The volume's name, or its id."`
	Provider  string      `arg:"provider" doc:"The provider, if there are several."`
	Arguments *value.Dict `arg:"**kwargs" doc:"What the driver takes, such as zone and size, or server_name and device."`
}

// find returns nil if there is no such volume.
func (a volumeArgs) find(ctx context.Context, env *module.Env) (*value.Dict, error) {
	found, err := callProvider(ctx, env, nil, a.Provider, "volume_list", value.DictOf("name", a.Name))
	return found.Dict(a.Name), err
}

func (a volumeArgs) plan(env *module.Env, old *value.Dict, function, done string) module.Plan {
	plan := module.Plan{Pending: fmt.Sprintf("Volume %s will be %s.", a.Name, done), Comment: fmt.Sprintf("Volume %s was %s", a.Name, done)}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		answer, err := volumesArgs{providerArgs{a.Provider}, []string{a.Name}, a.Arguments}.each(ctx, env, w, function)
		if err == nil {
			out.Changes.Update(value.DictOf("old", old, "new", answer))
		}
		return err
	})
	return plan
}

func planVolumePresent(ctx context.Context, env *module.Env, a volumeArgs) (module.Plan, error) {
	if volume, err := a.find(ctx, env); err != nil || volume != nil {
		return module.Unchanged("Volume exists: %s", a.Name), err
	}
	return a.plan(env, nil, "volume_create", "created"), nil
}

func planVolumeAbsent(ctx context.Context, env *module.Env, a volumeArgs) (module.Plan, error) {
	volume, err := a.find(ctx, env)
	if err != nil || volume == nil {
		return module.Unchanged("Volume is absent."), err
	}
	return a.plan(env, volume, "volume_delete", "deleted"), nil
}

type attachedArgs struct {
	Server string `arg:"server_name,required" doc:"The machine."`
	volumeArgs
}

// planVolumeAttached leaves a missing volume to its step, since in a dry run an earlier state may be about to make it.
func planVolumeAttached(ctx context.Context, env *module.Env, a attachedArgs) (module.Plan, error) {
	volume, err := a.find(ctx, env)
	switch {
	case err != nil:
		return module.Plan{}, err
	case isAttachedTo(volume, a.Server):
		return module.Unchanged("Volume %s is already attached: %s", a.Name, value.Repr(volume.Get("attachments"))), nil
	case value.Truth(volume.Get("attachments")):
		return module.Plan{}, fmt.Errorf("Volume %s is attached to another machine: %s", a.Name, value.Repr(volume.Get("attachments")))
	}
	a.Arguments.Set("server_name", value.Str(a.Server))
	return a.plan(env, volume, "volume_attach", "attached"), nil
}

type detachedArgs struct {
	Server string `arg:"server_name" doc:"Detach it only from this machine."`
	volumeArgs
}

func planVolumeDetached(ctx context.Context, env *module.Env, a detachedArgs) (module.Plan, error) {
	switch volume, err := a.find(ctx, env); {
	case err != nil || volume == nil:
		return module.Unchanged("Volume %s does not exist", a.Name), err
	case !value.Truth(volume.Get("attachments")):
		return module.Unchanged("Volume %s is not currently attached to anything.", a.Name), nil
	case a.Server != "" && !isAttachedTo(volume, a.Server):
		return module.Unchanged("Volume %s is not attached to %s.", a.Name, a.Server), nil
	default:
		return a.plan(env, volume, "volume_detach", "detached"), nil
	}
}

func isAttachedTo(volume *value.Dict, machine string) bool {
	for _, item := range value.Listify(volume.Get("attachments")) {
		if attachment, _ := item.(*value.Dict); attachment.Text("server_name") == machine || attachment.Text("server_id") == machine {
			return true
		}
	}
	return false
}
