package docker

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func swarmFunctions() []*module.Function {
	return []*module.Function{
		module.Query("swarm.swarm_tokens", "Return the tokens with which managers and workers join.", swarmTokens),
		module.Query("swarm.swarm_service_info", "Describe a service.", describeService),
		module.Query("swarm.node_ls", "Describe a node.", describeNode),
		module.Action("swarm.swarm_init", "Found a swarm.", initSwarm),
		module.Action("swarm.joinswarm", "Join a swarm.", joinSwarm),
		module.Action("swarm.leave_swarm", "Leave the swarm.", leaveSwarm),
		module.Action("swarm.service_create", "Create a service.", createService),
		module.Action("swarm.remove_service", "Remove a service.", removeService),
		module.Action("swarm.remove_node", "Remove a node.", removeNode),
		module.Action("swarm.update_node", "Set a node's name, role and availability.", updateNode),
	}
}

// pick gives things deep in a description new names. labelled is pairs of a name and a path.
func pick(described value.Value, labelled ...string) *value.Dict {
	picked := value.NewDict()
	for pair := range slices.Chunk(labelled, 2) {
		picked.Set(pair[0], value.Traverse(described, pair[1], "."))
	}
	return picked
}

func swarmTokens(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	swarm, err := engineOf(env).object(ctx, http.MethodGet, "/swarm", nil)
	return swarm.Dict("JoinTokens"), err
}

type listenArg struct {
	Listen string `arg:"listen_addr" default:"0.0.0.0:2377" doc:"Where to listen for other nodes."`
}

type initArgs struct {
	Advertise string `arg:"advertise_addr" doc:"Where other nodes reach this one."`
	listenArg
	Force bool `arg:"force_new_cluster" doc:"Found a new swarm from the present one's state."`
}

func initSwarm(ctx context.Context, env *module.Env, _ *host.Writer, a initArgs) (*value.Dict, error) {
	body := value.DictOf("AdvertiseAddr", a.Advertise, "ListenAddr", a.Listen, "ForceNewCluster", a.Force)
	if err := engineOf(env).do(ctx, http.MethodPost, "/swarm/init", body); err != nil {
		return nil, err
	}
	tokens, err := swarmTokens(ctx, env, module.NoArgs{})
	return value.DictOf("Comment", "Docker swarm has been initialized on "+env.Config.ID()+" and the worker/manager Join token is below", "Tokens", tokens), err
}

type joinArgs struct {
	Manager string `arg:"remote_addr,required" doc:"A manager's address."`
	listenArg
	Token module.Secret `arg:"token,required" doc:"The token for managers or for workers."`
}

func joinSwarm(ctx context.Context, env *module.Env, _ *host.Writer, a joinArgs) (*value.Dict, error) {
	body := value.DictOf("RemoteAddrs", []string{a.Manager}, "ListenAddr", a.Listen, "JoinToken", string(a.Token))
	return value.DictOf("Comment", env.Config.ID()+" has joined the Swarm", "Manager_Addr", a.Manager), engineOf(env).do(ctx, http.MethodPost, "/swarm/join", body)
}

type forceArg struct {
	Force module.Switch `arg:"force" doc:"Do it even if the swarm suffers."`
}

func leaveSwarm(ctx context.Context, env *module.Env, _ *host.Writer, a forceArg) (*value.Dict, error) {
	return value.DictOf("Comment", env.Config.ID()+" has left the swarm"), engineOf(env).do(ctx, http.MethodPost, fmt.Sprint("/swarm/leave?force=", a.Force), nil)
}

type serviceArgs struct {
	Image     string      `arg:"image,required" api:"TaskTemplate.ContainerSpec.Image" doc:"The image."`
	Name      string      `arg:"name,required" api:"Name" doc:"The service."`
	Command   value.Value `arg:"command" api:"TaskTemplate.ContainerSpec.Command,command" doc:"The command."`
	Hostname  string      `arg:"hostname" api:"TaskTemplate.ContainerSpec.Hostname" doc:"The containers' host name."`
	Replicas  value.Value `arg:"replicas" api:"Mode.Replicated.Replicas,int" doc:"How many containers."`
	Target    int         `arg:"target_port" doc:"The containers' port."`
	Published int         `arg:"published_port" doc:"The swarm's port for it."`
}

