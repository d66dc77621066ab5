package account

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func groupFunctions() []*module.Function {
	return []*module.Function{
		module.Query("group.info", "Return a group's id and members.", groupInfo),
		module.Query("group.getent", "Return every group's id and members.", allGroups),
		module.Action("group.add", "Create a group.", addGroup),
		module.Action("group.delete", "Remove a group.", deleteGroup),
		module.Action("group.chgid", "Change a group's id.", changeGID),
		module.Action("group.adduser", "Add a user to a group.", addMember),
		module.Action("group.deluser", "Take a user out of a group.", deleteMember),
		module.Action("group.members", "Replace a group's members.", setMembers),
	}
}

func describeGroup(group *host.Group) *value.Dict {
	if group == nil {
		return value.NewDict()
	}
	return value.DictOf("name", group.Name, "passwd", group.Password, "gid", group.GID, "members", group.Members)
}

func groupInfo(ctx context.Context, env *module.Env, a accountArgs) (*value.Dict, error) {
	group, err := open(env, a.Root, false).group(ctx, a.Name)
	return describeGroup(group), err
}

func allGroups(ctx context.Context, env *module.Env, a listArgs) (described []*value.Dict, err error) {
	groups, err := open(env, a.Root, false).groups(ctx)
	for _, group := range groups {
		described = append(described, describeGroup(&group))
	}
	return described, err
}

type newGroupArgs struct {
	nameArg
	GID    string `arg:"gid" doc:"The group's id; the next free one if not given."`
	System bool   `arg:"system" doc:"Pick the id from the range of system groups."`
}

type nonUniqueArg struct {
	NonUnique bool `arg:"non_unique" doc:"Allow an id that another group has."`
}

type addGroupArgs struct {
	newGroupArgs
	rootArg
	nonUniqueArg
	localArg
}

func addGroup(ctx context.Context, env *module.Env, w *host.Writer, a addGroupArgs) (bool, error) {
	db := open(env, a.Root, a.Local)
	return db.change(ctx, w, db.tools.addGroup(newGroup{a.Name, a.GID, a.System, a.NonUnique}))
}

type deleteGroupArgs struct {
	accountArgs
	localArg
}

func deleteGroup(ctx context.Context, env *module.Env, w *host.Writer, a deleteGroupArgs) (bool, error) {
	db := open(env, a.Root, a.Local)
	return db.change(ctx, w, db.tools.deleteGroup(a.Name))
}

type gidArgs struct {
	nameArg
	GID string `arg:"gid,required" doc:"The new id."`
	rootArg
	nonUniqueArg
}

func changeGID(ctx context.Context, env *module.Env, w *host.Writer, a gidArgs) (bool, error) {
	db := open(env, a.Root, false)
	if group, err := db.group(ctx, a.Name); group == nil {
		return false, err
	}
	return db.change(ctx, w, db.tools.setGID(a.Name, a.GID, a.NonUnique))
}

type memberArgs struct {
	nameArg
	User string `arg:"username,required" doc:"The user."`
	rootArg
}

func addMember(ctx context.Context, env *module.Env, w *host.Writer, a memberArgs) (bool, error) {
	db := open(env, a.Root, false)
	return db.change(ctx, w, db.tools.addMember(a.Name, a.User))
}

func deleteMember(ctx context.Context, env *module.Env, w *host.Writer, a memberArgs) (bool, error) {
	db := open(env, a.Root, false)
	if group, err := db.group(ctx, a.Name); group == nil || !slices.Contains(group.Members, a.User) {
		return err == nil, err
	}
	return db.change(ctx, w, db.tools.deleteMember(a.Name, a.User))
}

type membersArgs struct {
	nameArg
	Members module.CommaList `arg:"members_list,required" doc:"The users, as a list or separated by commas."`
	rootArg
}

func setMembers(ctx context.Context, env *module.Env, w *host.Writer, a membersArgs) (bool, error) {
	db := open(env, a.Root, false)
	return db.change(ctx, w, db.tools.setMembers(a.Name, a.Members))
}
