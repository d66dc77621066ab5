// Package acl holds the acl.* functions and states, for Linux's POSIX access control lists.
package acl

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the acl module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("getfacl"),
		Functions: []*module.Function{
			module.Query("acl.version", "Return the version of getfacl.", version),
			module.Query("acl.getfacl", "Return the access control lists of some paths.", getLists),
			module.Action("acl.modfacl", "Add or change an entry of the lists of some paths.", modify),
			module.Action("acl.delfacl", "Remove an entry from the lists of some paths.", remove),
			module.Action("acl.wipefacls", "Remove every extended entry from some paths.", wipe),
		},
		States: []*module.State{
			module.DefineState("acl.present", "Keep an entry in a path's access control list.", planPresent),
			module.DefineState("acl.absent", "Remove an entry from a path's access control list.", planAbsent),
			module.DefineState("acl.list_present", "Keep entries for several users or groups.", planListPresent),
			module.DefineState("acl.list_absent", "Remove the entries of several users or groups.", planListAbsent),
		},
	}
}

func version(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	out, err := env.Host.Output(ctx, host.Cmd("getfacl", "--version"))
	_, number, _ := strings.Cut(strings.TrimSpace(out), " ")
	return number, err
}

// targets are the paths that a tool works on.
type targets struct {
	Paths     []string `arg:"*args" doc:"The paths."`
	Recursive bool     `arg:"recursive" doc:"Include all that folders hold."`
	_         struct{} `arg:"raise_err,inert"`
}

func (t targets) command(words ...string) (host.Command, error) {
	if len(t.Paths) == 0 {
		return host.Command{}, errors.New("You need to specify at least one file or directory to work with")
	}
	if t.Recursive {
		words = append(words, "-R")
	}
	return host.Cmd(slices.Concat(words, []string{"--"}, t.Paths)...), nil
}

func (t targets) set(ctx context.Context, w *host.Writer, options ...string) error {
	command, err := t.command(append([]string{"setfacl"}, options...)...)
	if err != nil {
		return err
	}
	return w.Do(ctx, command)
}

func (t targets) read(ctx context.Context, h *host.Reader, options ...string) ([]list, error) {
	command, err := t.command(append([]string{"getfacl", "--absolute-names", "--no-effective"}, options...)...)
	if err != nil {
		return nil, err
	}
	out, err := h.Output(ctx, command)
	return parseLists(out), err
}

func getLists(ctx context.Context, env *module.Env, a targets) (*value.Dict, error) {
	lists, err := a.read(ctx, env.Host)
	described := value.NewDict()
	for _, l := range lists {
		described.Set(l.path(), l.describe())
	}
	return described, err
}

type kindArg struct {
	Kind kind `arg:"acl_type,required" doc:"user, group, other or mask, after default: for what new files inherit."`
}

type entryArgs struct {
	kindArg
	Account string `arg:"acl_name" doc:"The user or the group; empty for the owner."`
}

type permsArg struct {
	Perms string `arg:"perms" doc:"The permissions, such as rwx or r-X."`
}

type modifyArgs struct {
	entryArgs
	permsArg
	targets
}

func modify(ctx context.Context, _ *module.Env, w *host.Writer, a modifyArgs) (bool, error) {
	return true, a.set(ctx, w, "-m", a.Kind.spec(a.Account)+":"+cmp.Or(a.Perms, "-"))
}

type removeArgs struct {
	entryArgs
	targets
}

func remove(ctx context.Context, _ *module.Env, w *host.Writer, a removeArgs) (bool, error) {
	return true, a.set(ctx, w, "-x", a.Kind.spec(a.Account))
}

func wipe(ctx context.Context, _ *module.Env, w *host.Writer, a targets) (bool, error) {
	return true, a.set(ctx, w, "-b")
}