func createService(ctx context.Context, env *module.Env, _ *host.Writer, a serviceArgs) (*value.Dict, error) {
	body, err := translate(fieldsOf(&a))
	if err != nil {
		return nil, err
	}
	if a.Target != 0 {
		body.Child("EndpointSpec").Set("Ports", value.NewList(value.DictOf("Protocol", "tcp", "TargetPort", a.Target, "PublishedPort", a.Published)))
	}
	return value.DictOf("Info", env.Config.ID()+" has a Docker Swarm Service running named "+a.Name, "Minion", env.Config.ID(),
		"Name", a.Name, "Image", a.Image, "Command", a.Command, "Hostname", a.Hostname, "Replicas", a.Replicas,
		"Target_Port", a.Target, "Published_Port", a.Published,
	), engineOf(env).do(ctx, http.MethodPost, "/services/create", body)
}

type serviceArg struct {
	Name string `arg:"service_name,required,alias=service" doc:"The service."`
}

func describeService(ctx context.Context, env *module.Env, a serviceArg) (*value.Dict, error) {
	service, err := engineOf(env).describe(ctx, "services", a.Name)
	if err != nil {
		return nil, err
	}
	const port = "Spec.EndpointSpec.Ports.-1."
	described := pick(service, "Service Name", "Spec.Name", "Replicas", "Spec.Mode.Replicated.Replicas", "Service ID", "ID",
		"Network", "Endpoint.VirtualIPs", "Network Mode", "Spec.EndpointSpec.Mode", "Creation Date", "CreatedAt", "Update Date", "UpdatedAt",
		"Published Port", port+"PublishedPort", "Target Port", port+"TargetPort", "Published Mode", port+"PublishMode", "Protocol", port+"Protocol",
		"Docker Image", "Spec.TaskTemplate.ContainerSpec.Image", "Version", "Version.Index")
	described.Set("Minion Id", value.Str(env.Config.ID()))
	return described, nil
}

func removeService(ctx context.Context, env *module.Env, _ *host.Writer, a serviceArg) (*value.Dict, error) {
	return value.DictOf("Service Deleted", true, "Minion ID", env.Config.ID()), engineOf(env).do(ctx, http.MethodDelete, pathOf("services", a.Name), nil)
}

type serverArg struct {
	Name string `arg:"server,required" doc:"The node's name."`
}

func describeNode(ctx context.Context, env *module.Env, a serverArg) (*value.Dict, error) {
	node, err := engineOf(env).describe(ctx, "nodes", a.Name)
	if err != nil {
		return nil, err
	}
	return pick(node, "Docker Version", "Description.Engine.EngineVersion", "Platform", "Description.Platform", "Hostname", "Description.Hostname",
		"ID", "ID", "Roles", "Spec.Role", "Availability", "Spec.Availability", "Status", "Status", "Version", "Version.Index"), nil
}

type nodeArg struct {
	ID string `arg:"node_id,required" doc:"The node."`
}

type removeNodeArgs struct {
	nodeArg
	forceArg
}

func removeNode(ctx context.Context, env *module.Env, _ *host.Writer, a removeNodeArgs) (bool, error) {
	return tool.Done(engineOf(env).do(ctx, http.MethodDelete, fmt.Sprint(pathOf("nodes", a.ID), "?force=", a.Force), nil))
}

type nodeArgs struct {
	Availability string `arg:"availability,required" doc:"active, pause or drain."`
	Name         string `arg:"node_name" doc:"Its name."`
	Role         string `arg:"role,required" doc:"worker or manager."`
	nodeArg
	Version int `arg:"version,required" doc:"The version that node_ls gave."`
}

func updateNode(ctx context.Context, env *module.Env, _ *host.Writer, a nodeArgs) (*value.Dict, error) {
	spec := value.DictOf("Availability", a.Availability, "Name", a.Name, "Role", a.Role)
	return value.DictOf("Node Information", spec), engineOf(env).do(ctx, http.MethodPost, fmt.Sprint(pathOf("nodes", a.ID), "/update?version=", a.Version), spec)
}
