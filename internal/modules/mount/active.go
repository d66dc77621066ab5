package mount

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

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
