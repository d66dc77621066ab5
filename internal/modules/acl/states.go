package acl

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

const settled = "Permissions are in the desired state"

// scope is the path that a state is about.
type scope struct {
	Name string `arg:"name,required" doc:"The path."`
	kindArg
	Recurse bool `arg:"recurse" doc:"Include all that a folder holds."`
}

func (s scope) targets() targets { return targets{Paths: []string{s.Name}, Recursive: s.Recurse} }

// lists returns those that can have an entry of this kind, the path's own first, with accounts as numbers.
func (s scope) lists(ctx context.Context, env *module.Env) ([]list, error) {
	if !env.Host.Exists(s.Name) {
		return nil, fmt.Errorf("%s does not exist", s.Name)
	}
	if s.Kind.inherited && !env.Host.IsDir(s.Name) {
		return nil, fmt.Errorf("%s is not a directory, and only those have default entries", s.Name)
	}
	lists, err := s.targets().read(ctx, env.Host, "--numeric")
	return slices.DeleteFunc(lists, func(l list) bool { return s.Kind.inherited && !env.Host.IsDir(l.path()) }), err
}

// id returns an account as getfacl shows it with --numeric. One that does not exist matches no entry.
func (s scope) id(ctx context.Context, env *module.Env, account string) string {
	named := manage.Permissions{User: manage.Named(account)}
	if s.Kind.class == "group" {
		named = manage.Permissions{Group: manage.Named(account)}
	}
	access := named.Resolve(ctx, env.Host)
	if account == "" || access.Err != nil {
		return account
	}
	return strconv.Itoa(max(access.Owner.UID, access.Owner.GID))
}

type grant struct {
	permsArg
	Force bool `arg:"force" doc:"When something is to change, first remove every other extended entry."`
}

// isMet reports whether an entry has the permissions. X is x for a folder, or a file that its owner may execute.
func (g grant) isMet(h *host.Reader, l list, perms string) bool {
	wanted := octal(g.Perms)
	if strings.Contains(g.Perms, "X") {
		if h.IsDir(l.path()) || strings.Contains(l.permsOf(kind{class: "user"}, ""), "x") {
			wanted |= 1
		} else {
			wanted |= octal(perms) & 1
		}
	}
	return perms != "" && octal(perms) == wanted
}

// wording is how a state tells of its accounts and permissions.
type wording struct {
	accounts string                   // In comments.
	perms    func(string) value.Value // In the changes of an entry that exists.
}

func (g grant) plan(ctx context.Context, env *module.Env, s scope, accounts []string, words wording) (module.Plan, error) {
	lists, err := s.lists(ctx, env)
	if err != nil {
		return manage.Await(env, s.Name, err)
	}
	var specs []string
	unmet, old := false, ""
	for _, account := range accounts {
		specs = append(specs, s.Kind.spec(account)+":"+cmp.Or(g.Perms, "-"))
		id := s.id(ctx, env, account)
		if slices.ContainsFunc(lists, func(l list) bool { return !g.isMet(env.Host, l, l.permsOf(s.Kind, id)) }) {
			unmet, old = true, lists[0].permsOf(s.Kind, id)
		}
	}
	if !unmet {
		return module.Unchanged(settled), nil
	}
	names := strings.Join(accounts, ", ")
	plan := module.Plan{Comment: "Applied new permissions for " + names, Pending: "New permissions will be applied for " + words.accounts + ": " + g.Perms}
	plan.Predict("new", s.describe(names, value.Str(g.Perms)))
	if old != "" {
		plan.Comment = "Updated permissions for " + words.accounts
		plan.Pending = "Updated permissions will be applied for " + words.accounts + ": " + value.Text(words.perms(old)) + " -> " + g.Perms
		plan.Predict("new", s.describe(names, words.perms(g.Perms)))
		plan.Predict("old", s.describe(names, value.Str(value.Text(words.perms(old)))))
	}
	options := []string{"-m", strings.Join(specs, ",")}
	if g.Force {
		options = append([]string{"-b"}, options...)
	}
	plan.Do(s.step(plan.Changes, options...))
	return plan, nil
}

func (s scope) describe(accounts string, perms value.Value) *value.Dict {
	return value.DictOf("acl_name", accounts, "acl_type", s.Kind.given, "perms", perms)
}

func (s scope) step(changes *value.Dict, options ...string) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := s.targets().set(ctx, w, options...); err != nil {
			return fmt.Errorf("Error updating permissions of %s (%s): %w", s.Name, options[len(options)-1], err)
		}
		out.Changes.Update(changes)
		return nil
	}
}

type accountArg struct {
	Account string `arg:"acl_name" doc:"The user or the group; empty for the owner."`
}

type accountsArg struct {
	Accounts []string `arg:"acl_names" doc:"The users or the groups."`
}

type presentArgs struct {
	scope
	accountArg
	grant
}

func planPresent(ctx context.Context, env *module.Env, a presentArgs) (module.Plan, error) {
	return a.plan(ctx, env, a.scope, []string{a.Account}, wording{a.Account, func(perms string) value.Value { return value.Str(perms) }})
}

type listPresentArgs struct {
	scope
	accountsArg
	grant
}

func planListPresent(ctx context.Context, env *module.Env, a listPresentArgs) (module.Plan, error) {
	words := wording{value.Repr(value.Of(a.Accounts)), func(perms string) value.Value { return value.Int(octal(perms)) }}
	return a.plan(ctx, env, a.scope, a.Accounts, words)
}

type absentArgs struct {
	scope
	accountArg
	_ struct{} `arg:"perms,inert"`
}

func planAbsent(ctx context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	return planListAbsent(ctx, env, listAbsentArgs{a.scope, accountsArg{[]string{a.Account}}})
}

type listAbsentArgs struct {
	scope
	accountsArg
}

func planListAbsent(ctx context.Context, env *module.Env, a listAbsentArgs) (module.Plan, error) {
	lists, err := a.lists(ctx, env)
	if err != nil {
		return manage.Await(env, a.Name, err)
	}
	var specs, present []string
	for _, account := range a.Accounts {
		id := a.id(ctx, env, account)
		if slices.ContainsFunc(lists, func(l list) bool { return l.permsOf(a.Kind, id) != "" }) {
			specs = append(specs, a.Kind.spec(account))
			present = append(present, account)
		}
	}
	if specs == nil {
		return module.Unchanged(settled), nil
	}
	plan := module.Plan{Comment: "Removing permissions", Pending: "Removing permissions"}
	plan.Predict("old", value.DictOf("acl_name", strings.Join(present, ", "), "acl_type", a.Kind.given))
	plan.Do(a.step(plan.Changes, "-x", strings.Join(specs, ",")))
	return plan, nil
}
