// Package logrotate holds the logrotate.* functions and state. An edit changes
// one directive where it stands, and keeps scripts and comments.
package logrotate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the logrotate module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("logrotate.show_conf", "Return the configuration, with all that it includes.", show),
			module.Query("logrotate.get", "Return a global directive, a log's directives, or one of them. False stands for none.", get),
			module.Action("logrotate.set", "Set a global directive, or one of a log.", set),
		},
		States: []*module.State{module.DefineState("logrotate.set", "Keep a directive of logrotate set.", planSet)},
	}
}

type fileArg struct {
	Path string `arg:"conf_file" default:"/etc/logrotate.conf" doc:"The main configuration file."`
}

func show(_ context.Context, env *module.Env, a fileArg) (*value.Dict, error) {
	c, err := readConfig(env.Host, a.Path)
	return c.global.settings, err
}

type keyArg struct {
	Key string `arg:"key,required" doc:"A global directive, or the path of a log."`
}

type getArgs struct {
	keyArg
	Directive string `arg:"value" doc:"A directive of that log."`
	fileArg
}

func get(_ context.Context, env *module.Env, a getArgs) (value.Value, error) {
	c, err := readConfig(env.Host, a.Path)
	if a.Directive != "" {
		return c.logs[a.Key].get(a.Directive), err
	}
	return c.global.get(a.Key), err
}

type setArgs struct {
	keyArg
	Value   value.Value `arg:"value,required" doc:"The global directive's setting, or the log's directive. True is a bare directive, and False none."`
	Setting value.Value `arg:"setting" doc:"The setting of the log's directive."`
	fileArg
}

// edit returns the changed file, or nil if the setting is as wanted.
func (a setArgs) edit(env *module.Env) (file *sysfile.File, before, after value.Value, err error) {
	c, err := readConfig(env.Host, a.Path)
	if err = cmp.Or(err, sysfile.OneLine("a directive", a.Key, value.Text(a.Value), value.Text(a.Setting))); err != nil {
		return nil, nil, nil, err
	}
	within := c.global
	name := a.Key
	after = typed(a.Value)
	switch {
	case value.IsNone(a.Setting) && c.logs[a.Key] != nil:
		return nil, nil, nil, fmt.Errorf("%s is a log, so it needs a directive and a setting", a.Key)
	case !value.IsNone(a.Setting) && c.logs[a.Key] == nil && c.global.settings.Has(a.Key):
		return nil, nil, nil, fmt.Errorf("%s is a global directive, so it takes no setting", a.Key)
	case !value.IsNone(a.Setting):
		within = c.log(a.Key)
		name = value.Text(a.Value)
		after = typed(a.Setting)
	}
	if before = within.get(name); value.Repr(before) != value.Repr(after) {
		file = within.set(name, after)
	}
	return file, before, after, nil
}

func set(_ context.Context, env *module.Env, w *host.Writer, a setArgs) (bool, error) {
	file, _, _, err := a.edit(env)
	if file != nil {
		err = file.Save(w)
	}
	return tool.Done(err)
}

type stateArgs struct {
	Name string `arg:"name" doc:"Only a label."`
	setArgs
}

func planSet(_ context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	file, before, after, err := a.edit(env)
	if err != nil {
		return manage.Await(env, a.Path, err)
	}
	subject, lower := "Command '"+a.Key+"'", "command '"+a.Key+"'"
	if !value.IsNone(a.Setting) {
		rest := fmt.Sprintf(" '%s' command '%s'", a.Key, value.Text(a.Value))
		subject, lower = "Block"+rest, "block"+rest
	}
	if file == nil {
		return module.Unchanged("%s already has value: %s", subject, value.String(after)), nil
	}
	changes := value.DictOf("old", before, "new", after)
	return tool.ShownStep(subject+" will be set to value: "+value.String(after), "Set "+lower+" value: "+value.String(after), changes, file.Commit), nil
}
