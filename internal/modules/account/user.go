package account

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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

var gecosKeys = [...]string{"fullname", "roomnumber", "workphone", "homephone", "other"}

// gecos is the parts of an account's comment, in the order of gecosKeys.
type gecos [len(gecosKeys)]string

func parseGecos(text string) (parts gecos) {
	copy(parts[:], strings.SplitN(text, ",", len(parts)))
	return parts
}

func (g gecos) String() string { return strings.TrimRight(strings.Join(g[:], ","), ",") }

type gecosArgs struct {
	FullName   *string `arg:"fullname" doc:"The user's full name."`
	RoomNumber *string `arg:"roomnumber" doc:"The user's room."`
	WorkPhone  *string `arg:"workphone" doc:"The user's number at work."`
	HomePhone  *string `arg:"homephone" doc:"The user's number at home."`
	Other      *string `arg:"other" doc:"The last part of the account's comment."`
}

// over returns the current parts, with those that were given in their place.
func (a gecosArgs) over(current gecos) gecos {
	for i, given := range []*string{a.FullName, a.RoomNumber, a.WorkPhone, a.HomePhone, a.Other} {
		if given != nil {
			current[i] = *given
		}
	}
	return current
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

type identityArgs struct {
	nameArg
	UID string `arg:"uid" doc:"The user's id; the next free one if not given."`
	GID string `arg:"gid" doc:"The primary group, by name or id."`
}

type kindArgs struct {
	Shell  string `arg:"shell" doc:"The login shell."`
	Unique bool   `arg:"unique" default:"true" doc:"Refuse an id that another user has."`
	System bool   `arg:"system" doc:"Pick the id from the range of system accounts."`
	gecosArgs
}

type addUserArgs struct {
	identityArgs
	Groups module.CommaList `arg:"groups" doc:"Further groups."`
	Home   string           `arg:"home" doc:"The home folder."`
	kindArgs
	CreateHome bool   `arg:"createhome" default:"true" doc:"Create the home folder."`
	Class      string `arg:"loginclass" doc:"The login class (FreeBSD)."`
	NoLogInit  bool   `arg:"nologinit" doc:"Leave the user out of lastlog and faillog."`
	rootArg
	UserGroup *bool `arg:"usergroup" doc:"Whether to create a primary group of the user's name. By default the system decides."`
	localArg
}

func addUser(ctx context.Context, env *module.Env, w *host.Writer, a addUserArgs) (bool, error) {
	err := open(env, a.Root, a.Local).addUser(ctx, w, a)
	return err == nil, err
}

func (db database) addUser(ctx context.Context, w *host.Writer, a addUserArgs) error {
	user := newUser{
		name: a.Name, uid: a.UID, gid: a.GID, home: a.Home, shell: a.Shell, gecos: a.over(gecos{}).String(), class: a.Class,
		groups: a.Groups, ownGroup: a.UserGroup, system: a.System, nonUnique: !a.Unique, createHome: a.CreateHome, noLastlog: a.NoLogInit,
	}
	// useradd refuses to create the user's own group if that exists.
	if user.gid == "" && (slices.Contains(a.Groups, a.Name) && a.UserGroup == nil || a.UserGroup != nil && *a.UserGroup) {
		if own, _ := db.group(ctx, a.Name); own != nil {
			user.gid = a.Name
		}
	}
	if db.onlyPrimary(ctx, user.groups, user.gid) {
		user.groups = nil
	}
	if db.kernel == darwin {
		if err := db.pickIDs(ctx, &user); err != nil {
			return err
		}
	}
	return db.run(ctx, w, db.tools.addUser(user))
}

// onlyPrimary reports whether groups names the primary group alone, which needs no entry among that group's members.
func (db database) onlyPrimary(ctx context.Context, groups []string, primary string) bool {
	if len(groups) == 0 || primary == "" {
		return false
	}
	group, _ := db.groupOrID(ctx, primary)
	return group != nil && len(without(groups, []string{group.Name})) == 0
}

// pickIDs does what dscl leaves to its caller: it takes only numbers, and would overwrite an account.
func (db database) pickIDs(ctx context.Context, user *newUser) error {
	users, err := db.users(ctx)
	if first(users, func(other host.User) bool { return other.Name == user.name }) != nil {
		return fmt.Errorf("User '%s' already exists", user.name)
	}
	for id := 501; user.uid == ""; id++ {
		if first(users, func(other host.User) bool { return other.UID == id }) == nil {
			user.uid = strconv.Itoa(id)
		}
	}
	if group, _ := db.group(ctx, user.gid); group != nil {
		user.gid = strconv.Itoa(group.GID)
	}
	return err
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

func gecosSetter(part int) action[settingArgs] {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a settingArgs) (bool, error) {
		db := open(env, a.Root, false)
		user, err := db.mustFind(ctx, a.Name)
		if err != nil {
			return false, err
		}
		parts := parseGecos(user.Gecos)
		parts[part] = a.Value
		if err := parts.check(); err != nil {
			return false, err
		}
		return db.change(ctx, w, db.tools.setUser(a.Name, gecosField, parts.String()))
	}
}

// check refuses a comma, which would move the later parts along.
func (g gecos) check() error {
	for _, part := range g[:len(g)-1] {
		if strings.Contains(part, ",") {
			return fmt.Errorf("Unsupported char ',' in %s", part)
		}
	}
	return nil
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
