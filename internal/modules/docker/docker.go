// Package docker holds the docker.* and swarm.* functions, and the states for Docker's images,
// networks, volumes and containers, over the Engine API.
package docker

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the docker module.
func Module() module.Module {
	return module.Module{
		Functions: slices.Concat(containerFunctions(), imageFunctions(), swarmFunctions(), []*module.Function{
			module.Query("docker.version", "Describe the daemon's version.", version),
			module.Query("docker.info", "Describe the daemon.", info),
			module.Query("docker.inspect", "Describe a container, or else an image.", inspectAny),
			module.Query("docker.networks", "Describe networks.", listNetworks),
			module.Query("docker.inspect_network", "Describe a network.", inspector("networks")),
			module.Query("docker.volumes", "Describe volumes.", listVolumes),
			module.Query("docker.inspect_volume", "Describe a volume.", inspector("volumes")),
			module.Action("docker.create_network", "Create a network.", createNetwork).
				Ordered("name skip_translate ignore_collisions validate_ip_addrs client_timeout"),
			module.Action("docker.remove_network", "Remove a network.", remover("networks")),
			module.Action("docker.connect_container_to_network", "Connect a container to a network.", connect),
			module.Action("docker.disconnect_container_from_network", "Disconnect a container from a network.", disconnect),
			module.Action("docker.create_volume", "Create a volume.", createVolume),
			module.Action("docker.remove_volume", "Remove a volume.", remover("volumes")),
		}),
		States: []*module.State{
			module.DefineState("docker_image.present", "Keep an image: pulled, built or loaded.", planImagePresent),
			module.DefineState("docker_image.absent", "Keep images away.", planImageAbsent),
			module.DefineState("docker_image.mod_watch", "Pull, build or load an image again when a watched state changes.", planImageWatch),
			module.DefineState("docker_network.present", "Keep a network, as specified.", planNetworkPresent),
			module.DefineState("docker_network.absent", "Keep a network away.", planNetworkAbsent),
			module.DefineState("docker_volume.present", "Keep a volume.", planVolumePresent),
			module.DefineState("docker_volume.absent", "Keep a volume away.", planVolumeAbsent),
			module.DefineState("docker_container.running", "Keep a container running, as specified.", planRunning),
			module.DefineState("docker_container.run", "Run a container once.", planRun),
			module.DefineState("docker_container.stopped", "Keep containers stopped.", planStopped),
			module.DefineState("docker_container.absent", "Keep a container away.", planContainerAbsent),
			module.DefineState("docker_container.mod_watch", "Replace or signal a container when a watched state changes.", planWatch),
		},
	}
}

type nameArg struct {
	Name string `arg:"name,required,alias=network_id" doc:"Its name or id."`
}

func info(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	return engineOf(env).object(ctx, http.MethodGet, "/info", nil)
}

func version(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	described, err := engineOf(env).object(ctx, http.MethodGet, "/version", nil)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{"Version", "ApiVersion"} {
		var numbers value.Tuple
		release, _, _ := strings.Cut(strings.ReplaceAll(described.Text(key), "+", "-"), "-")
		for number := range strings.SplitSeq(release, ".") {
			numbers = append(numbers, tool.Number(number))
		}
		described.Set(key+"Info", numbers)
	}
	return described, nil
}

func inspector(collection string) func(context.Context, *module.Env, nameArg) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, a nameArg) (*value.Dict, error) {
		return engineOf(env).describe(ctx, collection, a.Name)
	}
}

func inspectAny(ctx context.Context, env *module.Env, a nameArg) (*value.Dict, error) {
	if found, err := engineOf(env).find(ctx, "containers", a.Name); found != nil || err != nil {
		return found, err
	}
	return engineOf(env).describe(ctx, "images", a.Name)
}

func remover(collection string) func(context.Context, *module.Env, *host.Writer, nameArg) (bool, error) {
	return func(ctx context.Context, env *module.Env, _ *host.Writer, a nameArg) (bool, error) {
		return tool.Done(engineOf(env).do(ctx, http.MethodDelete, pathOf(collection, a.Name), nil))
	}
}

type filtersArg struct {
	Filters *value.Dict `arg:"filters" doc:"The daemon's filters, such as {label: tier=web}."`
}

func (a filtersArg) query() (string, error) {
	filters := value.NewDict()
	for name, given := range a.Filters.Named() {
		if on, isBool := given.(value.Bool); isBool {
			given = value.Str(strconv.FormatBool(bool(on)))
		}
		filters.Set(name, value.Of(value.Strings(given)))
	}
	text, err := pyjson.Dump(filters, pyjson.Options{})
	return "?filters=" + url.QueryEscape(text), err
}
