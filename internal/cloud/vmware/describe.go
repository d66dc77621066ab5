package vmware

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/value"
)

const unknown = "N/A"

func machineProperties(withDetails bool) []string {
	names := []string{"name", "guest.ipAddress", "config.template", "config.guestFullName", "config.hardware.numCPU", "config.hardware.memoryMB", "runtime.powerState"}
	if withDetails {
		names = append(names, "config.hardware.device", "config.guestId", "config.files", "summary.storage", "layoutEx", "guest.net", "guest.hostName", "guest.toolsStatus")
	}
	return names
}

// List implements [driver.Driver].
func (v *vcenter) List(ctx context.Context, withDetails bool) ([]driver.Machine, error) {
	vms, err := retrieve[mo.VirtualMachine](ctx, v, v.root(), "VirtualMachine", machineProperties(withDetails)...)
	machines := make([]driver.Machine, len(vms))
	for i := range vms {
		machines[i] = describe(&vms[i], withDetails)
	}
	return machines, err
}

// show returns at least the machine's id, since it is known to exist.
func (v *vcenter) show(ctx context.Context, ref reference) (driver.Machine, error) {
	vm, err := properties[mo.VirtualMachine](ctx, v, ref, machineProperties(true)...)
	vm.Self = ref
	return describe(&vm, true), err
}

func describe(vm *mo.VirtualMachine, withDetails bool) driver.Machine {
	name := plainName(vm.Name)
	image := unknown
	cpus := any(unknown)
	memory := unknown
	if vm.Config != nil { // a machine that is being made, or whose host is down, has none
		image = vm.Config.GuestFullName + " (Detected)"
		cpus = int(vm.Config.Hardware.NumCPU)
		memory = fmt.Sprint(vm.Config.Hardware.MemoryMB, " MB")
	}
	vm.Config, vm.Guest = cmp.Or(vm.Config, &types.VirtualMachineConfigInfo{}), cmp.Or(vm.Guest, &types.GuestInfo{})
	addresses := []string{}
	if vm.Guest.IpAddress != "" {
		addresses = append(addresses, vm.Guest.IpAddress)
	}
	machine := driver.Machine{Name: name, ID: vm.Self.Value, IsTemplate: vm.Config.Template, Summary: value.DictOf(
		"id", name, "image", image, "size", fmt.Sprintf("cpu: %v\nram: %s", cpus, memory), "size_dict", value.DictOf("cpu", cpus, "memory", memory),
		"state", cmp.Or(string(vm.Runtime.PowerState), unknown), "private_ips", addresses, "public_ips", []string{},
	)}
	if withDetails {
		machine.Details = machine.Summary.Copy()
		machine.Details.Update(details(vm))
	}
	return machine
}

func details(vm *mo.VirtualMachine) *value.Dict {
	devices := value.NewDict()
	files := value.NewDict()
	networks := value.NewDict()
	addresses, hardwareAddresses := []string{}, []string{}
	for _, device := range vm.Config.Hardware.Device {
		devices.Set(labelOf(device), describeDevice(device))
		if card, ok := device.(types.BaseVirtualEthernetCard); ok {
			hardwareAddresses = append(hardwareAddresses, card.GetVirtualEthernetCard().MacAddress)
		}
	}
	for _, file := range cmp.Or(vm.LayoutEx, &types.VirtualMachineFileLayoutEx{}).File {
		files.Put(value.Int(file.Key), value.DictOf("key", int(file.Key), "name", file.Name, "size", file.Size, "type", file.Type))
	}
	for _, nic := range vm.Guest.Net {
		networks.Set(nic.Network, value.DictOf("connected", nic.Connected, "ip_addresses", nic.IpAddress, "mac_address", nic.MacAddress))
		addresses = append(addresses, nic.IpAddress...)
	}
	storage := value.DictOf("committed", unknown, "uncommitted", unknown, "unshared", unknown)
	if used := vm.Summary.Storage; used != nil {
		storage = value.DictOf("committed", used.Committed, "uncommitted", used.Uncommitted, "unshared", used.Unshared)
	}
	return value.DictOf("private_ips", addresses, "devices", devices, "storage", storage, "files", files, "guest_id", cmp.Or(vm.Config.GuestId, unknown),
		"hostname", cmp.Or(vm.Guest.HostName, "None"), "mac_addresses", hardwareAddresses, "networks", networks,
		"path", cmp.Or(vm.Config.Files.VmPathName, unknown), "tools_status", cmp.Or(string(vm.Guest.ToolsStatus), unknown))
}

func descriptionOf(device types.BaseVirtualDevice) types.Description {
	if info := device.GetVirtualDevice().DeviceInfo; info != nil {
		return *info.GetDescription()
	}
	return types.Description{}
}

func labelOf(device types.BaseVirtualDevice) string { return descriptionOf(device).Label }

func describeDevice(device types.BaseVirtualDevice) *value.Dict {
	base := device.GetVirtualDevice()
	d := value.DictOf("key", int(base.Key), "label", labelOf(device), "summary", descriptionOf(device).Summary, "type", typeName(device))
	if base.UnitNumber != nil && *base.UnitNumber != 0 {
		d.Set("unitNumber", value.Int(*base.UnitNumber))
	}
	if c := base.Connectable; c != nil {
		d.Update(value.DictOf("startConnected", c.StartConnected, "allowGuestControl", c.AllowGuestControl, "connected", c.Connected, "status", c.Status))
	}
	if base.ControllerKey != 0 {
		d.Set("controllerKey", value.Int(base.ControllerKey))
	}
	switch device := device.(type) {
	case types.BaseVirtualEthernetCard:
		card := device.GetVirtualEthernetCard()
		d.Update(value.DictOf("addressType", card.AddressType, "macAddress", card.MacAddress))
	case types.BaseVirtualController:
		keys := value.NewList()
		for _, key := range device.GetVirtualController().Device {
			keys.Append(value.Int(key))
		}
		d.Update(value.DictOf("busNumber", int(device.GetVirtualController().BusNumber), "deviceKeys", keys))
	case *types.VirtualMachineVideoCard:
		d.Set("videoRamSizeInKB", value.Int(device.VideoRamSizeInKB))
	case *types.VirtualDisk:
		d.Set("capacityInKB", value.Int(device.CapacityInKB))
		if file, ok := device.Backing.(*types.VirtualDiskFlatVer2BackingInfo); ok {
			d.Update(value.DictOf("diskMode", file.DiskMode, "fileName", file.FileName))
		}
	}
	return d
}
