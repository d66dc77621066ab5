package vmware

import (
	"context"
	"errors"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// describeSnapshots returns a machine's snapshots by their paths, and the current one, which is nil if there is none.
func describeSnapshots(info *types.VirtualMachineSnapshotInfo) (all, current *value.Dict) {
	all = value.NewDict()
	var walk func(parent string, trees []types.VirtualMachineSnapshotTree)
	walk = func(parent string, trees []types.VirtualMachineSnapshotTree) {
		for _, tree := range trees {
			path := parent + "/" + tree.Name
			d := value.DictOf("name", tree.Name, "description", tree.Description, "created", tree.CreateTime.UTC().Format(time.DateTime), "state", string(tree.State), "path", path)
			all.Set(path, d)
			if info.CurrentSnapshot != nil && tree.Snapshot.Value == info.CurrentSnapshot.Value {
				current = d
			}
			walk(path, tree.ChildSnapshotList)
		}
	}
	if info != nil {
		walk("", info.RootSnapshotList)
	}
	return all, current
}

func (v *vcenter) currentSnapshot(ctx context.Context, machine driver.Machine) (*value.Dict, error) {
	vm, err := properties[mo.VirtualMachine](ctx, v, referenceOf(machine), "snapshot")
	_, current := describeSnapshots(vm.Snapshot)
	return current, err
}

type listSnapshotsArgs struct {
	Name string `arg:"name"`
}

func (v *vcenter) listSnapshots(ctx context.Context, a listSnapshotsArgs) (*value.Dict, error) {
	vms, err := retrieve[mo.VirtualMachine](ctx, v, v.root(), "VirtualMachine", "name", "snapshot")
	byMachine := value.NewDict()
	for _, vm := range vms {
		if all, _ := describeSnapshots(vm.Snapshot); all.Len() > 0 && (a.Name == "" || a.Name == plainName(vm.Name)) {
			byMachine.Set(plainName(vm.Name), all)
		}
	}
	return byMachine, err
}

type createSnapshotArgs struct {
	Name        string        `arg:"snapshot_name,required"`
	Description string        `arg:"description"`
	WithMemory  module.Switch `arg:"memdump" default:"true"`
	Quiesce     module.Switch `arg:"quiesce"`
}

func (v *vcenter) createSnapshot(ctx context.Context, machine driver.Machine, a createSnapshotArgs) (*value.Dict, error) {
	isOn := powerOf(machine) == poweredOn
	task, err := v.vm(machine).CreateSnapshot(ctx, a.Name, a.Description, isOn && bool(a.WithMemory), isOn && bool(a.Quiesce && !a.WithMemory))
	if _, err := v.finish(ctx, task, err); err != nil {
		return nil, err
	}
	current, err := v.currentSnapshot(ctx, machine)
	return value.DictOf("Snapshot created successfully", current.Copy()), err
}

type revertArgs struct {
	Name    string        `arg:"snapshot_name"`
	StayOff module.Switch `arg:"power_off"`
}

func (v *vcenter) revertToSnapshot(ctx context.Context, machine driver.Machine, a revertArgs) (string, error) {
	if current, err := v.currentSnapshot(ctx, machine); err != nil {
		return "", err
	} else if current == nil {
		return "", errors.New("it has no snapshot")
	}
	if a.Name == "" {
		return "reverted to current snapshot", v.perform(ctx, func(ctx context.Context) (*object.Task, error) {
			return v.vm(machine).RevertToCurrentSnapshot(ctx, bool(a.StayOff))
		})
	}
	task, err := v.vm(machine).RevertToSnapshot(ctx, a.Name, bool(a.StayOff))
	_, err = v.finish(ctx, task, err)
	return "reverted to snapshot " + a.Name, err
}

type removeSnapshotArgs struct {
	Name         string        `arg:"snapshot_name,required"`
	WithChildren module.Switch `arg:"remove_children"`
}

func (v *vcenter) removeSnapshot(ctx context.Context, machine driver.Machine, a removeSnapshotArgs) (value.Value, error) {
	task, err := v.vm(machine).RemoveSnapshot(ctx, a.Name, bool(a.WithChildren), nil)
	if _, err := v.finish(ctx, task, err); err != nil {
		return nil, err
	}
	current, err := v.currentSnapshot(ctx, machine)
	if current == nil {
		return value.Str("Snapshots removed successfully"), err
	}
	return value.DictOf("Snapshot removed successfully", current), err
}

type removeAllArgs struct {
	Merge module.Switch `arg:"merge_snapshots" default:"true"`
}

func (v *vcenter) removeAllSnapshots(ctx context.Context, machine driver.Machine, a removeAllArgs) (string, error) {
	task, err := v.vm(machine).RemoveAllSnapshot(ctx, new(bool(a.Merge)))
	_, err = v.finish(ctx, task, err)
	return "Removed all snapshots", err
}
