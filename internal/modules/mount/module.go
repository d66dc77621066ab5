// Package mount holds the mount.* functions and states, for mounts, swap and fstab.
package mount

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the mount module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("mount.active", "Describe what is mounted.", describeActive),
			module.Query("mount.is_mounted", "Tell whether something is mounted on a path.", isMounted),
			module.Query("mount.get_mount_from_path", "Return the mount point that a path is under.", mountOfPath),
			module.Query("mount.get_device_from_path", "Return the device that holds a path.", deviceOfPath),
			module.Query("mount.is_fuse_exec", "Tell whether a program is a FUSE file system.", isFUSE),
			module.Action("mount.mount", "Mount a device.", mountDevice),
			module.Action("mount.remount", "Mount a device again with other options, or for the first time.", remount),
			module.Action("mount.umount", "Unmount a path.", unmount),
			module.Query("mount.fstab", "Map each mount point of fstab to its entry.", listFstab),
			module.Action("mount.set_fstab", "Add or update an entry of fstab.", setFstab),
			module.Action("mount.rm_fstab", "Remove an entry from fstab.", removeFstab),
			module.Query("mount.swaps", "Describe the swap that is in use.", swaps),
			module.Action("mount.swapon", "Start to swap on a device or file.", swapOn),
			module.Action("mount.swapoff", "Stop swapping on a device or file.", swapOff),
		},
		States: []*module.State{
			module.DefineState("mount.mounted", "Keep a device mounted, and in fstab.", planMounted),
			module.DefineState("mount.unmounted", "Keep a path unmounted.", planUnmounted),
			module.DefineState("mount.swap", "Keep swap in use, and in fstab.", planSwap),
			module.DefineState("mount.fstab_present", "Keep an entry in fstab.", planEntry),
			module.DefineState("mount.fstab_absent", "Remove an entry from fstab.", planNoEntry),
			module.DefineState("mount.mod_watch", "Remount when a watched state changes.", planWatch),
		},
	}
}

// mounted is a file system that is mounted.
type mounted struct {
	point, device, fstype string
	options, superOptions []string
	details               []string // mountinfo's first fields: id, parent, major:minor and root
}

func readActive(ctx context.Context, env *module.Env) (mounts []mounted, err error) {
	if !tool.IsLinux(env) {
		out, err := tool.Ask(ctx, env.Host, "mount")
		for _, line := range tool.Lines(out) { // device on point (type, option, option)
			device, rest, _ := strings.Cut(line, " on ")
			point, rest, _ := strings.Cut(rest, " (")
			words := strings.Split(strings.TrimSuffix(rest, ")"), ", ")
			mounts = append(mounts, mounted{point: point, device: device, fstype: words[0], options: words[1:]})
		}
		return mounts, err
	}
	rows, err := sysfile.ReadRows(env.Host, "/proc/self/mountinfo")
	for _, words := range rows {
		if dash := slices.Index(words, "-"); dash >= 6 && len(words) > dash+2 {
			mounts = append(mounts, mounted{
				point: sysfile.Unescape(words[4]), device: sysfile.Unescape(words[dash+2]), fstype: words[dash+1],
				options: strings.Split(words[5], ","), superOptions: strings.Split(words[len(words)-1], ","), details: words[:4],
			})
		}
	}
	return mounts, err
}

// findActive returns the topmost mount on a path, or nil.
func findActive(ctx context.Context, env *module.Env, path string) (*mounted, error) {
	mounts, err := readActive(ctx, env)
	path = env.Host.RealPath(path)
	for _, m := range slices.Backward(mounts) {
		if m.point == path {
			return &m, nil
		}
	}
	return nil, err
}

type activeArgs struct {
	Extended bool `arg:"extended" doc:"Include ids, labels and the file system's own options."`
}

func describeActive(ctx context.Context, env *module.Env, a activeArgs) (*value.Dict, error) {
	mounts, err := readActive(ctx, env)
	var devices *value.Dict
	if a.Extended {
		devices, _ = blockIDs(ctx, env, module.Args{}) // Without blkid there are no labels.
	}
	active := value.NewDict()
	for _, m := range mounts {
		options := slices.Concat(m.options, m.superOptions[min(1, len(m.superOptions)):])
		described := value.DictOf("device", m.device, "alt_device", m.device, "fstype", m.fstype, "opts", options)
		if a.Extended && m.details != nil {
			major, minor, _ := strings.Cut(m.details[2], ":")
			described.Update(value.DictOf("mountid", m.details[0], "parentid", m.details[1], "major", major, "minor", minor, "root", m.details[3],
				"opts", m.options, "superopts", m.superOptions, "device_uuid", nil, "device_label", value.OrNone(devices.Dict(m.device).Get("LABEL"))))
			if id := devices.Dict(m.device).Text("UUID"); id != "" {
				described.Set("device_uuid", value.Str(strings.ToLower(id)))
			}
		}
		active.Set(escape(m.point), described)
	}
	return active, err
}

func blockIDs(ctx context.Context, env *module.Env, args module.Args) (*value.Dict, error) {
	found, err := env.Query(ctx, "disk.blkid", args)
	devices, _ := found.(*value.Dict)
	return devices, err
}

type pointArg struct {
	Name string `arg:"name,required" doc:"The mount point."`
}

func isMounted(ctx context.Context, env *module.Env, a pointArg) (bool, error) {
	m, err := findActive(ctx, env, a.Name)
	return m != nil, err
}

type pathArg struct {
	Path string `arg:"path,required" doc:"The path."`
}

func (a pathArg) holder(ctx context.Context, env *module.Env) (mounted, error) {
	path, err := filepath.Abs(a.Path)
	for path = env.Host.RealPath(path); err == nil; path = filepath.Dir(path) {
		var m *mounted
		if m, err = findActive(ctx, env, path); m != nil {
			return *m, nil
		} else if path == "/" {
			break
		}
	}
	return mounted{point: "/"}, err
}

func mountOfPath(ctx context.Context, env *module.Env, a pathArg) (string, error) {
	m, err := a.holder(ctx, env)
	return m.point, err
}

func deviceOfPath(ctx context.Context, env *module.Env, a pathArg) (string, error) {
	m, err := a.holder(ctx, env)
	return m.device, err
}

type programArg struct {
	Program string `arg:"cmd,required" doc:"The program."`
}

func isFUSE(ctx context.Context, env *module.Env, a programArg) (bool, error) {
	path := env.Host.Which(a.Program)
	if path == "" {
		return false, nil
	}
	result, err := env.Host.Probe(ctx, host.Cmd("ldd", path))
	return strings.Contains(result.Stdout, "libfuse"), err
}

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
