// Package jenkins holds the jenkins.* functions and states, for the jobs of a Jenkins server.
package jenkins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the jenkins module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("jenkins.get_version", "Return the server's version.", version),
			module.Query("jenkins.get_jobs", "List the jobs.", listJobs),
			module.Query("jenkins.job_exists", "Tell whether a job exists.", exists),
			module.Query("jenkins.get_job_info", "Describe a job.", info),
			module.Query("jenkins.get_job_config", "Return a job's XML.", config),
			module.Query("jenkins.job_status", "Tell whether a job can be built.", isBuildable),
			module.Query("jenkins.plugin_installed", "Tell whether a plug-in is installed.", hasPlugin),
			module.Action("jenkins.run", "Run a Groovy script, and return its output.", runScript),
			module.Action("jenkins.build_job", "Queue a build.", build),
			module.Action("jenkins.create_job", "Create a job, and return its XML.", save(true)),
			module.Action("jenkins.update_job", "Replace a job's XML, and return it.", save(false)),
			module.Action("jenkins.delete_job", "Delete a job.", onJob("doDelete")),
			module.Action("jenkins.enable_job", "Enable a job.", onJob("enable")),
			module.Action("jenkins.disable_job", "Disable a job.", onJob("disable")),
		},
		States: []*module.State{
			module.DefineState("jenkins.present", "Keep a job, with its XML.", planPresent),
			module.DefineState("jenkins.absent", "Keep a job away.", planAbsent),
		},
	}
}

type nameArg struct {
	Name string `arg:"name,required" doc:"Its name. A job in a folder is FOLDER/NAME."`
}

func placeOf(name string) (place string) {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' }) {
		place += "/job/" + url.PathEscape(part)
	}
	return place
}

func (a nameArg) send(ctx context.Context, env *module.Env, r request) (string, error) {
	r.target = placeOf(a.Name) + r.target
	text, _, err := r.send(ctx, env)
	if errors.Is(err, errNotFound) {
		err = fmt.Errorf("Job '%s' does not exist: %w", a.Name, err)
	}
	return text, err
}

func version(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	_, header, err := request{method: http.MethodGet, target: "/api/json"}.send(ctx, env)
	return header.Get("X-Jenkins"), err
}

func listJobs(ctx context.Context, env *module.Env, _ module.NoArgs) ([]value.Value, error) {
	server, err := describe(ctx, env, "", "")
	return value.Listify(server.Get("jobs")), err
}

func info(ctx context.Context, env *module.Env, a nameArg) (*value.Dict, error) {
	return describe(ctx, env, placeOf(a.Name), "")
}

func exists(ctx context.Context, env *module.Env, a nameArg) (bool, error) {
	_, err := info(ctx, env, a)
	if errors.Is(err, errNotFound) {
		return false, nil
	}
	return tool.Done(err)
}

func isBuildable(ctx context.Context, env *module.Env, a nameArg) (bool, error) {
	job, err := info(ctx, env, a)
	return value.Truth(job.Get("buildable")), err
}

func config(ctx context.Context, env *module.Env, a nameArg) (string, error) {
	return a.send(ctx, env, request{method: http.MethodGet, target: "/config.xml"})
}

func hasPlugin(ctx context.Context, env *module.Env, a nameArg) (bool, error) {
	manager, err := describe(ctx, env, "/pluginManager", "?depth=1")
	return slices.ContainsFunc(value.Listify(manager.Get("plugins")), func(item value.Value) bool {
		plugin, _ := item.(*value.Dict)
		return plugin.Text("shortName") == a.Name || plugin.Text("longName") == a.Name
	}), err
}

type scriptArg struct {
	Script string `arg:"script,required" doc:"The script."`
}

func runScript(ctx context.Context, env *module.Env, _ *host.Writer, a scriptArg) (string, error) {
	text, _, err := request{method: http.MethodPost, target: "/scriptText", body: "script=" + url.QueryEscape(a.Script)}.send(ctx, env)
	return strings.TrimSuffix(text, "\n"), err
}

type buildArgs struct {
	nameArg
	Parameters *value.Dict `arg:"parameters" doc:"The build's parameters."`
}

func build(ctx context.Context, env *module.Env, _ *host.Writer, a buildArgs) (bool, error) {
	target, form := "/build", url.Values{}
	for name, given := range a.Parameters.Named() {
		target = "/buildWithParameters"
		form[name] = value.Strings(given)
	}
	_, err := a.send(ctx, env, request{method: http.MethodPost, target: target, body: form.Encode()})
	return tool.Done(err)
}

func onJob(verb string) func(context.Context, *module.Env, *host.Writer, nameArg) (bool, error) {
	return func(ctx context.Context, env *module.Env, _ *host.Writer, a nameArg) (bool, error) {
		_, err := a.send(ctx, env, request{method: http.MethodPost, target: "/" + verb})
		return tool.Done(err)
	}
}

type jobArgs struct {
	module.Lenient
	nameArg
	Config  string `arg:"config_xml,alias=config" doc:"The job's XML: a path or a URL. By default, an empty project."`
	Saltenv string `arg:"saltenv" doc:"The environment of a salt:// URL."`
}

func (a jobArgs) read(ctx context.Context, env *module.Env) (string, error) {
	if a.Config == "" {
		return "<project/>", nil
	}
	location, err := source.Parse(a.Config, cmp.Or(a.Saltenv, env.Saltenv()))
	if err != nil {
		return "", err
	}
	return source.ReadText(ctx, env, location, source.Options{})
}

func save(isNew bool) func(context.Context, *module.Env, *host.Writer, jobArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, _ *host.Writer, a jobArgs) (string, error) {
		text, err := a.read(ctx, env)
		if err != nil {
			return "", err
		}
		holder := a.nameArg
		r := request{http.MethodPost, "/config.xml", "text/xml; charset=utf-8", text}
		if folder, name := path.Split(a.Name); isNew {
			holder.Name = folder
			r.target = "/createItem?name=" + url.QueryEscape(name)
		}
		_, err = holder.send(ctx, env, r)
		return text, err
	}
}
