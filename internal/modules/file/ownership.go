package file

import (
	"context"
	"os"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

type userArg struct {
	User manage.Account `arg:"user,required" doc:"The user, by name or number."`
}

type groupArg struct {
	Group manage.Account `arg:"group,required" doc:"The group, by name or number."`
}

// idOrEmpty is an id as Salt gives it: "" for an account that does not exist.
func idOrEmpty(id int) any {
	if id < 0 {
		return ""
	}
	return id
}

func userToUID(ctx context.Context, env *module.Env, a userArg) (any, error) {
	if !a.User.IsSet() {
		return os.Geteuid(), nil
	}
	return idOrEmpty(manage.Permissions{User: a.User}.Resolve(ctx, env.Host).Owner.UID), nil
}

func groupToGID(ctx context.Context, env *module.Env, a groupArg) (any, error) {
	return idOrEmpty(manage.Permissions{Group: a.Group}.Resolve(ctx, env.Host).Owner.GID), nil
}

type uidArg struct {
	UID int `arg:"uid,required" doc:"The user's number."`
}

func uidToUser(ctx context.Context, env *module.Env, a uidArg) (value.Value, error) {
	return nameOrNumber(env.Host.UserName(ctx, a.UID)), nil
}

type gidArg struct {
	GID manage.Account `arg:"gid,required" doc:"The group's number."`
}

func gidToGroup(ctx context.Context, env *module.Env, a gidArg) (value.Value, error) {
	gid := manage.Permissions{Group: a.GID}.Resolve(ctx, env.Host).Owner.GID
	if gid < 0 {
		return value.Str(""), nil
	}
	return nameOrNumber(env.Host.GroupName(ctx, gid)), nil
}

type chownArgs struct {
	pathArg
	userArg
	groupArg
}

func (a chownArgs) change(ctx context.Context, env *module.Env, set func(string, host.Owner) error) (value.Value, error) {
	access := manage.Permissions{User: a.User, Group: a.Group}.Resolve(ctx, env.Host)
	if access.Err != nil {
		return nil, access.Err
	}
	return value.None, set(expandHome(ctx, env, a.Path), access.Owner)
}

func chown(ctx context.Context, env *module.Env, w *host.Writer, a chownArgs) (value.Value, error) {
	if !w.Exists(expandHome(ctx, env, a.Path)) {
		return lchown(ctx, env, w, a) // It may be a link that leads nowhere.
	}
	return a.change(ctx, env, w.Chown)
}

func lchown(ctx context.Context, env *module.Env, w *host.Writer, a chownArgs) (value.Value, error) {
	return a.change(ctx, env, w.Lchown)
}

type chgrpArgs struct {
	pathArg
	groupArg
}

func chgrp(ctx context.Context, env *module.Env, w *host.Writer, a chgrpArgs) (value.Value, error) {
	return chown(ctx, env, w, chownArgs{pathArg: a.pathArg, groupArg: a.groupArg})
}

type setModeArgs struct {
	pathArg
	Mode host.Mode `arg:"mode,required" doc:"The mode, such as 0644."`
}

func setMode(ctx context.Context, env *module.Env, w *host.Writer, a setModeArgs) (string, error) {
	return a.Mode.String(), w.Chmod(expandHome(ctx, env, a.Path), a.Mode)
}
