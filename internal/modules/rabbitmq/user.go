package rabbitmq

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

func listUsers(ctx context.Context, env *module.Env, c client) (*value.Dict, error) {
	rows, err := list[struct {
		User string
		Tags []string
	}](ctx, env, c, "list_users")
	users := value.NewDict()
	for _, row := range rows {
		users.Set(row.User, value.Of(row.Tags))
	}
	return users, err
}

func userExists(ctx context.Context, env *module.Env, a nameArgs) (bool, error) {
	users, err := listUsers(ctx, env, a.client)
	return users.Has(a.Name), err
}

type userArgs struct {
	Name        string         `arg:"name,required" doc:"The user."`
	Password    *module.Secret `arg:"password" doc:"The password. Without one, a new user cannot log in with any."`
	Force       bool           `arg:"force" doc:"Set the password on every run, or clear it if none is given."`
	Tags        value.Value    `arg:"tags" doc:"The tags, as a list or separated by spaces."`
	Permissions *value.Dict    `arg:"perms" doc:"For each virtual host, the patterns to configure, write and read."`
	client
}

// withPassword hands the password over on standard input, where ps cannot show it.
func (a userArgs) withPassword(verb string, password module.Secret) host.Command {
	command := a.control(verb, "--", a.Name)
	command.Stdin = strings.NewReader(string(password) + "\n")
	return command
}

func (a userArgs) check() error {
	for vhost, patterns := range a.Permissions.Named() {
		if len(value.Listify(patterns)) != 3 {
			return fmt.Errorf("perms for '%s' must be three patterns: configure, write and read", vhost)
		}
	}
	if a.Password == nil {
		return nil
	}
	text := string(*a.Password)
	if text == "" || text != strings.TrimSpace(text) {
		return errors.New("a RabbitMQ password cannot be empty, or begin or end with white space")
	}
	return sysfile.OneLine("a password", text)
}

func planUserPresent(ctx context.Context, env *module.Env, a userArgs) (module.Plan, error) {
	users, err := listUsers(ctx, env, a.client)
	if err = cmp.Or(a.check(), err); err != nil {
		return module.Plan{}, err
	}
	plan := module.Plan{Pending: "Configuration for '" + a.Name + "' will change.", Comment: "'" + a.Name + "' was configured."}
	var granted []grant
	if users.Has(a.Name) {
		granted, err = list[grant](ctx, env, a.client, "list_user_permissions", a.Name)
		err = cmp.Or(err, a.planPassword(ctx, env, &plan))
	} else {
		plan.Pending = "User '" + a.Name + "' is set to be created."
		plan.Add("user", value.DictOf("old", "", "new", a.Name), a.create)
	}
	a.planTags(&plan, value.Strings(users.Get(a.Name)))
	a.planPermissions(&plan, granted)
	switch {
	case len(plan.Steps) > 0:
		return plan, err
	case a.Permissions.Len() > 0 || len(value.Strings(a.Tags)) > 0:
		return module.Unchanged("'%s' is already in the desired state.", a.Name), err
	}
	return module.Unchanged("User '%s' is already present.", a.Name), err
}

func (a userArgs) create(ctx context.Context, w *host.Writer) error {
	if a.Password != nil {
		return w.Do(ctx, a.withPassword("add_user", *a.Password))
	}
	if err := w.Do(ctx, a.withPassword("add_user", module.Secret(rand.Text()))); err != nil {
		return err
	}
	return w.Do(ctx, a.control("clear_password", "--", a.Name))
}

func (a userArgs) planPassword(ctx context.Context, env *module.Env, plan *module.Plan) error {
	if a.Password == nil {
		if a.Force {
			plan.Add("password", value.DictOf("old", "Removed password.", "new", ""), runs(a.control("clear_password", "--", a.Name)))
		}
		return nil
	}
	if !a.Force {
		if result, err := env.Host.Probe(ctx, a.withPassword("authenticate_user", *a.Password)); err != nil || result.Code == 0 {
			return err
		}
	}
	plan.Add("password", value.DictOf("old", "", "new", "Set password."), runs(a.withPassword("change_password", *a.Password)))
	return nil
}

func (a userArgs) planTags(plan *module.Plan, current []string) {
	if a.Tags == nil || value.IsNone(a.Tags) {
		return
	}
	tags := strings.Fields(strings.Join(value.Strings(a.Tags), " "))
	asSet := func(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
	if !slices.Equal(asSet(tags), asSet(current)) {
		plan.Add("tags", value.DictOf("old", current, "new", tags), runs(a.control(append([]string{"set_user_tags", "--", a.Name}, tags...)...)))
	}
}

// grant is what a user may do in a virtual host.
type grant struct{ Vhost, Configure, Write, Read string }

func (g grant) patterns() *value.Dict {
	return value.DictOf("configure", g.Configure, "write", g.Write, "read", g.Read)
}

func (a userArgs) planPermissions(plan *module.Plan, granted []grant) {
	predicted := value.NewDict()
	for vhost, given := range a.Permissions.Named() {
		patterns := value.Listify(given)
		wanted := grant{vhost, value.Text(patterns[0]), value.Text(patterns[1]), value.Text(patterns[2])}
		if slices.Contains(granted, wanted) {
			continue
		}
		record := func(changes *value.Dict) {
			if i := slices.IndexFunc(granted, func(g grant) bool { return g.Vhost == vhost }); i >= 0 {
				changes.Child("old").Update(granted[i].patterns())
			}
			changes.Child("new").Set(vhost, wanted.patterns())
		}
		record(predicted)
		plan.Predict("perms", predicted)
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			err := w.Do(ctx, a.control("set_permissions", "-p", vhost, "--", a.Name, wanted.Configure, wanted.Write, wanted.Read))
			if err == nil {
				record(out.Changes.Child("perms"))
			}
			return err
		})
	}
}

func planUserAbsent(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	if exists, err := userExists(ctx, env, a); err != nil || !exists {
		return module.Unchanged("The user '%s' is not present.", a.Name), err
	}
	plan := module.Plan{Pending: "The user '" + a.Name + "' will be removed.", Comment: "The user '" + a.Name + "' was removed."}
	plan.Add("name", value.DictOf("old", a.Name, "new", ""), runs(a.control("delete_user", "--", a.Name)))
	return plan, nil
}
