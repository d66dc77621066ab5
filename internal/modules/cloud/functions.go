package cloud

import (
	"cmp"
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Performer carries a request out, and fails the job for its problems. w is nil if the request changes nothing.
type Performer func(ctx context.Context, env *module.Env, w *host.Writer, request cloudcall.Request) (value.Value, error)

// Functions returns those that a minion and the master's runner have alike.
func Functions(p Performer) []*module.Function {
	return []*module.Function{
		p.lister("cloud.list_sizes", "Return the sizes that providers offer.", "avail_sizes"),
		p.lister("cloud.list_images", "Return the images that providers offer.", "avail_images"),
		p.lister("cloud.list_locations", "Return the locations that providers offer.", "avail_locations"),
		p.query("cloud.query", "Return every provider's machines.", "list_nodes"),
		p.query("cloud.full_query", "Return every provider's machines, in full.", "list_nodes_full"),
		p.query("cloud.select_query", "Return the fields that query.selection names, of every provider's machines.", "list_nodes_select"),
		module.Action("cloud.profile", "Make machines from a profile. It fails for one that exists.", p.profile),
		module.Action("cloud.create", "Make machines without a profile.", p.create),
		module.Action("cloud.map_run", "Make the machines of a map that do not exist.", p.runMap),
		module.Action("cloud.destroy", "Destroy machines, and remove their keys.", p.destroy),
		module.Action("cloud.action", "Do something to machines, or call a function of a provider.", p.action),
	}
}

type listArgs struct {
	Provider string `arg:"provider" default:"all" doc:"A provider or a driver."`
}

func (p Performer) lister(name, doc, function string) *module.Function {
	return module.Query(name, doc, func(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
		return p(ctx, env, nil, cloudcall.Request{Operation: cloudcall.List, Provider: a.Provider, Function: function})
	})
}

type queryArgs struct {
	Kind string `arg:"query_type" doc:"list_nodes, list_nodes_min, list_nodes_full or list_nodes_select."`
}

func (p Performer) query(name, doc, usual string) *module.Function {
	return module.Query(name, doc, func(ctx context.Context, env *module.Env, a queryArgs) (value.Value, error) {
		return p(ctx, env, nil, cloudcall.Request{Operation: cloudcall.Query, Function: cmp.Or(a.Kind, usual)})
	})
}

// changeArgs are what every function that changes something takes.
type changeArgs struct {
	Options *value.Dict   `arg:"opts" doc:"Settings in place of those of the cloud file."`
	Test    module.Switch `arg:"test" doc:"Only tell what would be done."`
}

// change completes a request. more are further options.
func (p Performer) change(ctx context.Context, env *module.Env, w *host.Writer, request cloudcall.Request, a changeArgs, more *value.Dict) (value.Value, error) {
	options := a.Options.Copy()
	options.Update(more)
	request.Options = wire.Pack(options)
	request.DryRun = bool(a.Test) || env.Config.Bool("test")
	return p(ctx, env, w, request)
}

type profileArgs struct {
	Profile   string           `arg:"profile,required,alias=prof" doc:"The profile."`
	Names     module.CommaList `arg:"names,required,alias=instances" doc:"The machines."`
	Overrides *value.Dict      `arg:"vm_overrides" doc:"Settings to merge over the profile. Those under a machine's name are for it alone."`
	changeArgs
	More *value.Dict `arg:"**kwargs" doc:"Further opts, such as parallel."`
}

func (p Performer) profile(ctx context.Context, env *module.Env, w *host.Writer, a profileArgs) (value.Value, error) {
	request := cloudcall.Request{Operation: cloudcall.Create, Profile: a.Profile, Names: a.Names, Arguments: wire.Pack(a.Overrides.Copy())}
	return p.change(ctx, env, w, request, a.changeArgs, a.More)
}

type createArgs struct {
	Provider string           `arg:"provider,required" doc:"The provider."`
	Names    module.CommaList `arg:"names,required,alias=instances" doc:"The machines."`
	changeArgs
	Settings *value.Dict `arg:"**kwargs" doc:"What a profile would say."`
}

func (p Performer) create(ctx context.Context, env *module.Env, w *host.Writer, a createArgs) (value.Value, error) {
	request := cloudcall.Request{Operation: cloudcall.Create, Provider: a.Provider, Names: a.Names, Arguments: wire.Pack(a.Settings)}
	return p.change(ctx, env, w, request, a.changeArgs, nil)
}

type mapArgs struct {
	Path string `arg:"path" doc:"The map's file, or its salt:// URL."`
	changeArgs
	More *value.Dict `arg:"**kwargs" doc:"Further opts, such as parallel; or the map, as map_data or map_pillar."`
}

func (p Performer) runMap(ctx context.Context, env *module.Env, w *host.Writer, a mapArgs) (value.Value, error) {
	if a.Path != "" {
		a.More.Set("map", value.Str(a.Path))
	}
	return p.change(ctx, env, w, cloudcall.Request{Operation: cloudcall.RunMap}, a.changeArgs, a.More)
}

type destroyArgs struct {
	Names module.CommaList `arg:"names,required,alias=instances" doc:"The machines."`
	changeArgs
}

func (p Performer) destroy(ctx context.Context, env *module.Env, w *host.Writer, a destroyArgs) (value.Value, error) {
	return p.change(ctx, env, w, cloudcall.Request{Operation: cloudcall.Destroy, Names: a.Names}, a.changeArgs, nil)
}

type actionArgs struct {
	Function string           `arg:"fun,required,alias=func" doc:"The action, or the provider's function."`
	Map      string           `arg:"cloudmap" doc:"A map whose machines to act on."`
	Names    module.CommaList `arg:"names,alias=instances" doc:"The machines."`
	Provider string           `arg:"provider" doc:"The provider whose function it is, or whose machines they are."`
	Name     string           `arg:"instance" doc:"One machine."`
	changeArgs
	Arguments *value.Dict `arg:"**kwargs" doc:"Its arguments."`
}

func (p Performer) action(ctx context.Context, env *module.Env, w *host.Writer, a actionArgs) (value.Value, error) {
	request := cloudcall.Request{
		Operation: cloudcall.Act,
		Function:  a.Function,
		Names:     a.Names,
		Provider:  a.Provider,
		Arguments: wire.Pack(a.Arguments),
	}
	if a.Name != "" {
		request.Names = append(request.Names, a.Name)
	}
	switch {
	case a.Map != "":
		return p.change(ctx, env, w, request, a.changeArgs, value.DictOf("map", a.Map))
	case len(request.Names) == 0 && a.Provider == "":
		return nil, errors.New("Either an instance (or list of names) or a provider must be specified.")
	case len(request.Names) == 0:
		request.Operation = cloudcall.Call
	}
	return p.change(ctx, env, w, request, a.changeArgs, nil)
}
