package mount

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

type mountedArgs struct {
	deviceArgs
	makeArg
	columnArgs
	Persist bool `arg:"persist" default:"true" doc:"Keep it in fstab."`
	Mount   bool `arg:"mount" default:"true" doc:"Mount it now."`
	userArg
	matchArg
	DevicePatterns []string `arg:"device_name_regex" doc:"Patterns of other devices that may be mounted there."`
	visibility
	_ struct{} `arg:"bind_mount_copy_active_opts,inert"`
}

func (a mountedArgs) mounting() mountArgs {
	return mountArgs{pointArg: a.pointArg, Device: a.Device, makeArg: a.makeArg, Type: a.Type, optionsArg: a.optionsArg, userArg: a.userArg}
}

func planMounted(ctx context.Context, env *module.Env, a mountedArgs) (plan module.Plan, err error) {
	if a.Name == "" || a.Device == "" || a.Type == "" {
		return plan, errors.New("Must provide name, device and fstype to mount.mounted")
	}
	a.Name = trimPoint(a.Name)
	active, err := findActive(ctx, env, a.Name)
	switch {
	case err != nil:
	case !a.Mount:
		a.planPoint(env, &plan, active != nil)
	case active == nil:
		a.planMount(env, &plan)
	default:
		err = a.planCorrection(ctx, env, &plan, active)
	}
	if err != nil || !a.Persist {
		return plan, err
	}
	return plan, a.planPersistence(env, &plan)
}

func (a mountedArgs) planPoint(env *module.Env, plan *module.Plan, isActive bool) {
	switch {
	case isActive:
	case env.Host.Exists(a.Name):
		plan.Pending = a.Name + " would not be mounted"
		plan.Comment = a.Name + " not mounted"
	case a.Make:
		plan.Pending = a.Name + " would be created, but not mounted"
		plan.Comment = a.Name + " was created, not mounted"
		tool.AddStep(plan, "directory", "new", a.mounting().makePoint)
	default:
		plan.Pending = a.Name + " does not exist and would neither be created nor mounted"
		plan.Comment = a.Name + " not present and not mounted"
	}
}

func (a mountedArgs) planMount(env *module.Env, plan *module.Plan) {
	const success = "Target was successfully mounted"
	plan.Comment = success
	plan.Creates = []module.Thing{{Kind: module.FolderThing, Name: a.Name}}
	switch {
	case env.Host.Exists(a.Name), env.Foreseen(module.FolderThing, a.Name):
		plan.Pending = a.Name + " would be mounted"
	case a.Make:
		plan.Pending = a.Name + " would be created and mounted"
	default:
		plan.Pending = a.Name + " does not exist and would not be created"
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if !a.Make && !w.Exists(a.Name) {
			return errors.New("Mount directory is not present")
		}
		isThere, err := a.mounting().attempt(ctx, env, w, out)
		if isThere {
			out.Changes.Set("mount", value.True)
		} else {
			out.Comment = strings.TrimPrefix(out.Comment, success)
		}
		return err
	})
}

// unmounting is the step that takes off whatever is mounted there.
func (a mountedArgs) unmounting(env *module.Env, lazy bool) func(context.Context, *host.Writer) error {
	return tool.Calls(env, unmount, unmountArgs{pointArg: a.pointArg, userArg: a.userArg, Lazy: lazy})
}

// planCorrection deals with a mount of another device, or with other options.
func (a mountedArgs) planCorrection(ctx context.Context, env *module.Env, plan *module.Plan, active *mounted) error {
	plan.Comment = "Target was already mounted"
	isRight, err := active.isOf(ctx, env, a.Device)
	if err != nil {
		return err
	}
	if !isRight {
		tolerated, err := a.tolerates(active.device)
		if !tolerated {
			reason := fmt.Sprintf("because devices don't match. Wanted: %s, current: %s", a.Device, active.device)
			tool.AddStep(plan, "umount", "Forced unmount "+reason, a.unmounting(env, false))
			a.planMount(env, plan)
			plan.Pending = "An umount would have been forced because devices do not match.  Watched: " + a.Device
			return err
		}
		plan.Comment = "An umount will not be forced because device matched device_name_regex: " + active.device
	}
	if differing := append(a.lacking(ctx, env, active, a.Options), a.dropped(env, active)...); len(differing) > 0 {
		a.planRemount(env, plan, differing)
	}
	return nil
}

func (a mountedArgs) planRemount(env *module.Env, plan *module.Plan, differing []string) {
	reason := fmt.Sprintf("because options (%s) changed", strings.Join(differing, ","))
	plan.Pending = "Remount would be forced " + reason
	if !slices.Contains([]string{"nfs", "nfs4", "cvfs"}, a.Type) && !strings.HasPrefix(a.Type, "fuse") {
		tool.AddStep(plan, "umount", "Forced remount "+reason, tool.Calls(env, remount, a.mounting()))
		return
	}
	tool.AddStep(plan, "umount", "Forced unmount and mount "+reason, func(ctx context.Context, w *host.Writer) error {
		if busy := a.unmounting(env, false)(ctx, w); busy != nil {
			if err := a.unmounting(env, true)(ctx, w); err != nil {
				return err
			}
		}
		return a.mounting().mount(ctx, w)
	})
}

