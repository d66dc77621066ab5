package lvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func version(ctx context.Context, env *module.Env, a module.NoArgs) (string, error) {
	versions, err := allVersions(ctx, env, a)
	return versions["LVM version"], err
}

func allVersions(ctx context.Context, env *module.Env, _ module.NoArgs) (map[string]string, error) {
	out, err := tool.Ask(ctx, env.Host, "lvm", "version")
	return tool.Settings(out, ":"), err
}

type forceArg struct {
	Force bool `arg:"force" default:"true" doc:"Answer LVM's questions with yes."`
}

type devicesArgs struct {
	Devices  module.CommaList `arg:"devices,required" doc:"The devices."`
	Override bool             `arg:"override" default:"true" doc:"Pass over a device that needs nothing, in place of failing."`
	forceArg
	Options *value.Dict `arg:"**kwargs" doc:"For pvcreate, its long options."`
}

// onDevices runs a program on the devices that are physical volumes, or for pvcreate on those that are not.
func onDevices(program string) func(context.Context, *module.Env, *host.Writer, devicesArgs) (bool, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a devicesArgs) (bool, error) {
		extra, err := physicalOptions(a.Options)
		if err != nil {
			return false, err
		}
		var due []string
		for _, device := range a.Devices {
			switch found, err := displayPhysical(ctx, env, physicalQuery{Name: device}); {
			case err != nil:
				return false, err
			case (found.Len() == 0) == (program == "pvcreate"):
				due = append(due, device)
			case !a.Override:
				return false, fmt.Errorf("%s has nothing to do for %s", program, device)
			}
		}
		if len(due) == 0 {
			return true, nil
		}
		return tool.Done(w.Do(ctx, host.Cmd(slices.Concat([]string{program, answer(a.Force)}, extra, []string{"--"}, due)...)))
	}
}

// creation carries out the plan that creates something, and returns what that reports.
func creation(ctx context.Context, w *host.Writer, existing *value.Dict, plan module.Plan) (value.Value, error) {
	if existing.Len() > 0 {
		return nil, errors.New("it exists already")
	}
	changes, err := tool.CarryOut(ctx, w, plan)
	return changes.Get("created"), err
}

func createGroup(ctx context.Context, env *module.Env, w *host.Writer, a groupArgs) (value.Value, error) {
	existing, lookErr := displayGroups(ctx, env, groupQuery{Name: a.Name})
	plan, err := planGroup(ctx, env, a)
	if err = cmp.Or(lookErr, err); err != nil {
		return nil, err
	}
	return creation(ctx, w, existing, plan)
}

func createLogical(ctx context.Context, env *module.Env, w *host.Writer, a logicalArgs) (value.Value, error) {
	existing, lookErr := displayLogical(ctx, env, logicalQuery{Name: a.path()})
	plan, err := planLogical(ctx, env, a)
	if err = cmp.Or(lookErr, err); err != nil {
		return nil, err
	}
	return creation(ctx, w, existing, plan)
}

func extendGroup(ctx context.Context, _ *module.Env, w *host.Writer, a groupArgs) (*value.Dict, error) {
	return value.DictOf("Output from vgextend", `Volume group "`+a.Name+`" successfully extended`),
		w.Do(ctx, host.Cmd(append([]string{"vgextend", answer(a.Force), "--", a.Name}, a.Devices...)...))
}

type resizeArgs struct {
	Size     string `arg:"size" doc:"The new size, or with a sign the change."`
	Path     string `arg:"lvpath,required" doc:"The volume's path."`
	Extents  string `arg:"extents" doc:"The same in extents."`
	Force    bool   `arg:"force" doc:"Allow shrinking."`
	ResizeFS bool   `arg:"resizefs" doc:"Resize the file system too."`
}

func resizer(program, done string) func(context.Context, *module.Env, *host.Writer, resizeArgs) (*value.Dict, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a resizeArgs) (*value.Dict, error) {
		if (a.Size == "") == (a.Extents == "") {
			return nil, errors.New("Either size or extents must be specified")
		}
		line := append(tool.Line{program, "-qq"}, logicalArgs{Size: a.Size, Extents: a.Extents}.sizeOption()...)
		line.Flag("--force", a.Force)
		line.Flag("--resizefs", a.ResizeFS)
		return value.DictOf("Output from "+program, `Logical volume "`+a.Path+`" successfully `+done+"."), w.Do(ctx, host.Cmd(append(line, "--", a.Path)...))
	}
}

type noGroupArgs struct {
	Name string `arg:"name,required,alias=vgname" doc:"The group."`
	forceArg
}

func (a noGroupArgs) said() string { return `Volume group "` + a.Name + `" successfully removed` }

func removeGroup(ctx context.Context, _ *module.Env, w *host.Writer, a noGroupArgs) (string, error) {
	return a.said(), w.Do(ctx, host.Cmd("vgremove", answer(a.Force), "--", a.Name))
}

type noLogicalArgs struct {
	Name  string `arg:"name,required,alias=lvname" doc:"The volume."`
	Group string `arg:"vgname,required" doc:"Its group."`
	forceArg
}

func (a noLogicalArgs) said() string { return `Logical volume "` + a.Name + `" successfully removed` }

func removeLogical(ctx context.Context, _ *module.Env, w *host.Writer, a noLogicalArgs) (string, error) {
	if a.Name == "" {
		return "", errors.New("the volume's name cannot be empty") // LVM would remove all of the group's.
	}
	return a.said(), w.Do(ctx, host.Cmd("lvremove", answer(a.Force), "--", a.Group+"/"+a.Name))
}

func removal(subject string, report any, do func(context.Context, *host.Writer) error) module.Plan {
	return tool.OneStep(subject+" is set to be removed", "Removed "+subject, value.DictOf("removed", report), do)
}

type noPhysicalArgs struct {
	Name string `arg:"name,required" doc:"The device."`
}

func planNoPhysical(ctx context.Context, env *module.Env, a noPhysicalArgs) (module.Plan, error) {
	if found, err := displayPhysical(ctx, env, physicalQuery{Name: a.Name}); found.Len() == 0 {
		return module.Unchanged("Physical Volume %s does not exist", a.Name), err
	}
	return removal("Physical Volume "+a.Name, true, tool.Runs("pvremove", "--yes", "--", a.Name)), nil
}

func planNoGroup(ctx context.Context, env *module.Env, a noGroupArgs) (module.Plan, error) {
	if found, err := displayGroups(ctx, env, groupQuery{Name: a.Name}); found.Len() == 0 {
		return module.Unchanged("Volume Group %s already absent", a.Name), err
	}
	return removal("Volume Group "+a.Name, a.said(), tool.Calls(env, removeGroup, a)), nil
}

func planNoLogical(ctx context.Context, env *module.Env, a noLogicalArgs) (module.Plan, error) {
	if found, err := displayLogical(ctx, env, logicalQuery{Name: "/dev/" + a.Group + "/" + a.Name}); found.Len() == 0 {
		return module.Unchanged("Logical Volume %s already absent", a.Name), err
	}
	return removal("Logical Volume "+a.Name, a.said(), tool.Calls(env, removeLogical, a)), nil
}
