package docker

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// members returns the endpoints in a network by the container's name, stopped containers included.
func (e *engine) members(ctx context.Context, network string) (*value.Dict, error) {
	listed, err := e.objects(ctx, http.MethodGet, "/containers/json?all=true")
	endpoints := value.NewDict()
	for _, item := range listed {
		if !item.Dict("NetworkSettings").Dict("Networks").Has(network) {
			continue
		}
		container, err := e.describe(ctx, "containers", item.Text("Id")) // The listing lacks aliases.
		if err != nil {
			return nil, err
		}
		had := container.Dict("NetworkSettings").Dict("Networks").Dict(network)
		endpoints.Set(strings.TrimPrefix(container.Text("Name"), "/"),
			value.DictOf("Aliases", had.Get("Aliases"), "Links", had.Get("Links"), "IPAMConfig", had.Get("IPAMConfig")))
	}
	return endpoints, err
}

// dismantle removes a network, once its members have left.
func (e *engine) dismantle(ctx context.Context, network string, members, changes *value.Dict) error {
	for name := range members.Named() {
		if err := e.disconnect(ctx, name, network); err != nil {
			return err
		}
		appendTo(changes, "disconnected", name)
	}
	return e.do(ctx, http.MethodDelete, pathOf("networks", network), nil)
}

type networkArgs struct {
	networkSpec
	Containers module.CommaList `arg:"containers" doc:"Containers that must be in it."`
	Reconnect  bool             `arg:"reconnect" default:"true" doc:"Keep the other containers that are in it, also when it is replaced."`
}

func planNetworkPresent(ctx context.Context, env *module.Env, a networkArgs) (module.Plan, error) {
	body, err := a.body()
	if err != nil {
		return module.Plan{}, err
	}
	docker, subject := engineOf(env), "Network '"+a.Name+"'"
	old, networkErr := docker.find(ctx, "networks", a.Name)
	members, membersErr := docker.members(ctx, a.Name)
	if err := cmp.Or(networkErr, membersErr); err != nil {
		return tool.Doubtful("Network will be created", err), nil
	}
	plan := module.Plan{Comment: subject + " already exists, and is configured as specified", Pending: "The network's containers would change"}
	create := tool.Calls(env, createNetwork, a.networkSpec)
	changes := a.differences(old, body)
	switch {
	case old == nil:
		plan = tool.OneStep("Network will be created", subject+" created", value.DictOf("created", true), create)
	case changes.Len() > 0:
		plan.Pending = "Network would be recreated with new config"
		plan.Comment = subject + " was replaced with updated config"
		plan.Add(a.Name, changes, func(ctx context.Context, _ *host.Writer) error {
			return docker.dismantle(ctx, a.Name, members, value.NewDict())
		})
		plan.Add("recreated", true, create)
	}
	a.planMembers(&plan, docker, members, old == nil || changes.Len() > 0)
	return plan, nil
}

// planMembers adds the steps that bring containers into a network and out of it. One that is new has none in it.
func (a *networkArgs) planMembers(plan *module.Plan, docker *engine, members *value.Dict, isNew bool) {
	everyone := members.Copy()
	for _, name := range a.Containers {
		everyone.Child(name)
	}
	for name := range everyone.Named() {
		wanted := a.Reconnect || slices.Contains(a.Containers, name)
		was := members.Has(name)
		if wanted && was && !isNew {
			continue
		}
		plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) (err error) {
			key := "disconnected"
			switch {
			case wanted && was:
				key = "reconnected"
				err = docker.connect(ctx, name, a.Name, members.Dict(name))
			case wanted:
				key, err = "connected", docker.connect(ctx, name, a.Name, nil)
			case !isNew:
				err = docker.disconnect(ctx, name, a.Name)
			}
			if err == nil {
				appendTo(out.Changes, key, name)
			}
			return err
		})
	}
}

func planNetworkAbsent(ctx context.Context, env *module.Env, a nameArg) (module.Plan, error) {
	docker := engineOf(env)
	if old, err := docker.find(ctx, "networks", a.Name); old == nil {
		return module.Unchanged("Network '%s' already absent", a.Name), err
	}
	members, err := docker.members(ctx, a.Name)
	plan := module.Plan{Pending: "Network '" + a.Name + "' will be removed", Comment: "Removed network '" + a.Name + "'"}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		err := docker.dismantle(ctx, a.Name, members, out.Changes)
		if err == nil {
			out.Changes.Set("removed", value.True)
		}
		return err
	})
	return plan, err
}
