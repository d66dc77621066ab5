package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func containerFunctions() []*module.Function {
	copyOut := module.Action("docker.copy_from", "Copy a file out of a container.", copyFrom)
	return []*module.Function{
		module.Query("docker.ps", "Describe containers, by id.", listContainers),
		module.Query("docker.list_containers", "List the names of containers.", containerNames),
		module.Query("docker.inspect_container", "Describe a container.", inspector("containers")),
		module.Query("docker.exists", "Tell whether a container exists.", exists),
		module.Query("docker.state", "Return running, paused or stopped.", containerState),
		module.Query("docker.pid", "Return the id of a container's first process.", processID),
		module.Query("docker.port", "Return a container's published ports.", publishedPorts),
		module.Query("docker.logs", "Return a container's output.", logs),
		module.Query("docker.diff", "List the paths that differ from a container's image.", listChanges),
		module.Query("docker.top", "Describe a container's processes.", listProcesses),
		module.Query("docker.wait", "Wait until a container ends, and return its exit status.", wait),
		copyOut, copyOut.Alias("docker.cp"),
		module.Action("docker.copy_to", "Copy a file into a container.", copyTo),
		module.Action("docker.export", "Write a container's files to a tar archive.", archiver("containers", "/export")),
		module.Action("docker.commit", "Make an image of a container.", commit),
		module.Action("docker.create", "Create a container.", create).
			Ordered("image name start skip_translate ignore_collisions validate_ip_addrs client_timeout"),
		module.Action("docker.run_container", "Create a container, run it, and return its output.", runContainer).
			Ordered("image name skip_translate ignore_collisions validate_ip_addrs client_timeout bg replace force"),
		module.Action("docker.start", "Start a container.", transition("start", "running")),
		module.Action("docker.stop", "Stop a container.", transition("stop", "stopped")),
		module.Action("docker.restart", "Restart a container.", transition("restart", "running")),
		module.Action("docker.kill", "Kill a container.", transition("kill", "stopped")),
		module.Action("docker.pause", "Pause a container.", transition("pause", "paused")),
		module.Action("docker.unpause", "Let a paused container go on.", transition("unpause", "running")),
		module.Action("docker.signal", "Send a signal to a container.", signal),
		module.Action("docker.rename", "Rename a container.", rename),
		module.Action("docker.rm", "Remove a container, and return its id in a list.", remove),
		module.Action("docker.run", "Run a command in a container, and return its output.", execute("")),
		module.Action("docker.run_all", "Run a command in a container, and describe what it did.", execute("all")),
		module.Action("docker.run_stdout", "Run a command in a container, and return its standard output.", execute("stdout")),
		module.Action("docker.run_stderr", "Run a command in a container, and return its standard error.", execute("stderr")),
		module.Action("docker.retcode", "Run a command in a container, and return its exit status.", execute("retcode")),
	}
}

// stateOf is "" for a container that does not exist.
func stateOf(container *value.Dict) string {
	switch state := container.Dict("State"); {
	case container == nil:
		return ""
	case value.Truth(state.Get("Paused")):
		return "paused"
	case value.Truth(state.Get("Running")):
		return "running"
	}
	return "stopped"
}

func (e *engine) tell(ctx context.Context, name, verb string) error {
	return e.do(ctx, http.MethodPost, pathOf("containers", name)+"/"+verb, nil)
}

func withTimeout(verb string, seconds *int) string {
	if seconds == nil {
		return verb
	}
	return verb + "?t=" + strconv.Itoa(*seconds)
}

func (e *engine) stop(ctx context.Context, container *value.Dict, seconds *int) error {
	id := container.Text("Id")
	if stateOf(container) == "paused" {
		if err := e.tell(ctx, id, "unpause"); err != nil {
			return err
		}
	}
	err := e.tell(ctx, id, withTimeout("stop", seconds))
	if err != nil || stateOf(container) == "stopped" || !value.Truth(container.Dict("HostConfig").Get("AutoRemove")) {
		return err
	}
	// While the daemon removes it, it refuses to remove it again, and its name is still taken.
	return unlessGone(e.tell(ctx, id, "wait?condition=removed"))
}

// unlessGone drops the error that a container no longer exists.
func unlessGone(err error) error {
	if errors.Is(err, errNotFound) {
		return nil
	}
	return err
}

// discard removes a container. One that has removed itself is no failure.
func (e *engine) discard(ctx context.Context, id, query string) error {
	return unlessGone(e.do(ctx, http.MethodDelete, pathOf("containers", id)+query, nil))
}

// create makes a container in its networks, or none.
func (e *engine) create(ctx context.Context, name string, s *spec) (*value.Dict, error) {
	created, err := e.object(ctx, http.MethodPost, "/containers/create?name="+url.QueryEscape(name), s.body)
	if err != nil {
		return nil, err
	}
	container, err := e.describe(ctx, "containers", created.Text("Id"))
	if err == nil {
		err = e.rewire(ctx, s, container)
	}
	if err != nil {
		return nil, errors.Join(err, e.discard(ctx, created.Text("Id"), ""))
	}
	created.Set("Name", value.Str(strings.TrimPrefix(container.Text("Name"), "/")))
	return created, nil
}

type listArgs struct {
	filtersArg
	All     bool `arg:"all" doc:"Include stopped containers, or images without a tag."`
	Verbose bool `arg:"verbose" doc:"Add each one's whole description, as Info."`
}

