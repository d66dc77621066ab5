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

type poolArgs struct {
	Subnet    string      `arg:"subnet" api:"Subnet" doc:"Its subnet, such as 10.1.0.0/24."`
	Range     string      `arg:"iprange,alias=ip_range" api:"IPRange" doc:"The part of it that containers get."`
	Gateway   string      `arg:"gateway" api:"Gateway" doc:"Its gateway."`
	Auxiliary value.Value `arg:"aux_addresses,alias=aux_address" api:"AuxiliaryAddresses,map" doc:"Addresses to reserve, by name."`
}

// networkSpec describes a network. See [field] for the api tag.
type networkSpec struct {
	Name        string        `arg:"name,required" api:"Name" doc:"The network."`
	Driver      string        `arg:"driver" default:"bridge" api:"Driver" doc:"Its driver."`
	Options     value.Value   `arg:"driver_opts,alias=driver_opt,alias=options" api:"Options,map,loose" doc:"The driver's options."`
	Internal    bool          `arg:"internal" api:"Internal" doc:"Cut it off from the outside."`
	Labels      value.Value   `arg:"labels" api:"Labels,map" doc:"Its labels."`
	IPv6        bool          `arg:"enable_ipv6,alias=ipv6" api:"EnableIPv6" doc:"Give it IPv6."`
	Attachable  bool          `arg:"attachable" api:"Attachable" doc:"Let containers outside a swarm's services join it."`
	Ingress     bool          `arg:"ingress" api:"Ingress" doc:"Make it a swarm's routing mesh."`
	Scope       string        `arg:"scope" api:"Scope,,loose" doc:"local, global or swarm."`
	IPAMDriver  string        `arg:"ipam_driver" api:"IPAM.Driver,,loose" doc:"The driver that hands out addresses."`
	IPAMOptions value.Value   `arg:"ipam_opts" api:"IPAM.Options,map,loose" doc:"That driver's options."`
	IPAM        value.Value   `arg:"ipam" api:"IPAM,,unchecked" doc:"All about addresses, as the Engine API takes it."`
	Pools       []value.Value `arg:"ipam_pools" doc:"Several subnets, each with subnet, iprange, gateway and aux_addresses."`
	poolArgs
	_ struct{} `arg:"check_duplicate,inert"`
	_ struct{} `arg:"skip_translate,inert"`
	_ struct{} `arg:"ignore_collisions,inert"`
	_ struct{} `arg:"validate_ip_addrs,inert"`
	_ struct{} `arg:"client_timeout,inert"`
}

func (a *networkSpec) body() (*value.Dict, error) {
	body, err := translate(fieldsOf(a))
	if err != nil {
		return nil, err
	}
	pools := []poolArgs{a.poolArgs}
	for _, listed := range a.Pools {
		keywords, listErr := module.AsDict(listed)
		pool, bindErr := module.BindAs[poolArgs]("ipam_pools", keywords)
		if err := cmp.Or(listErr, bindErr); err != nil {
			return nil, err
		}
		pools = append(pools, pool)
	}
	for _, pool := range pools {
		settings, err := translate(fieldsOf(&pool))
		if err != nil {
			return nil, err
		}
		if settings.Len() > 0 {
			body.Child("IPAM").Set("Config", value.NewList(append(value.Listify(body.Dict("IPAM").Get("Config")), settings)...))
		}
	}
	body.Set("CheckDuplicate", value.True)
	return body, nil
}

func (a *networkSpec) differences(have, want *value.Dict) *value.Dict {
	found := value.NewDict()
	note := func(key string) { found.Set(key, value.DictOf("old", have.Get(key), "new", want.Get(key))) }
	for _, f := range fieldsOf(a) {
		if key, _, _ := strings.Cut(f.path, "."); !f.holds(have, want) {
			note(key)
		}
	}
	pool := field{path: "pool", trait: "loose"} // The daemon chooses a gateway where none is given.
	for _, wanted := range value.Listify(want.Dict("IPAM").Get("Config")) {
		if !slices.ContainsFunc(value.Listify(have.Dict("IPAM").Get("Config")), func(had value.Value) bool {
			return pool.holds(value.DictOf(pool.path, had), value.DictOf(pool.path, wanted))
		}) {
			note("IPAM")
		}
	}
	return found
}

func createNetwork(ctx context.Context, env *module.Env, _ *host.Writer, a networkSpec) (*value.Dict, error) {
	body, err := a.body()
	if err != nil {
		return nil, err
	}
	return engineOf(env).object(ctx, http.MethodPost, "/networks/create", body)
}

type networksArgs struct {
	Names module.CommaList `arg:"names" doc:"Only those with these names."`
	IDs   module.CommaList `arg:"ids" doc:"Only those with these ids."`
}

func listNetworks(ctx context.Context, env *module.Env, a networksArgs) ([]*value.Dict, error) {
	networks, err := engineOf(env).objects(ctx, http.MethodGet, "/networks")
	return slices.DeleteFunc(networks, func(network *value.Dict) bool {
		hasID := slices.ContainsFunc(a.IDs, func(id string) bool { return strings.HasPrefix(network.Text("Id"), id) })
		return len(a.Names)+len(a.IDs) > 0 && !hasID && !slices.Contains(a.Names, network.Text("Name"))
	}), err
}

func (e *engine) connect(ctx context.Context, container, network string, endpoint *value.Dict) error {
	return e.do(ctx, http.MethodPost, pathOf("networks", network)+"/connect", value.DictOf("Container", container, "EndpointConfig", endpoint))
}

func (e *engine) disconnect(ctx context.Context, container, network string) error {
	return e.do(ctx, http.MethodPost, pathOf("networks", network)+"/disconnect", value.DictOf("Container", container))
}

type linkArgs struct {
	Container string `arg:"container,required" doc:"The container."`
	Network   string `arg:"net_id,required,alias=network_id" doc:"The network."`
}

type connectArgs struct {
	linkArgs
	endpointArgs
}

func connect(ctx context.Context, env *module.Env, _ *host.Writer, a connectArgs) (bool, error) {
	endpoint, err := translate(fieldsOf(&a.endpointArgs))
	if err != nil {
		return false, err
	}
	return tool.Done(engineOf(env).connect(ctx, a.Container, a.Network, endpoint))
}

func disconnect(ctx context.Context, env *module.Env, _ *host.Writer, a linkArgs) (bool, error) {
	return tool.Done(engineOf(env).disconnect(ctx, a.Container, a.Network))
}
