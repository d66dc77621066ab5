package vmware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// The operations on a device.
const (
	add    = types.VirtualDeviceConfigSpecOperationAdd
	edit   = types.VirtualDeviceConfigSpecOperationEdit
	remove = types.VirtualDeviceConfigSpecOperationRemove
)

// hardware is the devices that the clone will have, and the changes that lead there.
type hardware struct {
	*clone
	devices object.VirtualDeviceList
}

// change sets up one device from its keys. existing is nil if the source lacks it.
type change func(ctx context.Context, label string, keys *value.Dict, existing types.BaseVirtualDevice) error

func (c *clone) changeDevices(ctx context.Context) error {
	h := &hardware{c, c.source.Config.Hardware.Device}
	for range h.devices.SelectByType((*types.VirtualEthernetCard)(nil)) {
		c.adapters = append(c.adapters, types.CustomizationAdapterMapping{Adapter: types.CustomizationIPSettings{Ip: &types.CustomizationDhcpIpGenerator{}}})
	}
	for kind := range c.Devices.Named() {
		if !slices.Contains([]string{"scsi", "disk", "network", "cd"}, kind) {
			return fmt.Errorf("devices: Brine supports scsi, disk, network and cd, but not '%s'", kind)
		}
	}
	return cmp.Or(
		h.each(ctx, "scsi", (*types.VirtualSCSIController)(nil), h.controller), h.each(ctx, "disk", (*types.VirtualDisk)(nil), h.disk),
		h.each(ctx, "network", (*types.VirtualEthernetCard)(nil), h.adapter), h.each(ctx, "cd", (*types.VirtualCdrom)(nil), h.drive),
	)
}

func (h *hardware) each(ctx context.Context, kind string, sample types.BaseVirtualDevice, apply change) error {
	written := h.Devices.Dict(kind)
	existing := h.devices.SelectByType(sample)
	labels := value.Strings(value.Tuple(written.Keys()))
	slices.SortFunc(labels, func(a, b string) int { return cmp.Or(numberOf(a)-numberOf(b), strings.Compare(a, b)) })
	for _, label := range labels {
		if err := apply(ctx, label, written.Dict(label).Copy(), labelled(existing, label)); err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
	}
	return nil
}

// numberOf returns the 2 of "Hard disk 2", or -1.
func numberOf(label string) int {
	if n, err := strconv.Atoi(label[strings.LastIndex(label, " ")+1:]); err == nil {
		return n
	}
	return -1
}

// labelled finds a device by its label or, where vCenter words its labels otherwise, by the number in it.
func labelled(devices object.VirtualDeviceList, label string) types.BaseVirtualDevice {
	if i := slices.IndexFunc(devices, func(d types.BaseVirtualDevice) bool { return labelOf(d) == label }); i >= 0 {
		return devices[i]
	}
	n := numberOf(label)
	if i := slices.IndexFunc(devices, func(d types.BaseVirtualDevice) bool { return numberOf(labelOf(d)) == n }); i >= 0 && n >= 0 {
		return devices[i]
	}
	if n >= 1 && n <= len(devices) && numberOf(labelOf(devices[n-1])) < 0 {
		return devices[n-1]
	}
	return nil
}

func (h *hardware) record(operation types.VirtualDeviceConfigSpecOperation, device types.BaseVirtualDevice, label string) *types.VirtualDeviceConfigSpec {
	base := device.GetVirtualDevice()
	if operation == add {
		base.Key = h.devices.NewKey()
		base.DeviceInfo = &types.Description{Label: label, Summary: descriptionOf(device).Summary}
		h.devices = append(h.devices, device)
	}
	spec := &types.VirtualDeviceConfigSpec{Operation: operation, Device: device}
	h.spec.Config.DeviceChange = append(h.spec.Config.DeviceChange, spec)
	return spec
}

type controllerKeys struct {
	Type    string `arg:"type" default:"lsilogic"`
	Sharing string `arg:"bus_sharing"`
}

func (h *hardware) controller(_ context.Context, label string, keys *value.Dict, device types.BaseVirtualDevice) error {
	wanted, err := module.BindAs[controllerKeys]("the controller", keys)
	operation := edit
	if device == nil && err == nil {
		operation = add
		device, err = h.devices.CreateSCSIController(strings.NewReplacer("paravirtual", "pvscsi", "_", "-").Replace(wanted.Type))
	}
	if err != nil {
		return err
	}
	if controller, ok := device.(types.BaseVirtualSCSIController); ok && keys.Has("bus_sharing") {
		sharing := strings.Replace(strings.ToLower(wanted.Sharing), "false", "no", 1) // YAML reads no as False
		controller.GetVirtualSCSIController().SharedBus = types.VirtualSCSISharing(sharing + "Sharing")
	}
	h.record(operation, device, label)
	return nil
}

