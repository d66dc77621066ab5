package mount

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type userArg struct {
	User string `arg:"user" doc:"Run the tools as this user."`
}

type makeArg struct {
	Make bool `arg:"mkmnt" doc:"Create the mount point if it is missing."`
}

// options is a list of mount options, which may be written as one string.
type options []string

// BindValue implements [module.Binder].
func (o *options) BindValue(v value.Value) error {
	*o = strings.FieldsFunc(strings.Join(value.Strings(v), ","), func(r rune) bool { return r == ',' })
	return nil
}

func (o options) String() string { return cmp.Or(strings.Join(o, ","), "defaults") }

type optionsArg struct {
	Options options `arg:"opts" default:"defaults" doc:"The mount options, as a list or separated by commas."`
}

type mountArgs struct {
	pointArg
	Device string `arg:"device" doc:"The device. Without it, the one that fstab has."`
	makeArg
	Type string `arg:"fstype" doc:"The type of file system."`
	optionsArg
	userArg
	Tool string `arg:"util" default:"mount" doc:"Only mount."`
}

func (a mountArgs) makePoint(ctx context.Context, w *host.Writer) error {
	if !a.Make || w.Exists(a.Name) {
		return nil
	}
	if err := w.MkdirAll(a.Name, host.Attributes{}); err != nil || a.User == "" {
		return err
	}
	user, err := w.User(ctx, a.User)
	if err != nil {
		return err
	}
	return w.Lchown(a.Name, host.Owner{UID: user.UID, GID: host.Keep})
}

// run mounts, with the given options before the wanted ones.
func (a mountArgs) run(ctx context.Context, w *host.Writer, first ...string) error {
	if a.Tool != "" && a.Tool != "mount" {
		return fmt.Errorf("the util '%s' is not supported", a.Tool)
	}
	words := []string{"mount"}
	if all := append(options(first), a.Options...).String(); all != "defaults" {
		words = append(words, "-o", all)
	}
	if a.Type != "" {
		words = append(words, "-t", a.Type)
	}
	words = append(words, "--")
	if a.Device != "" && a.Device != "False" {
		words = append(words, a.Device)
	}
	return w.Do(ctx, host.Command{Args: append(words, a.Name), User: a.User})
}

func (a mountArgs) mount(ctx context.Context, w *host.Writer) error {
	if err := a.makePoint(ctx, w); err != nil {
		return err
	}
	return a.run(ctx, w)
}

// attempt mounts for a state, and reports whether anything came of it. With nofail or bg, mount succeeds regardless.
func (a mountArgs) attempt(ctx context.Context, env *module.Env, w *host.Writer, out *module.Outcome) (bool, error) {
	if err := a.mount(ctx, w); err != nil {
		return false, err
	}
	isThere, err := isMounted(ctx, env, a.pointArg)
	if err == nil && !isThere {
		out.Warnings = append(out.Warnings, fmt.Sprintf("mount reported no error, but %s is not mounted on %s", tool.Redact(a.Device), a.Name))
	}
	return isThere, err
}

func mountDevice(ctx context.Context, _ *module.Env, w *host.Writer, a mountArgs) (bool, error) {
	return tool.Done(a.mount(ctx, w))
}

func remount(ctx context.Context, env *module.Env, w *host.Writer, a mountArgs) (bool, error) {
	switch m, err := findActive(ctx, env, a.Name); {
	case err != nil:
		return false, err
	case m == nil:
		return mountDevice(ctx, env, w, a)
	case tool.IsLinux(env):
		return tool.Done(a.run(ctx, w, "remount"))
	}
	return tool.Done(a.run(ctx, w, "update"))
}

type unmountArgs struct {
	pointArg
	Device string `arg:"device" doc:"The device that must be mounted there."`
	userArg
	_    struct{} `arg:"util,inert"`
	Lazy bool     `arg:"lazy" doc:"Detach it now, and finish when it is no longer busy."`
}

func unmount(ctx context.Context, env *module.Env, w *host.Writer, a unmountArgs) (bool, error) {
	m, err := findActive(ctx, env, a.Name)
	if m == nil {
		return false, cmp.Or(err, fmt.Errorf("%s does not have anything mounted", a.Name))
	}
	if a.Device != "" {
		if isRight, err := m.isOf(ctx, env, a.Device); !isRight {
			return false, cmp.Or(err, fmt.Errorf("%s is mounted on %s, and not %s", m.device, a.Name, a.Device))
		}
	}
	words := []string{"umount"}
	if a.Lazy {
		words = append(words, "-l")
	}
	return tool.Done(w.Do(ctx, host.Command{Args: append(words, m.point), User: a.User}))
}
