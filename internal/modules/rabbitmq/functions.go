package rabbitmq

import (
	"context"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

func functions() []*module.Function {
	return []*module.Function{
		module.Query("rabbitmq.status", "Return the node's status, as text.", status("status")),
		module.Query("rabbitmq.cluster_status", "Return the cluster's status, as text.", status("cluster_status")),
		module.Query("rabbitmq.check_password", "Tell whether a password is a user's.", checkPassword),
		module.Query("rabbitmq.list_permissions", "Return what each user may do in a virtual host.", permissions("user", "list_permissions", "-p")),
		module.Query("rabbitmq.list_user_permissions", "Return what a user may do in each virtual host.", permissions("vhost", "list_user_permissions", "--")),
		module.Query("rabbitmq.list_policies", "Describe a virtual host's policies.", listPolicies),
		module.Query("rabbitmq.policy_exists", "Tell whether a policy exists.", policyExists),
		module.Action("rabbitmq.add_user", "Create a user.", addUser),
		module.Action("rabbitmq.change_password", "Set a user's password.", changePassword),
		module.Action("rabbitmq.clear_password", "Remove a user's password.", onName("clear_password", "Password Cleared")),
		module.Action("rabbitmq.delete_user", "Delete a user.", onName("delete_user", "Deleted")),
		module.Action("rabbitmq.set_user_tags", "Set a user's tags.", setTags),
		module.Action("rabbitmq.set_permissions", "Set what a user may do in a virtual host.", setPermissions),
		module.Action("rabbitmq.add_vhost", "Create a virtual host.", onName("add_vhost", "Added")),
		module.Action("rabbitmq.delete_vhost", "Delete a virtual host.", onName("delete_vhost", "Deleted")),
		module.Action("rabbitmq.enable_plugin", "Enable a plug-in.", onPlugin("enable", "Enabled")),
		module.Action("rabbitmq.disable_plugin", "Disable a plug-in.", onPlugin("disable", "Disabled")),
		module.Action("rabbitmq.set_policy", "Set a policy.", setPolicy),
		module.Action("rabbitmq.delete_policy", "Delete a policy.", deletePolicy),
		module.Action("rabbitmq.join_cluster", "Join another node's cluster.", join),
		module.Action("rabbitmq.start_app", "Start the broker in its node.", onNode("start_app")),
		module.Action("rabbitmq.stop_app", "Stop the broker, and leave its node running.", onNode("stop_app")),
		module.Action("rabbitmq.reset", "Leave the cluster, and forget all data.", onNode("reset")),
		module.Action("rabbitmq.force_reset", "Forget the cluster and all data.", onNode("force_reset")),
	}
}

// tell runs a command, and returns what it said under a label.
func tell(ctx context.Context, w *host.Writer, label string, command host.Command) (*value.Dict, error) {
	said, err := tool.Runner(w.Run).Output(ctx, command)
	return value.DictOf(label, said), err
}

func status(verb string) func(context.Context, *module.Env, client) (string, error) {
	return func(ctx context.Context, env *module.Env, c client) (string, error) {
		return tool.Runner(env.Host.Probe).Output(ctx, c.control(verb))
	}
}

func onNode(verb string) func(context.Context, *module.Env, *host.Writer, client) (string, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, c client) (string, error) {
		return tool.Runner(w.Run).Output(ctx, c.control(verb))
	}
}

func onName(verb, label string) func(context.Context, *module.Env, *host.Writer, nameArgs) (*value.Dict, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a nameArgs) (*value.Dict, error) {
		return tell(ctx, w, label, a.control(verb, "--", a.Name))
	}
}

func onPlugin(verb, label string) func(context.Context, *module.Env, *host.Writer, nameArgs) (*value.Dict, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a nameArgs) (*value.Dict, error) {
		if err := tool.CheckOperands(a.Name); err != nil {
			return nil, err
		}
		return tell(ctx, w, label, a.plugins(verb, a.Name))
	}
}

type loginArgs struct {
	Name     string         `arg:"name,required" doc:"The user."`
	Password *module.Secret `arg:"password" doc:"The password."`
	client
}

func (a loginArgs) user() userArgs {
	return userArgs{Name: a.Name, Password: a.Password, client: a.client}
}

func (a loginArgs) command(verb string) (host.Command, error) {
	if a.Password == nil {
		return host.Command{}, errors.New("password is required")
	}
	return a.user().withPassword(verb, *a.Password), a.user().check()
}

func addUser(ctx context.Context, _ *module.Env, w *host.Writer, a loginArgs) (*value.Dict, error) {
	if err := a.user().check(); err != nil {
		return nil, err
	}
	return value.DictOf("Added", `Adding user "`+a.Name+`" ...`), a.user().create(ctx, w)
}

func changePassword(ctx context.Context, _ *module.Env, w *host.Writer, a loginArgs) (*value.Dict, error) {
	command, err := a.command("change_password")
	if err != nil {
		return nil, err
	}
	return tell(ctx, w, "Password Changed", command)
}

func checkPassword(ctx context.Context, env *module.Env, a loginArgs) (bool, error) {
	command, err := a.command("authenticate_user")
	if err != nil {
		return false, err
	}
	result, err := env.Host.Probe(ctx, command)
	return result.Code == 0, err
}

type tagsArgs struct {
	Name string   `arg:"name,required" doc:"The user."`
	Tags []string `arg:"tags,required" doc:"The tags."`
	client
}

func setTags(ctx context.Context, _ *module.Env, w *host.Writer, a tagsArgs) (*value.Dict, error) {
	return tell(ctx, w, "Tag(s) set", a.control(append([]string{"set_user_tags", "--", a.Name}, a.Tags...)...))
}

type permissionsArgs struct {
	Vhost     string `arg:"vhost,required" doc:"The virtual host."`
	User      string `arg:"user,required" doc:"The user."`
	Configure string `arg:"conf" default:".*" doc:"The pattern of what the user may configure."`
	Write     string `arg:"write" default:".*" doc:"Of what they may write to."`
	Read      string `arg:"read" default:".*" doc:"Of what they may read."`
	client
}

func setPermissions(ctx context.Context, _ *module.Env, w *host.Writer, a permissionsArgs) (*value.Dict, error) {
	return tell(ctx, w, "Permissions Set", a.control("set_permissions", "-p", a.Vhost, "--", a.User, a.Configure, a.Write, a.Read))
}

// table returns the rows of a listing.
func (c client) table(ctx context.Context, env *module.Env, verb string, words ...string) (rows []*value.Dict, err error) {
	out, err := env.Host.Output(ctx, c.control(append([]string{verb, "-q", "--formatter=json"}, words...)...))
	if err != nil || strings.TrimSpace(out) == "" {
		return nil, err
	}
	decoded, err := pyjson.LoadString(out)
	for _, item := range value.Listify(decoded) {
		if row, isRow := item.(*value.Dict); isRow {
			rows = append(rows, row)
		}
	}
	return rows, err
}

func permissions(key, verb, flag string) func(context.Context, *module.Env, nameArgs) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, a nameArgs) (*value.Dict, error) {
		rows, err := a.table(ctx, env, verb, flag, a.Name)
		granted := value.NewDict()
		for _, row := range rows {
			granted.Set(value.Text(row.Delete(key)), row)
		}
		return granted, err
	}
}
