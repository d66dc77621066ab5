package manage

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Labels are what a Linux file may have beyond an owner and a mode. What is not set is left alone.
type Labels struct {
	Attrs   *string // The letters of chattr.
	SELinux Context
}

// Context is the parts of an SELinux context.
type Context struct{ User, Role, Type, Range string }

// BindValue reads the selinux argument.
func (c *Context) BindValue(v value.Value) error {
	parts, err := module.AsDict(v)
	*c = Context{parts.Text("seuser"), parts.Text("serole"), parts.Text("setype"), parts.Text("serange")}
	return err
}

// Drift returns the changes that a file's labels need, or nil.
func (l Labels) Drift(ctx context.Context, h *host.Reader, path string) (changes *value.Dict, err error) {
	if l == (Labels{}) {
		return changes, nil
	}
	changes = value.NewDict()
	if l.Attrs != nil {
		current, err := ReadAttrs(ctx, h, path)
		if err != nil {
			return nil, err
		}
		if added, removed := attrChanges(current, *l.Attrs); added+removed != "" {
			changes.Set("attrs", value.DictOf("old", current, "new", *l.Attrs))
		}
	}
	if l.SELinux != (Context{}) {
		current, err := ReadContext(ctx, h, path)
		if err != nil {
			return nil, err
		}
		if before, after := l.SELinux.describeChange(current); after != "" {
			changes.Set("selinux", value.DictOf("Old", before, "New", after))
		}
	}
	return changes, nil
}

// Apply sets a file's labels, and adds what it changed to changes.
func (l Labels) Apply(ctx context.Context, env *module.Env, w *host.Writer, path string, changes *value.Dict) error {
	drift, err := l.Drift(ctx, &w.Reader, path)
	if err != nil {
		return err
	}
	// The context comes first, since an attribute may make the file immutable.
	if drift.Has("selinux") {
		if err := l.SELinux.Set(ctx, env, w, path, true); err != nil {
			return err
		}
		changes.Set("selinux", drift.Get("selinux"))
	}
	if attrs := drift.Dict("attrs"); attrs != nil {
		added, removed := attrChanges(attrs.Text("old"), *l.Attrs)
		for _, change := range []string{"-" + removed, "+" + added} {
			if len(change) == 1 {
				continue
			}
			if err := w.Do(ctx, host.Cmd("chattr", change, path)); err != nil {
				return err
			}
		}
		changes.Set("attrs", attrs)
	}
	return nil
}

// ReadAttrs returns the letters that lsattr shows for a path and that chattr can set.
func ReadAttrs(ctx context.Context, h *host.Reader, path string) (string, error) {
	out, err := h.Output(ctx, host.Cmd("lsattr", "-d", "--", path))
	letters, _, _ := strings.Cut(out, " ")
	return SettableAttrs(letters), err
}

// SettableAttrs drops from lsattr's letters its dashes, and those that chattr cannot set.
func SettableAttrs(letters string) string {
	return without(letters, without(letters, "aAcCdDeijPsStTu"))
}

// attrChanges never removes "e", which the file system sets and will not give up.
func attrChanges(current, wanted string) (added, removed string) {
	return without(wanted, current), without(current, wanted+"e")
}

func without(letters, unwanted string) string {
	return strings.Map(func(letter rune) rune {
		if strings.ContainsRune(unwanted, letter) {
			return -1
		}
		return letter
	}, letters)
}

// ReadContext returns a file's SELinux context.
func ReadContext(ctx context.Context, h *host.Reader, path string) (Context, error) {
	out, err := h.Output(ctx, host.Cmd("stat", "-c", "%C", "--", path))
	if err != nil {
		return Context{}, fmt.Errorf("read the SELinux context of %s: %w", path, err)
	}
	parts := append(strings.SplitN(strings.TrimSpace(out), ":", 4), "", "", "")
	return Context{parts[0], parts[1], parts[2], parts[3]}, nil
}

// String joins the parts with colons.
func (c Context) String() string { return strings.TrimSuffix(strings.Join(c.parts(), ":"), ":") }

func (c Context) parts() []string { return []string{c.User, c.Role, c.Type, c.Range} }

func (c Context) describeChange(current Context) (before, after string) {
	for i, name := range []string{"User", "Role", "Type", "Range"} {
		if have, want := current.parts()[i], c.parts()[i]; want != "" && want != have {
			before += name + ": " + have + " "
			after += name + ": " + want + " "
		}
	}
	return strings.TrimSpace(before), strings.TrimSpace(after)
}

// Set gives a file the parts of c that are set. With persist, the policy learns them too.
func (c Context) Set(ctx context.Context, env *module.Env, w *host.Writer, path string, persist bool) error {
	if persist {
		if err := c.addPolicy(ctx, env, w, path); err != nil {
			return err
		}
	}
	command := []string{"chcon"}
	for i, option := range []string{"-u", "-r", "-t", "-l"} {
		if part := c.parts()[i]; part != "" {
			command = append(command, option, part)
		}
	}
	return w.Do(ctx, host.Cmd(append(command, "--", path)...))
}

func (c Context) addPolicy(ctx context.Context, env *module.Env, w *host.Writer, path string) error {
	current, err := ReadContext(ctx, &w.Reader, path)
	if err != nil {
		return err
	}
	args := module.Positional(path)
	args.Keywords = value.DictOf("sel_type", cmp.Or(c.Type, current.Type), "sel_user", c.User, "sel_level", c.Range)
	result, err := env.Act(ctx, w, "selinux.fcontext_add_policy", args)
	if report, ok := result.(*value.Dict); ok && value.Truth(report.Get("retcode")) {
		return fmt.Errorf("add the SELinux context of %s to the policy: %s", path, report.Text("stderr"))
	}
	return err
}

// relabel gives a new file the context that the policy has for its name, which its draft did not get.
func relabel(ctx context.Context, w *host.Writer, path string) error {
	if enforcing, _ := w.ReadText("/sys/fs/selinux/enforce"); enforcing != "1" || w.Which("restorecon") == "" {
		return nil
	}
	return w.Do(ctx, host.Cmd("restorecon", "--", path))
}
