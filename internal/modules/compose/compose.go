// Package compose holds the dockercompose.* functions, which drive Docker Compose and edit its files.
package compose

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Module returns the dockercompose module.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("dockercompose.get", "Return a project's file, and whether it is valid.", get),
		module.Query("dockercompose.ps", "Describe a project's containers.", list),
		module.Action("dockercompose.create", "Write a project's file.", create),
		module.Action("dockercompose.pull", "Pull the services' images.", onServices("Pulling containers images via docker-compose succeeded", "pull")),
		module.Action("dockercompose.build", "Build the services' images.", onServices("Building containers images via docker-compose succeeded", "build")),
		module.Action("dockercompose.up", "Create and start services.", onServices("Creating containers via docker-compose", "up", "--detach")),
		module.Action("dockercompose.start", "Start services.", onServices("Starting containers via docker-compose", "start")),
		module.Action("dockercompose.stop", "Stop services.", onServices("Stopping containers via docker-compose", "stop")),
		module.Action("dockercompose.restart", "Restart services.", onServices("Restarting containers via docker-compose", "restart")),
		module.Action("dockercompose.pause", "Pause services.", onServices("Pausing containers via docker-compose", "pause")),
		module.Action("dockercompose.unpause", "Let paused services go on.", onServices("Un-Pausing containers via docker-compose", "unpause")),
		module.Action("dockercompose.kill", "Kill services.", onServices("Killing containers via docker-compose", "kill")),
		module.Action("dockercompose.rm", "Remove stopped containers.", onServices("Removing stopped containers via docker-compose", "rm", "--force")),
		module.Action("dockercompose.service_create", "Add a service to a project's file.", defineService(false)),
		module.Action("dockercompose.service_upsert", "Add a service to a project's file, or replace it.", defineService(true)),
		module.Action("dockercompose.service_remove", "Remove a service from a project's file.", removeService),
		module.Action("dockercompose.service_set_tag", "Set the tag of a service's image in a project's file.", setTag),
	}}
}

func report(message string) *value.Dict { return value.DictOf("status", true, "message", message) }

func reportWith(message string, data *value.Dict) *value.Dict {
	return value.DictOf("status", true, "message", message, "return", data)
}

type project struct {
	Path string `arg:"path,required" doc:"The project's file, or its folder."`
}

// file returns the path that the project's file has, or would get.
func (p project) file(h *host.Reader) string {
	if kind := filepath.Ext(p.Path); h.IsFile(p.Path) || kind == ".yml" || kind == ".yaml" {
		return p.Path
	}
	for _, name := range []string{"docker-compose.yml", "docker-compose.yaml", "compose.yaml", "compose.yml"} {
		if file := filepath.Join(p.Path, name); h.IsFile(file) {
			return file
		}
	}
	return filepath.Join(p.Path, "docker-compose.yml")
}

func (p project) command(h *host.Reader, words ...string) host.Command {
	line := tool.Line{"docker", "compose"}
	if h.Which("docker-compose") != "" {
		line = tool.Line{"docker-compose"}
	}
	line.Add("--file=" + p.file(h))
	return host.Cmd(append(line, words...)...)
}

type servicesArgs struct {
	project
	Services []string `arg:"service_names" doc:"Only these services."`
}

func onServices(message string, verb ...string) func(context.Context, *module.Env, *host.Writer, servicesArgs) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a servicesArgs) (*value.Dict, error) {
		if err := tool.CheckOperands(a.Services...); err != nil {
			return nil, err
		}
		return report(message), w.Do(ctx, a.command(env.Host, slices.Concat(verb, a.Services)...))
	}
}

func get(ctx context.Context, env *module.Env, p project) (*value.Dict, error) {
	text, err := env.Host.ReadFile(p.file(env.Host))
	if err != nil {
		return nil, err
	}
	checked, err := env.Host.Probe(ctx, p.command(env.Host, "config", "--quiet"))
	return reportWith("Reading content of "+p.file(env.Host), value.DictOf(filepath.Base(p.file(env.Host)), string(text), "valid", checked.Code == 0)), err
}

