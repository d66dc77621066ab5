package docker

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// differences reports, by section, where an existing container differs from the one that s would make of an image.
// The environment's values are hidden, since they are often secrets.
func (s *spec) differences(old, image *value.Dict) *value.Dict {
	have := old.Dict("Config").Copy()
	want := inherit(s.body, image.Dict("Config"))
	have.Set("HostConfig", value.DeepCopy(old.Child("HostConfig")))
	ignoreDaemonsOwn(have, want)
	found := value.NewDict()
	for _, f := range s.fields {
		if f.holds(have, want) {
			continue
		}
		section, steps := "Config", strings.Split(f.path, ".")
		if steps[0] == "HostConfig" {
			section, steps = steps[0], steps[1:]
		}
		change := value.DictOf("old", value.Traverse(have, f.path, "."), "new", value.Traverse(want, f.path, "."))
		if f.path == "Env" {
			change = value.DictOf("old", module.Secret(""), "new", module.Secret(""))
		}
		found.Child(section).Set(steps[0], change)
	}
	return found
}

// inherit returns the settings that a container gets from a request and from its image.
func inherit(body, image *value.Dict) *value.Dict {
	settings := value.DeepCopy(body)
	inherited := []string{"Entrypoint", "User", "WorkingDir"}
	if !value.Truth(body.Get("Entrypoint")) {
		inherited = append(inherited, "Cmd")
	}
	for _, key := range inherited {
		if !body.Has(key) {
			settings.Set(key, image.Get(key))
		}
	}
	labels := image.Dict("Labels").Copy()
	variables := pairs(image.Get("Env"), "=")
	labels.Update(body.Dict("Labels"))
	variables.Update(pairs(body.Get("Env"), "="))
	settings.Set("Labels", labels)
	settings.Set("Env", variables)
	return settings
}

// ignoreDaemonsOwn removes what Docker or Podman add to every container.
func ignoreDaemonsOwn(have, want *value.Dict) {
	variables := pairs(have.Get("Env"), "=")
	for _, name := range []string{"PATH", "TERM", "HOME", "HOSTNAME", "container"} {
		if !want.Dict("Env").Has(name) {
			variables.Delete(name)
		}
	}
	have.Set("Env", variables)
	for port := range want.Dict("HostConfig").Dict("PortBindings").Named() { // Podman lists the host's port that it chose.
		binding := "HostConfig:PortBindings:" + port + ":0"
		if had, found := value.Traverse(have, binding, ":").(*value.Dict); found && !value.Truth(value.Traverse(want, binding+":HostPort", ":")) {
			had.Delete("HostPort")
		}
	}
	if have.Text("WorkingDir") == "/" && want.Text("WorkingDir") == "" {
		have.Delete("WorkingDir")
	}
}

// holds tells whether an object of the daemon has the field as it is wanted.
func (f field) holds(have, want *value.Dict) bool {
	now := f.facts(value.Traverse(have, f.path, "."))
	wanted := f.facts(value.Traverse(want, f.path, "."))
	switch f.trait {
	case "unchecked":
		return true
	case "loose":
		return !slices.ContainsFunc(wanted, func(fact string) bool { return !slices.Contains(now, fact) })
	}
	return slices.Equal(now, wanted)
}

// facts spells a setting in one way, as sorted lines. What is empty or the default has none.
func (f field) facts(setting value.Value) (lines []string) {
	switch {
	case f.form == "command" && value.Truth(setting):
		return []string{shell.Join(value.Strings(setting)...)}
	case f.form == "map", f.form == "env", f.form == "set", f.form == "ports", f.form == "bindings":
		mapping, _ := setting.(*value.Dict)
		lines = value.Strings(value.NewList(mapping.Keys()...)) // A key counts also where its value is empty.
	}
	for _, line := range flatten("", setting) {
		if line = f.respell(line); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

// respell makes the spellings of a request, of Docker and of Podman one.
func (f field) respell(line string) string {
	switch path.Ext("." + f.path)[1:] {
	case "NetworkMode":
		if line == "default" || line == "bridge" {
			return ""
		}
	case "RestartPolicy":
		return strings.TrimSuffix(line, "Name=no")
	case "CapAdd", "CapDrop":
		return strings.TrimPrefix(strings.ToUpper(line), "CAP_")
	case "Links": // Docker lists db:alias as /db:/web/alias.
		name, alias, _ := strings.Cut(line, ":")
		return path.Base(name) + ":" + path.Base(cmp.Or(alias, name))
	case "Binds":
		mount := strings.SplitN(line+"::", ":", 4)
		options := slices.DeleteFunc(strings.Split(mount[2], ","), func(option string) bool {
			return slices.Contains([]string{"", "rw", "rbind", "rprivate", "nosuid", "nodev"}, option)
		})
		return mount[0] + ":" + mount[1] + ":" + strings.Join(slices.Sorted(slices.Values(options)), ",")
	}
	return line
}

func flatten(prefix string, setting value.Value) (lines []string) {
	if mapping, isMapping := setting.(*value.Dict); isMapping {
		for key, inner := range mapping.Named() {
			lines = append(lines, flatten(prefix+key+"=", inner)...)
		}
		return lines
	}
	listed, isList := value.Sequence(setting)
	for _, item := range listed {
		lines = append(lines, prefix+strings.Join(slices.Sorted(slices.Values(flatten("", item))), " "))
	}
	if !isList && value.Truth(setting) {
		return []string{prefix + value.Text(setting)}
	}
	return lines
}

// networkChanges reports the networks that a container must join, leave, or join with other settings.
func (s *spec) networkChanges(old *value.Dict) *value.Dict {
	found := value.NewDict()
	joined := old.Dict("NetworkSettings").Dict("Networks")
	if s.networks == nil {
		return found
	}
	for name := range joined.Named() {
		if !s.networks.Has(name) {
			found.Set(name, value.DictOf("IPConfiguration", value.DictOf("old", "automatic", "new", "not connected")))
		}
	}
	for name := range s.networks.Named() {
		have, want := joined.Dict(name), s.networks.Dict(name)
		if have == nil {
			found.Set(name, value.DictOf("IPConfiguration", value.DictOf("old", "not connected", "new", "automatic")))
		}
		if address := have.Text("IPAddress"); have.Dict("IPAMConfig") == nil && address != "" && address == want.Dict("IPAMConfig").Text("IPv4Address") {
			have.Set("IPAMConfig", want.Get("IPAMConfig")) // Podman lists only the address in use.
		}
		for _, f := range fieldsOf(&endpointArgs{}) {
			if key, _, _ := strings.Cut(f.path, "."); !f.holds(have, want) {
				found.Child(name).Set(key, value.DictOf("old", have.Get(key), "new", want.Get(key)))
			}
		}
	}
	return found
}

// rewire puts a container into the wanted networks, and no others.
func (e *engine) rewire(ctx context.Context, s *spec, container *value.Dict) error {
	id := container.Text("Id")
	for name := range s.networkChanges(container).Named() {
		if container.Dict("NetworkSettings").Dict("Networks").Has(name) {
			if err := e.disconnect(ctx, id, name); err != nil {
				return err
			}
		}
		if s.networks.Has(name) {
			if err := e.connect(ctx, id, name, s.networks.Dict(name)); err != nil {
				return err
			}
		}
	}
	return nil
}
