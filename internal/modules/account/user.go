package account

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func userFunctions() []*module.Function {
	functions := []*module.Function{
		module.Query("user.info", "Return a user's ids, groups, home, shell and full name.", userInfo),
		module.Query("user.getent", "Return what user.info does, for every user.", allUsers),
		module.Query("user.list_users", "List the names of all users.", listUsers),
		module.Query("user.list_groups", "List the groups that a user is in.", listGroups),
		module.Query("user.primary_group", "Return the name of a user's primary group.", primaryGroupName),
		module.Query("user.get_loginclass", "Return a user's login class, or False where there are none.", getLoginClass),
		module.Action("user.add", "Create a user.", addUser),
		module.Action("user.delete", "Remove a user.", deleteUser),
		module.Action("user.rename", "Change a user's name.", userSetter(userName)),
		module.Action("user.chuid", "Change a user's id.", userSetter(userID)),
		module.Action("user.chgid", "Change a user's primary group.", userSetter(primaryGroup)),
		module.Action("user.chshell", "Change a user's shell.", userSetter(loginShell)),
		module.Action("user.chloginclass", "Change a user's login class (FreeBSD).", userSetter(loginClass)),
		module.Action("user.chhome", "Change a user's home.", changeHome),
		module.Action("user.chgroups", "Change the groups that a user is in.", changeGroups),
	}
	for i, key := range gecosKeys {
		functions = append(functions, module.Action("user.ch"+key, "Change the GECOS field '"+key+"' of a user.", gecosSetter(i)))
	}
	return functions
}

func (db database) mustFind(ctx context.Context, name string) (host.User, error) {
	user, err := db.user(ctx, name)
	if user == nil {
		if err == nil {
			err = fmt.Errorf("User '%s' does not exist", name)
		}
		return host.User{}, err
	}
	return *user, nil
}

func (db database) describeUser(ctx context.Context, user host.User) (*value.Dict, error) {
	groups, err := db.memberships(ctx, user)
	info := value.DictOf("gid", user.GID, "groups", slices.Sorted(maps.Keys(groups)), "home", user.Home,
		"name", user.Name, "passwd", user.Password, "shell", user.Shell, "uid", user.UID)
	for i, part := range parseGecos(user.Gecos) {
		info.Set(gecosKeys[i], value.Str(part))
	}
	return info, err
}

// info returns what user.info reports, which is empty for an unknown user.
func (db database) info(ctx context.Context, name string) (*value.Dict, error) {
	user, err := db.user(ctx, name)
	if user == nil {
		return value.NewDict(), err
	}
	return db.describeUser(ctx, *user)
}

func (db database) loginClass(name string) (string, error) {
	const classColumn = 4
	rows, err := db.rows("master.passwd", classColumn+1)
	if row := first(rows, func(row []string) bool { return row[0] == name }); row != nil {
		return (*row)[classColumn], err
	}
	return "", err
}

func userInfo(ctx context.Context, env *module.Env, a accountArgs) (*value.Dict, error) {
	return open(env, a.Root, false).info(ctx, a.Name)
}

func allUsers(ctx context.Context, env *module.Env, a listArgs) ([]*value.Dict, error) {
	db := open(env, a.Root, false)
	users, err := db.users(ctx)
	described := make([]*value.Dict, len(users))
	for i := 0; i < len(users) && err == nil; i++ {
		described[i], err = db.describeUser(ctx, users[i])
	}
	return described, err
}

func listUsers(ctx context.Context, env *module.Env, a rootArg) (names []string, err error) {
	users, err := open(env, a.Root, false).users(ctx)
	for _, user := range users {
		names = append(names, user.Name)
	}
	slices.Sort(names)
	return names, err
}

func listGroups(ctx context.Context, env *module.Env, a nameArg) ([]string, error) {
	info, err := open(env, "", false).info(ctx, a.Name)
	return value.Strings(info.Get("groups")), err
}

func primaryGroupName(ctx context.Context, env *module.Env, a nameArg) (string, error) {
	user, err := open(env, "", false).mustFind(ctx, a.Name)
	return env.Host.GroupName(ctx, user.GID), err
}

func getLoginClass(_ context.Context, env *module.Env, a nameArg) (any, error) {
	if db := open(env, "", false); db.kernel == freeBSD {
		return db.loginClass(a.Name)
	}
	return false, nil
}

type deleteUserArgs struct {
	nameArg
	Remove bool `arg:"remove" doc:"Remove the home folder and mail too."`
	Force  bool `arg:"force" doc:"Remove the user even if logged in."`
	rootArg
	localArg
}

func deleteUser(ctx context.Context, env *module.Env, w *host.Writer, a deleteUserArgs) (bool, error) {
	db := open(env, a.Root, a.Local)
	user, err := db.mustFind(ctx, a.Name)
	if err != nil {
		return false, err
	}
	err = db.run(ctx, w, db.tools.deleteUser(a.Name, a.Remove, a.Force))
	const homeNotRemoved = 12 // which some versions also say of a mailbox that never was
	if exit, ok := errors.AsType[*host.ExitError](err); ok && exit.Code == homeNotRemoved && !w.Exists(filepath.Join(a.Root, user.Home)) {
		err = nil
	}
	if err == nil && a.Remove && db.kernel == darwin && filepath.Dir(user.Home) == "/Users" {
		err = w.RemoveAll(user.Home)
	}
	return err == nil, err
}

type settingArgs struct {
	nameArg
	Value string `arg:"value,required,alias=new_name,alias=uid,alias=gid,alias=shell,alias=loginclass,alias=fullname,alias=roomnumber,alias=workphone,alias=homephone,alias=other" doc:"The new value."`
	rootArg
}

func userSetter(what attribute) action[settingArgs] {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a settingArgs) (bool, error) {
		db := open(env, a.Root, false)
		if _, err := db.mustFind(ctx, a.Name); err != nil {
			return false, err
		}
		return db.change(ctx, w, db.tools.setUser(a.Name, what, a.Value))
	}
}

type homeArgs struct {
	nameArg
	Home    string `arg:"home,required" doc:"The new home."`
	Persist bool   `arg:"persist" doc:"Move the files there."`
	rootArg
}

func changeHome(ctx context.Context, env *module.Env, w *host.Writer, a homeArgs) (bool, error) {
	db := open(env, a.Root, false)
	if user, err := db.mustFind(ctx, a.Name); err != nil || user.Home == a.Home {
		return err == nil, err
	}
	if a.Persist {
		return db.change(ctx, w, db.tools.moveHome(a.Name, a.Home))
	}
	return db.change(ctx, w, db.tools.setUser(a.Name, homeFolder, a.Home))
}

type groupsArgs struct {
	nameArg
	Groups module.CommaList `arg:"groups,required" doc:"The groups, as a list or separated by commas."`
	Append bool             `arg:"append" doc:"Keep the groups that the user is in."`
	rootArg
}

func changeGroups(ctx context.Context, env *module.Env, w *host.Writer, a groupsArgs) (bool, error) {
	db := open(env, a.Root, false)
	user, err := db.mustFind(ctx, a.Name)
	if err != nil {
		return false, err
	}
	groups, err := db.memberships(ctx, user)
	if err != nil {
		return false, err
	}
	maps.DeleteFunc(groups, func(_ string, gid int) bool { return gid == user.GID })
	have := slices.Sorted(maps.Keys(groups))
	want := []string(a.Groups)
	if a.Append {
		want = append(without(have, want), want...)
	}
	return db.change(ctx, w, db.tools.setGroups(a.Name, have, want))
}
