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

type entryNameArgs struct {
	Name  string `arg:"name,required" doc:"The device."`
	Point string `arg:"fs_file,required" doc:"The mount point."`
}

type mountByArg struct {
	MountBy string `arg:"mount_by" doc:"How fstab names the device: device, uuid, label, partuuid or partlabel."`
}

func (a mountByArg) convert(ctx context.Context, env *module.Env, device string) (string, error) {
	tag := strings.ToUpper(a.MountBy)
	isPath := strings.HasPrefix(device, "/")
	if tag == "" || tag == "DEVICE" && isPath || strings.HasPrefix(device, tag+"=") {
		return device, nil
	}
	query := module.Positional(nil, device)
	if isPath {
		query = module.Positional(device)
	}
	devices, err := blockIDs(ctx, env, query)
	if only, _, found := value.OnlyEntry(devices); found {
		path := value.Text(only)
		if tag == "DEVICE" {
			return path, nil
		}
		if tags := devices.Dict(path); tags.Has(tag) {
			return tag + "=" + tags.Text(tag), nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("Device %s cannot be converted to %s", device, a.MountBy))
}

type entryArgs struct {
	entryNameArgs
	Type    string  `arg:"fs_vfstype,required" doc:"The type of file system."`
	Options options `arg:"fs_mntops" default:"defaults" doc:"The mount options."`
	Dump    string  `arg:"fs_freq" default:"0" doc:"fstab's dump field."`
	Pass    string  `arg:"fs_passno" default:"0" doc:"The order of checks at boot."`
	mountByArg
	configArg
	Mount bool `arg:"mount" default:"true" doc:"Mount it when the entry is new."`
	matchArg
	keepArg
	_ struct{} `arg:"fs_mount,inert"`
}

func planEntry(ctx context.Context, env *module.Env, a entryArgs) (module.Plan, error) {
	device, err := a.convert(ctx, env, a.Name)
	point := trimPoint(a.Point)
	t, result, readErr := a.with(env, newEntry(device, point, a.Type, a.Options, a.Dump, a.Pass), a.matchArg, a.Keep)
	say := func(verb string) string { return fmt.Sprintf("%s entry %s in %s.", point, verb, a.Config) }
	changes := value.DictOf("persist", result)
	err = cmp.Or(err, readErr)
	switch {
	case err != nil, result == entryPresent:
		return tool.Settled(say("was already"), say("is already")), err
	case result == entryChanged:
		return tool.OneStep(say("will be updated"), say("updated"), changes, t.Commit), nil
	}
	plan := tool.OneStep(say("will be written"), say("added"), changes, t.Commit)
	if active, _ := findActive(ctx, env, point); a.Mount && active == nil && a.Type != "swap" {
		plan.Pending += fmt.Sprintf("\nWill mount %s on %s", a.Name, point)
		mounting := mountArgs{pointArg: pointArg{point}, Device: device, Type: a.Type, optionsArg: optionsArg{a.Options}}
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			isThere, err := mounting.attempt(ctx, env, w, out)
			if isThere {
				out.Comment += fmt.Sprintf("\nMounted %s on %s", a.Name, point)
			}
			return err
		})
	}
	return plan, nil
}

type noEntryArgs struct {
	entryNameArgs
	mountByArg
	configArg
}

func planNoEntry(ctx context.Context, env *module.Env, a noEntryArgs) (module.Plan, error) {
	device, _ := a.convert(ctx, env, a.Name) // A device that is gone is known by its mount point alone.
	point := trimPoint(a.Point)
	t, err := a.read(env)
	t.remove(point, device)
	if err != nil || !t.Changed() {
		return module.Unchanged("%s entry is already missing in %s.", point, a.Config), err
	}
	return tool.OneStep(fmt.Sprintf("%s entry will be removed from %s.", point, a.Config),
		fmt.Sprintf("%s entry removed from %s.", point, a.Config), value.DictOf("persist", "removed"), t.Commit), nil
}