func (a listArgs) list(ctx context.Context, env *module.Env, collection string) (*value.Dict, error) {
	docker, byID := engineOf(env), value.NewDict()
	query, err := a.query()
	if err != nil {
		return nil, err
	}
	listed, err := docker.objects(ctx, http.MethodGet, "/"+collection+"/json"+query+"&all="+strconv.FormatBool(a.All))
	for _, item := range listed {
		id := value.Text(item.Delete("Id"))
		spellCreation(item)
		if a.Verbose {
			described, err := docker.find(ctx, collection, id)
			if err != nil {
				return nil, err
			}
			item.Set("Info", value.Of(described))
		}
		byID.Set(id, item)
	}
	return byID, err
}

// namesIn returns what the things of a listing have under key, sorted.
func namesIn(byID *value.Dict, key string) (names []string) {
	for id := range byID.Named() {
		for _, name := range value.Strings(byID.Dict(id).Get(key)) {
			names = append(names, strings.TrimPrefix(name, "/"))
		}
	}
	slices.Sort(names)
	return names
}

func listContainers(ctx context.Context, env *module.Env, a listArgs) (*value.Dict, error) {
	return a.list(ctx, env, "containers")
}

func containerNames(ctx context.Context, env *module.Env, a listArgs) ([]string, error) {
	byID, err := listContainers(ctx, env, a)
	return namesIn(byID, "Names"), err
}

func exists(ctx context.Context, env *module.Env, a nameArg) (bool, error) {
	_, err := engineOf(env).describe(ctx, "containers", a.Name)
	if errors.Is(err, errNotFound) {
		return false, nil
	}
	return tool.Done(err)
}

func containerState(ctx context.Context, env *module.Env, a nameArg) (string, error) {
	container, err := engineOf(env).describe(ctx, "containers", a.Name)
	return stateOf(container), err
}

func processID(ctx context.Context, env *module.Env, a nameArg) (value.Value, error) {
	container, err := engineOf(env).describe(ctx, "containers", a.Name)
	return container.Dict("State").Get("Pid"), err
}

type portArgs struct {
	nameArg
	Port string `arg:"private_port" doc:"Only this port of the container, such as 80 or 53/udp."`
}

func publishedPorts(ctx context.Context, env *module.Env, a portArgs) (*value.Dict, error) {
	container, err := engineOf(env).describe(ctx, "containers", a.Name)
	ports := value.NewDict()
	for port, bindings := range container.Dict("NetworkSettings").Dict("Ports").Named() {
		if a.Port == "" || port == a.Port || strings.HasPrefix(port, a.Port+"/") {
			ports.Set(port, bindings)
		}
	}
	return ports, err
}

type timeoutArg struct {
	Timeout *int `arg:"timeout" doc:"Seconds to wait before the container is killed."`
}

type transitionArgs struct {
	nameArg
	timeoutArg
	Unpause bool `arg:"unpause" doc:"Stop a paused container too."`
}

func transition(verb, goal string) func(context.Context, *module.Env, *host.Writer, transitionArgs) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, _ *host.Writer, a transitionArgs) (*value.Dict, error) {
		docker := engineOf(env)
		old, err := docker.describe(ctx, "containers", a.Name)
		before := stateOf(old)
		switch {
		case err != nil:
		case before == goal && verb != "restart":
			return value.DictOf("result", false, "state", tool.Change(goal, goal), "comment", "Container '"+a.Name+"' already "+goal), nil
		case verb == "stop" && before == "paused" && !a.Unpause:
			err = errors.New("Container '" + a.Name + "' is paused, run with unpause=True to unpause before stopping")
		case verb == "stop":
			err = docker.stop(ctx, old, a.Timeout)
		default:
			err = docker.tell(ctx, a.Name, withTimeout(verb, a.Timeout))
		}
		if err != nil {
			return nil, err
		}
		now, err := docker.find(ctx, "containers", old.Text("Id"))
		report := value.DictOf("result", cmp.Or(stateOf(now), "stopped") == goal, "state", tool.Change(before, stateOf(now)))
		if verb == "restart" && stateOf(now) == goal {
			report.Set("restarted", value.True)
		}
		return report, err
	}
}

type signalArgs struct {
	nameArg
	Signal string `arg:"signal,required" doc:"Such as SIGHUP."`
}

func signal(ctx context.Context, env *module.Env, _ *host.Writer, a signalArgs) (bool, error) {
	return tool.Done(engineOf(env).tell(ctx, a.Name, "kill?signal="+url.QueryEscape(a.Signal)))
}

type renameArgs struct {
	nameArg
	NewName string `arg:"new_name,required" doc:"Its new name."`
}

func rename(ctx context.Context, env *module.Env, _ *host.Writer, a renameArgs) (bool, error) {
	return tool.Done(engineOf(env).tell(ctx, a.Name, "rename?name="+url.QueryEscape(a.NewName)))
}

type removeArgs struct {
	nameArg
	Force   bool `arg:"force" doc:"Kill it if it runs."`
	Volumes bool `arg:"volumes" doc:"Remove its unnamed volumes too."`
	Stop    bool `arg:"stop" doc:"Stop it if it runs."`
	timeoutArg
}

func remove(ctx context.Context, env *module.Env, _ *host.Writer, a removeArgs) ([]string, error) {
	docker := engineOf(env)
	container, err := docker.describe(ctx, "containers", a.Name)
	if err == nil && a.Stop && !a.Force {
		err = docker.stop(ctx, container, a.Timeout)
	}
	if err != nil {
		return nil, err
	}
	id := container.Text("Id")
	return []string{id}, docker.discard(ctx, id, fmt.Sprintf("?force=%t&v=%t", a.Force, a.Volumes))
}
