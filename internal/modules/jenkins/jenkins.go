// Package jenkins holds the jenkins.* functions and states, for the jobs of a Jenkins server.
package jenkins

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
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

// outline lists a document's elements and text, without what Jenkins rewrites: its declaration, comments and white space.
func outline(document string) (lines []string, err error) {
	// Jenkins declares XML 1.1, which the decoder refuses.
	if rest, declared := strings.CutPrefix(strings.TrimLeft(document, "\ufeff \r\n"), "<?xml"); declared {
		_, document, _ = strings.Cut(rest, "?>")
	}
	for decoder := xml.NewDecoder(strings.NewReader(document)); err == nil; {
		var token xml.Token
		token, err = decoder.Token()
		switch token := token.(type) {
		case xml.StartElement, xml.EndElement:
			lines = append(lines, fmt.Sprint(token))
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" {
				lines = append(lines, text)
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return lines, nil
	}
	return nil, fmt.Errorf("the job's XML is not well formed: %w", err)
}

func planPresent(ctx context.Context, env *module.Env, a jobArgs) (module.Plan, error) {
	wanted, readErr := a.read(ctx, env)
	wantedOutline, err := outline(wanted)
	if err = cmp.Or(readErr, err); err != nil {
		return module.Plan{}, err
	}
	current, err := config(ctx, env, a.nameArg)
	isNew, done := errors.Is(err, errNotFound), "updated"
	if isNew {
		current, done = "", "added"
	}
	plan := module.Plan{Pending: "Job '" + a.Name + "' would be " + done + ".", Comment: "Job '" + a.Name + "' " + done + "."}
	if err != nil && !isNew {
		return tool.Doubtful(plan.Pending, err), nil
	}
	if currentOutline, _ := outline(current); slices.Equal(currentOutline, wantedOutline) { // One that cannot be read is replaced.
		return module.Unchanged("Job %s is up to date.", a.Name), nil
	}
	plan.Add(a.Name, diff.Text(current, wanted), tool.Calls(env, save(isNew), a))
	return plan, nil
}

func planAbsent(ctx context.Context, env *module.Env, a nameArg) (module.Plan, error) {
	found, err := exists(ctx, env, a)
	return tool.Deed{
		Pending: "Job '" + a.Name + "' would be deleted.", Done: "Job '" + a.Name + "' deleted.", Key: a.Name, Change: "deleted",
		Do: tool.Calls(env, onJob("doDelete"), a),
	}.Plan(found, err, "Job '"+a.Name+"' already absent.")
}