func list(ctx context.Context, env *module.Env, p project) (*value.Dict, error) {
	out, err := env.Host.Output(ctx, p.command(env.Host, "ps", "--all", "--format=json"))
	containers := value.NewDict()
	for _, line := range tool.Lines(out) { // Compose prints one list, or since 2.21 an object on each line.
		decoded, err := pyjson.LoadString(line)
		if err != nil {
			return nil, fmt.Errorf("cannot read Compose's listing: %w", err)
		}
		for _, item := range value.Listify(decoded) {
			c, _ := item.(*value.Dict)
			containers.Set(c.Text("Name"), value.DictOf("id", c.Text("ID"), "name", c.Text("Name"),
				"command", sysfile.Unquote(c.Text("Command")), "state", c.Text("State"), "ports", c.Text("Ports")))
		}
	}
	return reportWith("Listing docker-compose containers", containers), err
}

type createArgs struct {
	project
	Text string `arg:"docker_compose,required" doc:"The file's text."`
}

func create(_ context.Context, env *module.Env, w *host.Writer, a createArgs) (*value.Dict, error) {
	parsed, err := yaml.LoadString(a.Text)
	if _, isMapping := parsed.(*value.Dict); !isMapping {
		return nil, errors.Join(errors.New("Creating a docker-compose project failed, you must send a valid docker-compose file"), err)
	}
	file := a.file(env.Host)
	if err := w.MkdirAll(filepath.Dir(file), host.Attributes{}); err != nil {
		return nil, err
	}
	return reportWith("Successfully created the docker-compose file", value.DictOf("compose.base_dir", a.Path)), w.WriteText(file, a.Text, host.Attributes{})
}

type serviceArgs struct {
	project
	Service string `arg:"service_name,required" doc:"The service."`
}

// edit changes the services in the project's file, and reports what the file then holds.
func (a serviceArgs) edit(w *host.Writer, message string, change func(services *value.Dict) error) (*value.Dict, error) {
	file := a.file(&w.Reader)
	text, err := w.ReadFile(file)
	if err != nil {
		return nil, err
	}
	parsed, err := yaml.LoadString(string(text))
	content, isMapping := parsed.(*value.Dict)
	if !isMapping {
		return nil, errors.Join(fmt.Errorf("%s does not hold a mapping", file), err)
	}
	if err := change(content.Child("services")); err != nil {
		return nil, err
	}
	return reportWith(message, content), w.WriteText(file, yaml.Dump(content, yaml.DumpOptions{}), host.Attributes{})
}

type definitionArgs struct {
	serviceArgs
	Definition value.Value `arg:"definition,required" doc:"Its settings: a mapping, or YAML or JSON text."`
}

func defineService(mayExist bool) func(context.Context, *module.Env, *host.Writer, definitionArgs) (*value.Dict, error) {
	return func(_ context.Context, _ *module.Env, w *host.Writer, a definitionArgs) (*value.Dict, error) {
		message := "Service " + a.Service + " created"
		if mayExist {
			message = "Service definition for " + a.Service + " is set"
		}
		return a.edit(w, message, func(services *value.Dict) (err error) {
			if services.Has(a.Service) && !mayExist {
				return fmt.Errorf("Service %s already exists", a.Service)
			}
			if text, isText := a.Definition.(value.Str); isText {
				a.Definition, err = yaml.LoadString(string(text))
			}
			services.Set(a.Service, a.Definition)
			return err
		})
	}
}

func removeService(_ context.Context, _ *module.Env, w *host.Writer, a serviceArgs) (*value.Dict, error) {
	return a.edit(w, "Service "+a.Service+" is removed from "+a.Path, func(services *value.Dict) error {
		if services.Delete(a.Service) == nil {
			return fmt.Errorf("Service %s does not exist", a.Service)
		}
		return nil
	})
}

type tagArgs struct {
	serviceArgs
	Tag string `arg:"tag,required" doc:"The tag."`
}

func setTag(_ context.Context, _ *module.Env, w *host.Writer, a tagArgs) (*value.Dict, error) {
	return a.edit(w, "Service "+a.Service+` is set to tag "`+a.Tag+`"`, func(services *value.Dict) error {
		place, name := path.Split(services.Dict(a.Service).Text("image")) // A registry's port also follows a colon.
		if name == "" {
			return fmt.Errorf("Service %s does not exist, or has no image", a.Service)
		}
		name, _, _ = strings.Cut(strings.Replace(name, "@", ":", 1), ":")
		services.Dict(a.Service).Set("image", value.Str(place+name+":"+a.Tag))
		return nil
	})
}