type diskKeys struct {
	Gigabytes  float64 `arg:"size"`
	Mode       string  `arg:"mode"`
	IsThin     bool    `arg:"thin_provision"`
	IsScrubbed bool    `arg:"eagerly_scrub"`
	Controller string  `arg:"controller"`
	Datastore  string  `arg:"datastore"`
}

func (k diskKeys) kilobytes() int64 { return int64(k.Gigabytes * (1 << 20)) }

func (h *hardware) disk(ctx context.Context, label string, keys *value.Dict, existing types.BaseVirtualDevice) error {
	wanted, err := module.BindAs[diskKeys]("the disk", keys)
	if wanted.Mode == "dependent" {
		wanted.Mode = "persistent"
	}
	if err != nil || !slices.Contains([]string{"", "persistent", "independent_persistent", "independent_nonpersistent"}, wanted.Mode) {
		return cmp.Or(err, errors.New("the mode must be dependent, independent_persistent or independent_nonpersistent"))
	}
	disk, exists := existing.(*types.VirtualDisk)
	if !exists {
		return h.addDisk(ctx, label, wanted)
	}
	if size := wanted.kilobytes(); size != 0 && size < disk.CapacityInKB {
		return fmt.Errorf("%v GB is smaller than the source's disk, of %v GB", wanted.Gigabytes, float64(disk.CapacityInKB)/(1<<20))
	} else if size != 0 {
		disk.CapacityInKB, disk.CapacityInBytes = size, size<<10
	}
	if file, ok := disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo); ok {
		file.DiskMode = cmp.Or(wanted.Mode, file.DiskMode)
	}
	h.record(edit, disk, label)
	return nil
}

func (h *hardware) addDisk(ctx context.Context, label string, wanted diskKeys) error {
	if wanted.kilobytes() <= 0 {
		return errors.New("a new disk needs a size")
	}
	controllers := h.devices.SelectByType((*types.VirtualSCSIController)(nil))
	controller := h.devices.PickController((*types.VirtualSCSIController)(nil))
	if wanted.Controller != "" {
		controller, _ = labelled(controllers, wanted.Controller).(types.BaseVirtualController)
	}
	if controller == nil {
		return fmt.Errorf("there is no SCSI controller %s for it", wanted.Controller)
	}
	file := &types.VirtualDiskFlatVer2BackingInfo{
		DiskMode:        cmp.Or(wanted.Mode, "persistent"),
		ThinProvisioned: &wanted.IsThin,
		EagerlyScrub:    &wanted.IsScrubbed,
	}
	if wanted.Datastore != "" {
		datastore, err := h.findDatastore(ctx, h.site, wanted.Datastore)
		if err != nil {
			return err
		}
		file.FileName, file.Datastore = "["+datastore.name+"]", &datastore.ref
	}
	disk := &types.VirtualDisk{
		VirtualDevice:   types.VirtualDevice{Backing: file},
		CapacityInKB:    wanted.kilobytes(),
		CapacityInBytes: wanted.kilobytes() << 10,
	}
	h.devices.AssignController(disk, controller)
	h.record(add, disk, label).FileOperation = types.VirtualDeviceConfigSpecFileOperationCreate
	return nil
}

type adapterKeys struct {
	Network  string   `arg:"name,required"`
	Switch   string   `arg:"switch_type"`
	Type     string   `arg:"adapter_type"`
	MAC      string   `arg:"mac"`
	Address  string   `arg:"ip"`
	Mask     string   `arg:"subnet_mask"`
	Gateways []string `arg:"gateway"`
	Domain   string   `arg:"domain"`
}

func (k adapterKeys) guestSettings() (types.CustomizationAdapterMapping, error) {
	settings := types.CustomizationIPSettings{Ip: &types.CustomizationDhcpIpGenerator{}, Gateway: k.Gateways, DnsDomain: k.Domain}
	addresses := k.Gateways
	if k.Address != "" {
		if k.Mask == "" {
			return types.CustomizationAdapterMapping{}, errors.New("an ip needs a subnet_mask")
		}
		settings.Ip = &types.CustomizationFixedIp{IpAddress: k.Address}
		settings.SubnetMask = k.Mask
		addresses = append([]string{k.Address, k.Mask}, addresses...)
	}
	for _, text := range addresses {
		if address, err := netip.ParseAddr(text); err != nil || !address.Is4() {
			return types.CustomizationAdapterMapping{}, fmt.Errorf("'%s' is not an IPv4 address", text)
		}
	}
	return types.CustomizationAdapterMapping{Adapter: settings}, nil
}