// dropped returns the options in force that fstab's entry has and the state no longer does.
func (a mountedArgs) dropped(env *module.Env, active *mounted) []string {
	t, _ := a.read(env) // planPersistence reports the error.
	at := t.find(newEntry(a.Device, a.Name, "", nil, "", ""), deviceField, pointField)
	if at < 0 || !a.Persist {
		return nil
	}
	old, _ := parseEntry(t.Lines[at])
	return slices.DeleteFunc(strings.Split(old[optionsField], ","), func(option string) bool {
		return option == "rw" || slices.Contains(a.Options, option) || !slices.Contains(active.options, option)
	})
}

func (a mountedArgs) tolerates(device string) (bool, error) {
	for _, text := range a.DevicePatterns {
		pattern, err := pyre.Compile(text, 0)
		if err != nil {
			return false, err
		}
		if match, err := pattern.Match(device); match != nil || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

func (a mountedArgs) planPersistence(env *module.Env, plan *module.Plan) error {
	t, result, err := a.with(env, newEntry(a.Device, a.Name, a.Type, a.Options, a.Dump, a.Pass), a.matchArg, false)
	if err != nil || result == entryPresent {
		plan.Comment += ". Entry already exists in the fstab."
		return err
	}
	if !a.Mount || len(plan.Steps) == 0 {
		plan.Pending = cmp.Or(plan.Pending, plan.Comment) + ". " + a.pendingEntry(result)
	}
	t.persist(plan, result)
	return nil
}

// pendingEntry is what a dry run says of an entry that is missing or differs.
func (a mountedArgs) pendingEntry(result outcome) string {
	switch {
	case result == entryChanged && a.Mount:
		return a.Name + " is mounted, but its fstab entry must be updated."
	case result == entryChanged:
		return "The " + a.Name + " fstab entry must be updated."
	case a.Mount:
		return a.Name + " is mounted, but needs to be written to the fstab in order to be made persistent."
	}
	return a.Name + " needs to be written to the fstab in order to be made persistent."
}

// persist adds the step that writes a new or changed entry.
func (t fstab) persist(plan *module.Plan, result outcome) {
	change, comment := "new", ". Added new entry to the fstab."
	if result == entryChanged {
		change, comment = "update", ". Updated the entry in the fstab."
	}
	plan.Comment += comment
	tool.AddStep(plan, "persist", change, t.Commit)
}

type unmountedArgs struct {
	removeArgs
	Persist bool `arg:"persist" doc:"Remove it from fstab too."`
	userArg
	module.Lenient
}

func planUnmounted(ctx context.Context, env *module.Env, a unmountedArgs) (module.Plan, error) {
	plan := module.Unchanged("Target was already unmounted")
	active, err := findActive(ctx, env, a.Name)
	if active != nil {
		plan.Pending = "Mount point " + a.Name + " is mounted but should not be"
		plan.Comment = "Target was successfully unmounted"
		tool.AddStep(&plan, "umount", true, tool.Calls(env, unmount, unmountArgs{pointArg: a.pointArg, Device: a.Device, userArg: a.userArg}))
	}
	if err != nil || !a.Persist {
		return plan, err
	}
	t, err := a.read(env)
	listed := t.find(newEntry("", a.Name, "", nil, "", ""), pointField) >= 0
	t.remove(a.Name, a.Device)
	switch {
	case !listed:
		plan.Comment += ". fstab entry not found"
	case !t.Changed():
		plan.Comment += ". fstab entry for device " + a.Device + " not found"
	default:
		plan.Comment += ". Removed target from fstab"
		plan.Pending = cmp.Or(plan.Pending, fmt.Sprintf("Mount point %s is unmounted but needs to be purged from %s to be made persistent", a.Name, a.Config))
		tool.AddStep(&plan, "persist", "purged", t.Commit)
	}
	return plan, err
}

type watchArgs struct {
	mountArgs
	Function string      `arg:"sfun" doc:"The watching state's function."`
	Rest     *value.Dict `arg:"**kwargs" doc:"That state's other arguments."`
}

func planWatch(_ context.Context, env *module.Env, a watchArgs) (module.Plan, error) {
	if a.Function != "mounted" {
		return module.Unchanged("Watch not supported in %s at this time", a.Function), nil
	}
	plan := module.Plan{Pending: a.Name + " would be remounted", Comment: a.Name + " remounted"}
	tool.AddStep(&plan, "remount", true, tool.Calls(env, remount, a.mountArgs))
	return plan, nil
}
