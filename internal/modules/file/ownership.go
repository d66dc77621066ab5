package file

import (
	"context"
	"fmt"
	"os"
	"strings"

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

func lsattr(ctx context.Context, env *module.Env, a pathArg) (any, error) {
	if env.Host.Which("lsattr") == "" {
		return value.None, nil
	}
	if !env.Host.Exists(a.Path) {
		return nil, fmt.Errorf("File or directory does not exist: %s", a.Path)
	}
	// It fails on some of a folder's entries, such as links, and lists the rest.
	result, err := env.Host.Probe(ctx, host.Cmd("lsattr", "--", a.Path))
	attrs := map[string][]string{}
	for line := range strings.Lines(result.Stdout) {
		letters, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		attrs[name] = strings.Split(manage.SettableAttrs(letters), "")
	}
	return attrs, err
}

type chattrArgs struct {
	Files      []string `arg:"*files" doc:"The files."`
	Operator   string   `arg:"operator,required" doc:"Either add or remove."`
	Attributes string   `arg:"attributes,required" doc:"The letters of the attributes."`
	Flags      string   `arg:"flags" doc:"The letters of chattr's options, such as R."`
	Version    string   `arg:"version" doc:"The version number to set."`
}

func chattr(ctx context.Context, _ *module.Env, w *host.Writer, a chattrArgs) (bool, error) {
	sign := map[string]string{"add": "+", "remove": "-"}[a.Operator]
	if sign == "" {
		return false, fmt.Errorf("the operator must be add or remove, not %s", a.Operator)
	}
	words := []string{"chattr", sign + a.Attributes}
	if a.Flags != "" {
		words = append(words, "-"+a.Flags)
	}
	if a.Version != "" {
		words = append(words, "-v", a.Version)
	}
	return true, w.Do(ctx, host.Cmd(append(append(words, "--"), a.Files...)...))
}

type restoreconArgs struct {
	pathArg
	Recursive bool `arg:"recursive" doc:"Do the same to all that a folder holds."`
}

func restorecon(ctx context.Context, _ *module.Env, w *host.Writer, a restoreconArgs) (bool, error) {
	options := "-F"
	if a.Recursive {
		options += "R"
	}
	return true, w.Do(ctx, host.Cmd("restorecon", options, "--", a.Path))
}

func getSELinuxContext(ctx context.Context, env *module.Env, a pathArg) (string, error) {
	if label, err := manage.ReadContext(ctx, env.Host, a.Path); err == nil {
		return label.String(), nil
	}
	return "No selinux context information is available for " + a.Path, nil
}

type setContextArgs struct {
	pathArg
	User    string `arg:"user" doc:"The SELinux user."`
	Role    string `arg:"role" doc:"The role."`
	Type    string `arg:"type" doc:"The type."`
	Range   string `arg:"range" doc:"The range."`
	Persist bool   `arg:"persist" doc:"Add the context to the policy too."`
}

func setSELinuxContext(ctx context.Context, env *module.Env, w *host.Writer, a setContextArgs) (any, error) {
	label := manage.Context{User: a.User, Role: a.Role, Type: a.Type, Range: a.Range}
	if label == (manage.Context{}) {
		return false, nil
	}
	if err := label.Set(ctx, env, w, a.Path, a.Persist); err != nil {
		return nil, err
	}
	return getSELinuxContext(ctx, env, a.pathArg)
}
