package file

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// ownerArgs name who owns what a state manages.
type ownerArgs struct {
	User  manage.Account `arg:"user,alias=owner" doc:"The user who owns it, by name or number."`
	Group manage.Account `arg:"group" doc:"The group that owns it, by name or number."`
}

func (a ownerArgs) with(mode *host.Mode) manage.Permissions {
	return manage.Permissions{User: a.User, Group: a.Group, Mode: mode}
}

// orDefault fills in the user that Brine runs as, and that user's own group.
func (a ownerArgs) orDefault(ctx context.Context, env *module.Env) ownerArgs {
	if !a.User.IsSet() {
		a.User = manage.Named(env.Host.UserName(ctx, os.Geteuid()))
	}
	if !a.Group.IsSet() {
		user, err := env.Host.User(ctx, a.User.String())
		if err != nil {
			user.GID = os.Getegid()
		}
		a.Group = manage.Named(env.Host.GroupName(ctx, user.GID))
	}
	return a
}

// WindowsArgs are accepted so that one SLS can serve Windows too.
type WindowsArgs struct {
	_ struct{} `arg:"win_owner,inert"`
	_ struct{} `arg:"win_perms,inert"`
	_ struct{} `arg:"win_deny_perms,inert"`
	_ struct{} `arg:"win_inheritance,inert"`
	_ struct{} `arg:"win_perms_reset,inert"`
}

// templateArgs give a template its variables.
type templateArgs struct {
	Context  *value.Dict `arg:"context" doc:"Variables for the template, which win over defaults."`
	Defaults *value.Dict `arg:"defaults" doc:"Variables for the template."`
}

// over lays the variables over base, which it changes and returns.
func (a templateArgs) over(base *value.Dict) *value.Dict {
	base.Update(a.Defaults)
	base.Update(a.Context)
	return base
}

// optionalMode is a mode that may also be empty, or "keep" for that of the source.
type optionalMode struct {
	mode *host.Mode
	keep bool
}

// BindValue reads an argument.
func (m *optionalMode) BindValue(v value.Value) error {
	text := value.Text(v)
	if m.keep = strings.EqualFold(text, "keep"); m.keep || text == "" || v == value.False {
		return nil
	}
	m.mode = new(host.Mode)
	return m.mode.BindValue(v)
}

// word is text that False switches off, such as a template engine or a backup's suffix.
type word string

// BindValue reads an argument.
func (w *word) BindValue(v value.Value) error {
	*w = wordOf(v)
	return nil
}

// wordOf reads an argument whose default None switches off too.
func wordOf(v value.Value) word {
	if !value.Truth(v) {
		return ""
	}
	return word(value.Text(v))
}

// regexpFlags are a number, a name or a list of names.
type regexpFlags pyre.Flags

// BindValue reads an argument.
func (f *regexpFlags) BindValue(v value.Value) error {
	flags, err := pyre.ParseFlags(value.Strings(v)...)
	*f = regexpFlags(flags)
	return err
}

// nameOrNumber is how Salt reports an account: by name, or as a number if it has none.
func nameOrNumber(name string) value.Value {
	if id, err := strconv.Atoi(name); err == nil {
		return value.Int(id)
	}
	return value.Str(name)
}

// hashType is the algorithm that the configuration prefers.
func hashType(env *module.Env) string { return cmp.Or(env.Config.Text("hash_type"), "sha256") }

// orThoseOf fills in the owner of a file.
func (a ownerArgs) orThoseOf(ctx context.Context, env *module.Env, info fs.FileInfo) ownerArgs {
	if !a.User.IsSet() {
		a.User = manage.Named(env.Host.UserName(ctx, host.OwnerOf(info).UID))
	}
	if !a.Group.IsSet() {
		a.Group = manage.Named(env.Host.GroupName(ctx, host.OwnerOf(info).GID))
	}
	return a
}

// unusedArguments warns of further keywords that are no use to a template, or that look misspelt.
func unusedArguments[Args any](state string, extra *value.Dict, templated bool, templateText string) []string {
	var warnings []string
	for name := range extra.Named() {
		if templated && strings.Contains(templateText, name) {
			continue
		}
		problem := module.ArgumentError{Problem: fmt.Sprintf("%s has no argument '%s'", state, name)}
		problem.Hint = diag.Nearest(name, module.DefineState[Args](state, "", nil).Signature().Names())
		if !templated || problem.Hint != "" {
			warnings = append(warnings, problem.Error())
		}
	}
	return warnings
}

// pathArg is the first argument of most functions.
type pathArg struct {
	Path string `arg:"path,required" doc:"The path."`
}

// fileArg is the first argument of the states that edit a file.
type fileArg struct {
	Name string `arg:"name,required" doc:"The file's absolute path."`
}