func (h *hardware) newCard(ctx context.Context, wanted adapterKeys) (types.BaseVirtualDevice, error) {
	kind, ok := map[string]string{"": "Network", "standard": "Network", "distributed": "DistributedVirtualPortgroup"}[wanted.Switch]
	if !ok {
		return nil, errors.New("the switch_type must be standard or distributed")
	}
	found, err := h.find(ctx, h.site, kind, wanted.Network)
	if err != nil {
		return nil, err
	}
	network, ok := object.NewReference(h.client, found).(object.NetworkReference)
	if !ok {
		return nil, fmt.Errorf("'%s' is a %s, to which no adapter connects", wanted.Network, found.Type)
	}
	backing, err := network.EthernetCardBackingInfo(ctx)
	if err != nil {
		return nil, err
	}
	card, err := h.devices.CreateEthernetCard(cmp.Or(strings.ToLower(wanted.Type), "vmxnet3"), backing)
	if err == nil {
		card.GetVirtualDevice().DeviceInfo = &types.Description{Summary: wanted.Network}
		card.GetVirtualDevice().Connectable = &types.VirtualDeviceConnectInfo{StartConnected: true, AllowGuestControl: true}
	}
	return card, err
}

func (h *hardware) adapter(ctx context.Context, label string, keys *value.Dict, existing types.BaseVirtualDevice) error {
	wanted, err := module.BindAs[adapterKeys]("the adapter", keys)
	if err != nil {
		return err
	}
	guest, guestErr := wanted.guestSettings()
	card, err := h.newCard(ctx, wanted)
	if err = cmp.Or(guestErr, err); err != nil {
		return err
	}
	fresh, operation := card.GetVirtualDevice(), add
	if existing == nil {
		h.adapters = append(h.adapters, guest)
	} else {
		h.adapters[slices.Index(h.devices.SelectByType((*types.VirtualEthernetCard)(nil)), existing)] = guest
		if old := existing.GetVirtualDevice(); wanted.Type == "" || typeName(card) == typeName(existing) {
			old.Backing = fresh.Backing
			old.Connectable = fresh.Connectable
			card = existing
			operation = edit
		} else { // an adapter cannot change its type, so a new one takes its slot
			h.record(remove, existing, label)
			fresh.ControllerKey, fresh.UnitNumber = old.ControllerKey, old.UnitNumber
		}
	}
	if ethernet, ok := card.(types.BaseVirtualEthernetCard); ok && wanted.MAC != "" {
		ethernet.GetVirtualEthernetCard().AddressType, ethernet.GetVirtualEthernetCard().MacAddress = "manual", wanted.MAC
	}
	h.record(operation, card, label)
	return nil
}

type driveKeys struct {
	Type string   `arg:"device_type,required"`
	Path string   `arg:"iso_path"`
	Mode string   `arg:"mode"`
	_    struct{} `arg:"controller,unsupported"`
}

func (h *hardware) drive(_ context.Context, label string, keys *value.Dict, existing types.BaseVirtualDevice) error {
	wanted, err := module.BindAs[driveKeys]("the drive", keys)
	if err != nil {
		return err
	}
	drive, exists := existing.(*types.VirtualCdrom)
	operation := edit
	if !exists {
		controller, err := h.devices.FindIDEController("")
		if err != nil {
			return err
		}
		drive, operation = &types.VirtualCdrom{}, add
		h.devices.AssignController(drive, controller)
	}
	switch {
	case wanted.Type == "datastore_iso_file" && wanted.Path != "":
		h.devices.InsertIso(drive, wanted.Path)
	case wanted.Type == "client_device" && wanted.Mode == "atapi":
		drive.Backing = &types.VirtualCdromRemoteAtapiBackingInfo{}
	case wanted.Type == "client_device":
		drive.Backing = &types.VirtualCdromRemotePassthroughBackingInfo{}
	default:
		return errors.New("the device_type must be client_device, or datastore_iso_file with an iso_path")
	}
	drive.Connectable = &types.VirtualDeviceConnectInfo{StartConnected: wanted.Path != "", AllowGuestControl: true}
	h.record(operation, drive, label)
	return nil
}
