package account

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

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
	return tool.Done(open(env, a.Root, a.Local).addUser(ctx, w, a))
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
