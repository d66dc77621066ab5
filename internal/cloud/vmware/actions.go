package vmware

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// The states of power.
const (
	poweredOn  = string(types.VirtualMachinePowerStatePoweredOn)
	poweredOff = string(types.VirtualMachinePowerStatePoweredOff)
	suspended  = string(types.VirtualMachinePowerStateSuspended)
)

func referenceOf(machine driver.Machine) reference {
	return reference{Type: "VirtualMachine", Value: machine.ID}
}

func (v *vcenter) vm(machine driver.Machine) *object.VirtualMachine {
	return object.NewVirtualMachine(v.client, referenceOf(machine))
}

func powerOf(machine driver.Machine) string { return machine.Summary.Text("state") }

// Actions implements [driver.Driver].
func (v *vcenter) Actions() map[string]driver.Action {
	return map[string]driver.Action{
		"show_instance":        driver.NewAction(driver.Looks, v.showInstance),
		"start":                driver.NewAction(driver.Changes, v.start),
		"stop":                 driver.NewAction(driver.Changes, v.stop),
		"suspend":              driver.NewAction(driver.Changes, v.suspend),
		"reset":                driver.NewAction(driver.Changes, v.reset),
		"terminate":            driver.NewAction(driver.Changes, v.terminate),
		"convert_to_template":  driver.NewAction(driver.Changes, v.convertToTemplate),
		"create_snapshot":      driver.NewAction(driver.Changes, v.createSnapshot),
		"revert_to_snapshot":   driver.NewAction(driver.Changes, v.revertToSnapshot),
		"remove_snapshot":      driver.NewAction(driver.Changes, v.removeSnapshot),
		"remove_all_snapshots": driver.NewAction(driver.Changes, v.removeAllSnapshots),
	}
}

// Destroy implements [driver.Driver].
func (v *vcenter) Destroy(ctx context.Context, machine driver.Machine) (value.Value, error) {
	if _, err := v.stop(ctx, machine, powerArgs{}); err != nil {
		return nil, err
	}
	return value.True, v.perform(ctx, v.vm(machine).Destroy)
}

func (v *vcenter) showInstance(ctx context.Context, machine driver.Machine, _ module.NoArgs) (*value.Dict, error) {
	machine, err := v.show(ctx, referenceOf(machine))
	return machine.Details, err
}

func (v *vcenter) start(ctx context.Context, machine driver.Machine, _ module.NoArgs) (string, error) {
	if powerOf(machine) == poweredOn {
		return "already powered on", nil
	}
	return "powered on", v.perform(ctx, v.vm(machine).PowerOn)
}

type powerArgs struct {
	ByGuest module.Switch `arg:"soft"`
}

func (v *vcenter) stop(ctx context.Context, machine driver.Machine, a powerArgs) (string, error) {
	switch {
	case powerOf(machine) == poweredOff:
		return "already powered off", nil
	case !bool(a.ByGuest):
		return "powered off", v.perform(ctx, v.vm(machine).PowerOff)
	}
	if err := v.vm(machine).ShutdownGuest(ctx); err != nil {
		return "", err
	}
	return "powered off", driver.Await(ctx, "the guest to shut down", "task_timeout", v.taskTimeout, func() (bool, error) {
		state, err := v.vm(machine).PowerState(ctx)
		return string(state) == poweredOff, err
	})
}

func (v *vcenter) suspend(ctx context.Context, machine driver.Machine, _ module.NoArgs) (string, error) {
	switch powerOf(machine) {
	case poweredOff:
		return "", errors.New("cannot suspend in powered off state")
	case suspended:
		return "already suspended", nil
	}
	return "suspended", v.perform(ctx, v.vm(machine).Suspend)
}

func (v *vcenter) reset(ctx context.Context, machine driver.Machine, a powerArgs) (string, error) {
	if powerOf(machine) != poweredOn {
		return "", errors.New("cannot reset in suspended/powered off state")
	} else if a.ByGuest {
		return "reset", v.vm(machine).RebootGuest(ctx)
	}
	return "reset", v.perform(ctx, v.vm(machine).Reset)
}

func (v *vcenter) terminate(ctx context.Context, machine driver.Machine, _ module.NoArgs) (string, error) {
	if powerOf(machine) == poweredOff {
		return "already powered off", nil
	}
	_, err := methods.TerminateVM(ctx, v.client, &types.TerminateVM{This: referenceOf(machine)})
	return "terminated", err
}

func (v *vcenter) convertToTemplate(ctx context.Context, machine driver.Machine, _ module.NoArgs) (string, error) {
	if machine.IsTemplate {
		return "", fmt.Errorf("%s already a template", machine.Name)
	}
	return machine.Name + " converted to template", v.vm(machine).MarkAsTemplate(ctx)
}
