package docker

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

type network struct {
	Name, Driver string
	Internal     bool
	Labels       pairs
	Containers   map[string]struct{ Name string } `json:",omitempty"`
}

func (e engine) network(ctx context.Context, name string) (*network, error) {
	found, err := inspect[network](ctx, e, pathOf("networks", name))
	if found == nil || found.Name != name { // The daemon also matches the start of an id.
		return nil, err
	}
	return found, nil
}

type networkArgs struct {
	Name     string `arg:"name,required" doc:"The network."`
	Driver   string `arg:"driver" default:"bridge" doc:"Its driver."`
	Internal bool   `arg:"internal" doc:"Cut it off from the outside."`
	Labels   pairs  `arg:"labels" doc:"Its labels."`
}

func planNetworkPresent(ctx context.Context, env *module.Env, a networkArgs) (module.Plan, error) {
	docker := engineOf(env)
	switch old, err := docker.network(ctx, a.Name); {
	case err != nil:
		return module.Plan{}, err
	case old == nil:
	case old.Driver == a.Driver && old.Internal == a.Internal && maps.Equal(old.Labels, a.Labels):
		return module.Unchanged("Network '%s' already exists, and is configured as specified", a.Name), nil
	default:
		return module.Plan{}, fmt.Errorf("Network '%s' exists with another driver, internal or labels, and Brine does not replace networks", a.Name)
	}
	return sysfile.Change("Network will be created", "Network '"+a.Name+"' created", value.DictOf("created", true),
		func(ctx context.Context, _ *host.Writer) error {
			return docker.do(ctx, http.MethodPost, "/networks/create", network{Name: a.Name, Driver: a.Driver, Internal: a.Internal, Labels: a.Labels})
		}), nil
}

type networkName struct {
	Name string `arg:"name,required" doc:"The network."`
}

func planNetworkAbsent(ctx context.Context, env *module.Env, a networkName) (module.Plan, error) {
	docker, path := engineOf(env), pathOf("networks", a.Name)
	old, err := docker.network(ctx, a.Name)
	if old == nil {
		return module.Unchanged("Network '%s' already absent", a.Name), err
	}
	plan := module.Plan{Pending: "Network '" + a.Name + "' will be removed", Comment: "Removed network '" + a.Name + "'"}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		var disconnected []string
		for _, id := range slices.Sorted(maps.Keys(old.Containers)) {
			if err := docker.do(ctx, http.MethodPost, path+"/disconnect", pairs{"Container": id}); err != nil {
				return err
			}
			disconnected = append(disconnected, old.Containers[id].Name)
			out.Changes.Set("disconnected", value.Of(disconnected))
		}
		if err := docker.do(ctx, http.MethodDelete, path, nil); err != nil {
			return err
		}
		out.Changes.Set("removed", value.Bool(true))
		return nil
	})
	return plan, nil
}
