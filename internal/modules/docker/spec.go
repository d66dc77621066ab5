package docker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// settings are what an image or a container calls its Config.
type settings struct {
	Image            string
	Cmd, Entrypoint  []string
	Env              []string
	Labels           pairs
	User, WorkingDir string
	ExposedPorts     map[string]struct{}
}

type hostSettings struct {
	Binds         []string
	PortBindings  map[string][]portBinding
	NetworkMode   string
	RestartPolicy struct {
		Name              string
		MaximumRetryCount int
	}
}

type portBinding struct {
	Address string `json:"HostIp"`
	Port    string `json:"HostPort"`
}

// spec is the body of a request to create a container.
type spec struct {
	settings
	HostConfig hostSettings
}

// words is a command: a list, or text that is split as a shell would.
type words []string

// BindValue implements [module.Binder].
func (w *words) BindValue(v value.Value) (err error) {
	if text, isText := v.(value.Str); isText {
		*w, err = shell.Split(string(text))
		return err
	}
	*w = value.Strings(v)
	return nil
}

type specArgs struct {
	Image         string           `arg:"image" doc:"The image, which is pulled if it is missing."`
	Command       words            `arg:"command,alias=cmd" doc:"The command."`
	Entrypoint    words            `arg:"entrypoint" doc:"The entry point."`
	Environment   pairs            `arg:"environment,alias=env" doc:"Environment variables."`
	Labels        pairs            `arg:"labels" doc:"Labels."`
	User          string           `arg:"user" doc:"The user inside the container."`
	WorkingDir    string           `arg:"working_dir" doc:"The working folder."`
	Binds         []string         `arg:"binds" doc:"Mounts, each as HOST:CONTAINER[:OPTIONS]."`
	Ports         module.CommaList `arg:"port_bindings,alias=publish" doc:"Ports, each as [[ADDRESS:]HOST:]CONTAINER[/PROTOCOL]."`
	NetworkMode   string           `arg:"network_mode" doc:"A network's name, or host or none."`
	RestartPolicy value.Value      `arg:"restart_policy,alias=restart" doc:"Such as always, or on-failure:5."`
}

func (a specArgs) spec() (wanted spec, err error) {
	wanted.settings = settings{
		Image: a.Image, Cmd: a.Command, Entrypoint: a.Entrypoint, Labels: a.Labels, User: a.User, WorkingDir: a.WorkingDir,
		ExposedPorts: map[string]struct{}{},
	}
	for _, name := range slices.Sorted(maps.Keys(a.Environment)) {
		wanted.Env = append(wanted.Env, name+"="+a.Environment[name])
	}
	onHost := &wanted.HostConfig
	*onHost = hostSettings{Binds: a.Binds, NetworkMode: a.NetworkMode, PortBindings: map[string][]portBinding{}}
	if len(a.Binds) == 1 && strings.Contains(a.Binds[0], ",/") {
		onHost.Binds = strings.Split(a.Binds[0], ",")
	}
	for _, text := range a.Ports {
		port, binding, err := parsePort(text)
		if err != nil {
			return wanted, err
		}
		wanted.ExposedPorts[port] = struct{}{}
		onHost.PortBindings[port] = append(onHost.PortBindings[port], binding)
	}
	if value.Truth(value.OrNone(a.RestartPolicy)) {
		name, retries, _ := strings.Cut(value.Text(a.RestartPolicy), ":")
		onHost.RestartPolicy.Name = name
		if onHost.RestartPolicy.MaximumRetryCount, err = strconv.Atoi(cmp.Or(retries, "0")); err != nil {
			return wanted, fmt.Errorf("restart_policy '%s' is not NAME or NAME:RETRIES", value.Text(a.RestartPolicy))
		}
	}
	return wanted, nil
}

func parsePort(text string) (port string, binding portBinding, err error) {
	numbers, protocol, _ := strings.Cut(text, "/")
	fields := append([]string{"", ""}, strings.Split(numbers, ":")...)
	last := len(fields) - 1
	binding = portBinding{Address: fields[last-2], Port: fields[last-1]}
	_, insideErr := strconv.ParseUint(fields[last], 10, 16)
	_, outsideErr := strconv.ParseUint(cmp.Or(binding.Port, "0"), 10, 16)
	if insideErr != nil || outsideErr != nil || strings.Count(numbers, ":") > 2 {
		return "", binding, fmt.Errorf("port binding '%s' is not [[ADDRESS:]HOST:]CONTAINER[/PROTOCOL]; Brine takes no ranges and no IPv6 address", text)
	}
	return fields[last] + "/" + cmp.Or(protocol, "tcp"), binding, nil
}

// over returns the settings that a container gets from these and from its image's.
func (s settings) over(base settings) settings {
	if len(s.Entrypoint) == 0 {
		if s.Entrypoint = base.Entrypoint; len(s.Cmd) == 0 {
			s.Cmd = base.Cmd
		}
	}
	labels := pairs{}
	maps.Copy(labels, base.Labels)
	maps.Copy(labels, s.Labels)
	s.Labels, s.Env = labels, slices.Concat(base.Env, s.Env)
	s.User, s.WorkingDir = cmp.Or(s.User, base.User), cmp.Or(s.WorkingDir, base.WorkingDir)
	return s
}

// canonical spells what Brine manages in one way, by section.
func (s spec) canonical() *value.Dict {
	variables := pairs{}
	for _, line := range s.Env {
		name, _, _ := strings.Cut(line, "=")
		variables[name] = line
	}
	var labels, ports []string
	for name, text := range s.Labels {
		labels = append(labels, name+"="+text)
	}
	for port, bindings := range s.HostConfig.PortBindings {
		for _, binding := range bindings {
			ports = append(ports, binding.Address+":"+binding.Port+":"+port)
		}
	}
	sorted := func(items []string) []string { return slices.Sorted(slices.Values(items)) }
	mode, restart := s.HostConfig.NetworkMode, s.HostConfig.RestartPolicy
	if mode == "" || mode == "default" {
		mode = "bridge"
	}
	return value.DictOf(
		"Config", value.DictOf("Cmd", s.Cmd, "Entrypoint", s.Entrypoint, "Env", slices.Sorted(maps.Values(variables)),
			"Labels", sorted(labels), "User", s.User, "WorkingDir", s.WorkingDir),
		"HostConfig", value.DictOf("Binds", sorted(s.HostConfig.Binds), "PortBindings", sorted(ports), "NetworkMode", mode,
			"RestartPolicy", value.DictOf("Name", cmp.Or(restart.Name, "no"), "MaximumRetryCount", restart.MaximumRetryCount)))
}

// differences reports old and new values by section. The environment's are hidden, since it often holds secrets.
func differences(have, want spec) *value.Dict {
	found, old, wanted := value.NewDict(), have.canonical(), want.canonical()
	for section := range wanted.Named() {
		for key, after := range wanted.Dict(section).Named() {
			switch before := old.Dict(section).Get(key); {
			case value.Equal(before, after):
			case key == "Env":
				found.Child(section).Set(key, value.DictOf("old", module.Secret(""), "new", module.Secret("")))
			default:
				found.Child(section).Set(key, value.DictOf("old", before, "new", after))
			}
		}
	}
	return found
}
