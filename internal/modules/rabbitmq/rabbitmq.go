// Package rabbitmq holds the functions and states for a RabbitMQ server's users, virtual hosts, policies, plug-ins and cluster.
package rabbitmq

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the rabbitmq module.
func Module() module.Module {
	joined := module.DefineState("rabbitmq_cluster.joined", "Keep the node in another's cluster.", planJoined)
	return module.Module{
		Available: module.NeedsProgram("rabbitmqctl"),
		Functions: append(functions(),
			module.Query("rabbitmq.list_users", "Return each user's tags.", listUsers),
			module.Query("rabbitmq.user_exists", "Tell whether a user exists.", userExists),
			module.Query("rabbitmq.list_vhosts", "List the virtual hosts.", listHosts),
			module.Query("rabbitmq.vhost_exists", "Tell whether a virtual host exists.", hostExists),
			module.Query("rabbitmq.list_enabled_plugins", "List the enabled plug-ins.", listPlugins),
			module.Query("rabbitmq.list_available_plugins", "List all plug-ins.", listAllPlugins),
			module.Query("rabbitmq.list_queues", "Map the queues to their numbers of messages, or to other columns.", listQueues).Ordered("runas"),
			module.Query("rabbitmq.list_queues_vhost", "The same, for one virtual host.", listQueues),
			module.Query("rabbitmq.plugin_is_enabled", "Tell whether a plug-in is enabled.", pluginIsEnabled),
		),
		States: []*module.State{
			module.DefineState("rabbitmq_user.present", "Keep a user, with a password, tags and permissions.", planUserPresent),
			module.DefineState("rabbitmq_user.absent", "Keep a user away.", planUserAbsent),
			module.DefineState("rabbitmq_vhost.present", "Keep a virtual host.", planHostPresent),
			module.DefineState("rabbitmq_vhost.absent", "Keep a virtual host away.", planHostAbsent),
			module.DefineState("rabbitmq_plugin.enabled", "Keep a plug-in enabled.", planPlugin("enable")),
			module.DefineState("rabbitmq_plugin.disabled", "Keep a plug-in disabled.", planPlugin("disable")),
			module.DefineState("rabbitmq_policy.present", "Keep a policy.", planPolicy),
			module.DefineState("rabbitmq_policy.absent", "Keep a policy away.", planNoPolicy),
			joined, joined.Alias("rabbitmq_cluster.join"),
		},
	}
}

type client struct {
	RunAs string `arg:"runas" doc:"Run RabbitMQ's tools as this user."`
}

type nameArgs struct {
	Name string `arg:"name,required,alias=vhost" doc:"Its name."`
	client
}

func (c client) control(words ...string) host.Command {
	return host.Command{Args: append([]string{"rabbitmqctl"}, words...), User: c.RunAs, KeepLocale: true} // Erlang needs UTF-8.
}

func (c client) plugins(words ...string) host.Command {
	command := c.control(words...)
	command.Args[0] = "rabbitmq-plugins"
	return command
}

func runs(command host.Command) func(context.Context, *host.Writer) error {
	return func(ctx context.Context, w *host.Writer) error { return w.Do(ctx, command) }
}

// list returns the rows of one of rabbitmqctl's listings.
func list[Row any](ctx context.Context, env *module.Env, c client, verb string, operands ...string) (rows []Row, err error) {
	out, err := env.Host.Output(ctx, c.control(append([]string{verb, "-q", "--formatter=json", "--"}, operands...)...))
	if err != nil || strings.TrimSpace(out) == "" {
		return nil, err
	}
	if err := json.Unmarshal([]byte(out), &rows); err != nil {
		return nil, fmt.Errorf("cannot read the answer of rabbitmqctl %s: %w", verb, err)
	}
	return rows, nil
}

// change is the plan of one command that turns old into new.
func change(pending, done, before, after string, command host.Command) module.Plan {
	changes := value.DictOf("old", before, "new", after)
	return tool.ShownStep(pending, done, changes, runs(command))
}

func listHosts(ctx context.Context, env *module.Env, c client) (names []string, err error) {
	rows, err := list[struct{ Name string }](ctx, env, c, "list_vhosts")
	for _, row := range rows {
		names = append(names, row.Name)
	}
	return names, err
}

func hostExists(ctx context.Context, env *module.Env, a nameArgs) (bool, error) {
	names, err := listHosts(ctx, env, a.client)
	return slices.Contains(names, a.Name), err
}

func planHostPresent(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	if exists, err := hostExists(ctx, env, a); err != nil || exists {
		return module.Unchanged("Virtual Host '%s' already exists.", a.Name), err
	}
	return change("Virtual Host '"+a.Name+"' will be created.", `Adding vhost "`+a.Name+`" ...`, "", a.Name, a.control("add_vhost", "--", a.Name)), nil
}

func planHostAbsent(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	if exists, err := hostExists(ctx, env, a); err != nil || !exists {
		return module.Unchanged("Virtual Host '%s' is not present.", a.Name), err
	}
	return change("Virtual Host '"+a.Name+"' will be removed.", `Deleting vhost "`+a.Name+`" ...`, a.Name, "", a.control("delete_vhost", "--", a.Name)), nil
}

type queuesArgs struct {
	Vhost string `arg:"vhost" default:"/" doc:"The virtual host."`
	client
	Columns []string `arg:"*args" doc:"The columns, of which the first is the key. By default name and messages."`
}

func listQueues(ctx context.Context, env *module.Env, a queuesArgs) (map[string][]string, error) {
	out, err := env.Host.Output(ctx, a.control(append([]string{"list_queues", "-q", "--no-table-headers", "-p", a.Vhost, "--"}, a.Columns...)...))
	queues := map[string][]string{}
	for _, line := range tool.Lines(out) {
		columns := strings.Split(line, "\t")
		queues[columns[0]] = columns[1:]
	}
	return queues, err
}

func listPlugins(ctx context.Context, env *module.Env, c client) ([]string, error) {
	return pluginNames(ctx, env, c.plugins("list", "-m", "-e"))
}

func listAllPlugins(ctx context.Context, env *module.Env, c client) ([]string, error) {
	return pluginNames(ctx, env, c.plugins("list", "-m"))
}

func pluginNames(ctx context.Context, env *module.Env, listing host.Command) (names []string, err error) {
	out, err := env.Host.Output(ctx, listing)
	for _, words := range tool.Rows(out) {
		if len(words) == 1 { // Other lines are the heading.
			names = append(names, words[0])
		}
	}
	return names, err
}

func pluginIsEnabled(ctx context.Context, env *module.Env, a nameArgs) (bool, error) {
	names, err := listPlugins(ctx, env, a.client)
	return slices.Contains(names, a.Name), err
}

func planPlugin(verb string) func(context.Context, *module.Env, nameArgs) (module.Plan, error) {
	return func(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
		enabled, err := pluginIsEnabled(ctx, env, a)
		if err = cmp.Or(tool.CheckOperands(a.Name), err); err != nil || enabled == (verb == "enable") {
			return module.Unchanged("Plugin '%s' is already %sd.", a.Name, verb), err
		}
		before, after := "", a.Name
		if enabled {
			before, after = after, before
		}
		subject := "Plugin '" + a.Name + "'"
		return change(subject+" is set to be "+verb+"d.", subject+" was "+verb+"d.", before, after, a.plugins(verb, a.Name)), nil
	}
}
