package vmware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// profile is what an order may say.
type profile struct {
	Source       string `arg:"clonefrom"`
	Datacenter   string `arg:"datacenter"`
	Cluster      string `arg:"cluster"`
	ResourcePool string `arg:"resourcepool"`
	Folder       string `arg:"folder"`
	Datastore    string `arg:"datastore"`
	Host         string `arg:"host"`

	CPUs            int         `arg:"num_cpus"`
	CoresPerSocket  int         `arg:"cores_per_socket"`
	Memory          string      `arg:"memory"`
	Devices         *value.Dict `arg:"devices"`
	ExtraConfig     *value.Dict `arg:"extra_config"`
	Annotation      string      `arg:"annotation"`
	HardwareVersion int         `arg:"hardware_version"`
	CPUHotAdd       *bool       `arg:"cpu_hot_add"`
	CPUHotRemove    *bool       `arg:"cpu_hot_remove"`
	MemoryHotAdd    *bool       `arg:"mem_hot_add"`
	NestedHV        *bool       `arg:"nested_hv"`
	Counters        *bool       `arg:"vpmc"`

	Customizes    module.Switch `arg:"customization" default:"true"`
	Customization string        `arg:"customization_spec"`
	Domain        string        `arg:"domain"`
	DNSServers    []string      `arg:"dns_servers"`

	IsTemplate     module.Switch `arg:"template"`
	PowerOn        module.Switch `arg:"power_on" default:"true"`
	AddressTimeout *float64      `arg:"wait_for_ip_timeout"`

	_     struct{}    `arg:"instant_clone,unsupported"`
	_     struct{}    `arg:"snapshot,unsupported"`
	Other *value.Dict `arg:"**kwargs"`
}

// clone is one machine that is to be made.
type clone struct {
	*vcenter
	profile
	order driver.Order

	site   reference // the datacenter, or all of vCenter
	source mo.VirtualMachine
	folder reference
	spec   types.VirtualMachineCloneSpec
	// adapters has the guest's settings for each network adapter that the machine will have, in order.
	adapters []types.CustomizationAdapterMapping
}

// Plan implements [driver.Driver].
func (v *vcenter) Plan(ctx context.Context, order driver.Order) (blueprint driver.Blueprint, err error) {
	c := &clone{vcenter: v, order: order, site: v.root()}
	if c.profile, err = module.BindAs[profile]("the profile", order.Settings); err != nil {
		return blueprint, err
	}
	c.spec = types.VirtualMachineCloneSpec{Template: bool(c.IsTemplate), PowerOn: bool(c.PowerOn && !c.IsTemplate)}
	for _, step := range []func(context.Context) error{c.findSource, c.chooseCompute, c.chooseStorage, c.configure, c.changeDevices, c.customize} {
		if err := step(ctx); err != nil {
			return blueprint, err
		}
	}
	blueprint.Build = c.build
	if c.spec.PowerOn {
		blueprint.Address = c.address
	}
	return blueprint, nil
}

func (c *clone) findSource(ctx context.Context) (err error) {
	if c.Source == "" {
		return errors.New("the profile needs clonefrom: Brine makes vSphere machines only by cloning")
	}
	if c.Datacenter != "" {
		if c.site, err = c.find(ctx, c.root(), "Datacenter", c.Datacenter); err != nil {
			return err
		}
	}
	source, err := c.find(ctx, c.site, "VirtualMachine", c.Source)
	if err != nil {
		return fmt.Errorf("clonefrom: %w", err)
	}
	if c.source, err = properties[mo.VirtualMachine](ctx, c.vcenter, source, "config", "parent"); err == nil && c.source.Config == nil {
		return fmt.Errorf("clonefrom: '%s' cannot be read: is its host down?", c.Source)
	}
	return err
}

func (c *clone) chooseCompute(ctx context.Context) (err error) {
	within, place := c.site, &c.spec.Location
	if c.Cluster != "" {
		if within, err = c.find(ctx, c.site, "ClusterComputeResource", c.Cluster); err != nil {
			return err
		}
		cluster, err := properties[mo.ClusterComputeResource](ctx, c.vcenter, within, "resourcePool")
		if err != nil {
			return err
		}
		place.Pool = cluster.ResourcePool
	}
	if c.ResourcePool != "" {
		place.Pool = new(reference)
		if *place.Pool, err = c.find(ctx, within, "ResourcePool", c.ResourcePool); err != nil {
			return err
		}
	}
	if place.Pool == nil && c.source.Config.Template {
		return errors.New("a clone of a template needs a cluster or a resourcepool")
	}
	if c.Host != "" {
		place.Host = new(reference)
		*place.Host, err = c.find(ctx, within, "HostSystem", c.Host)
	}
	return err
}

func (c *clone) chooseStorage(ctx context.Context) error {
	if c.Datastore != "" {
		datastore, err := c.findDatastore(ctx, c.site, c.Datastore)
		if err != nil {
			return err
		}
		c.spec.Location.Datastore = &datastore.ref
	}
	top := c.root()
	if c.Datacenter != "" {
		datacenter, err := properties[mo.Datacenter](ctx, c.vcenter, c.site, "vmFolder")
		if err != nil {
			return err
		}
		top = datacenter.VmFolder
	} else if c.Folder == "" && c.source.Parent != nil {
		top = *c.source.Parent
	}
	var err error
	if c.folder, err = c.findFolder(ctx, top, c.Folder); err != nil && c.Datacenter != "" { // it may begin with the datacenter's "vm"
		if folder, again := c.findFolder(ctx, c.site, strings.TrimPrefix(strings.TrimPrefix(c.Folder, "/"), c.Datacenter+"/")); again == nil {
			c.folder, err = folder, nil
		}
	}
	return err
}

func (c *clone) configure(context.Context) error {
	memory, err := megabytes(c.Memory)
	config := &types.VirtualMachineConfigSpec{
		NumCPUs: int32(c.CPUs), MemoryMB: memory, Annotation: c.Annotation, NestedHVEnabled: c.NestedHV, VPMCEnabled: c.Counters,
		CpuHotAddEnabled: c.CPUHotAdd, CpuHotRemoveEnabled: c.CPUHotRemove, MemoryHotAddEnabled: c.MemoryHotAdd,
	}
	if c.CoresPerSocket > 0 {
		config.NumCoresPerSocket = new(int32(c.CoresPerSocket))
	}
	if version := fmt.Sprintf("vmx-%02d", c.HardwareVersion); c.HardwareVersion > 0 && version != c.source.Config.Version {
		config.ScheduledHardwareUpgradeInfo = &types.ScheduledHardwareUpgradeInfo{UpgradePolicy: "always", VersionKey: version}
	}
	for key, setting := range c.ExtraConfig.Named() {
		config.ExtraConfig = append(config.ExtraConfig, &types.OptionValue{Key: key, Value: value.String(setting)})
	}
	c.spec.Config = config
	return err
}

// megabytes reads 512, 512MB or 1.5GB.
func megabytes(text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	number, inGigabytes := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(text), "mb"), "gb")
	size, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if inGigabytes {
		size *= 1024
	}
	if isSane := size >= 1 && size < 1<<40; err != nil || !isSane {
		return 0, fmt.Errorf("memory: '%s' is not a size such as 512MB or 2GB", text)
	}
	return int64(size), nil
}

func (c *clone) customize(ctx context.Context) error {
	switch {
	case !bool(c.Customizes):
		return nil
	case c.Customization != "":
		saved, err := object.NewCustomizationSpecManager(c.client).GetCustomizationSpec(ctx, c.Customization)
		if err != nil {
			return fmt.Errorf("customization_spec '%s': %w", c.Customization, err)
		}
		c.spec.Customization = &saved.Spec
		return nil
	case !c.Devices.Has("network"):
		return nil
	case strings.Contains(c.source.Config.GuestFullName, "Windows"):
		return errors.New("Brine customizes a Windows guest only with a customization_spec")
	}
	host, domain, _ := strings.Cut(c.order.Name, ".")
	c.spec.Customization = &types.CustomizationSpec{
		Identity:         &types.CustomizationLinuxPrep{HostName: &types.CustomizationFixedName{Name: host}, Domain: cmp.Or(domain, c.Domain, "local")},
		GlobalIPSettings: types.CustomizationGlobalIPSettings{DnsServerList: c.DNSServers, DnsSuffixList: strings.Fields(c.Domain)},
		NicSettingMap:    c.adapters,
	}
	return nil
}

func (c *clone) build(ctx context.Context) (driver.Machine, error) {
	task, err := object.NewVirtualMachine(c.client, c.source.Self).Clone(ctx, object.NewFolder(c.client, c.folder), c.order.Name, c.spec)
	result, err := c.finish(ctx, task, err)
	made, isMade := result.(reference)
	if !isMade {
		return c.leftOver(ctx, cmp.Or(err, errors.New("vCenter did not say what it made")))
	}
	machine, err := c.show(ctx, made)
	if err == nil && c.spec.PowerOn && c.AddressTimeout != nil && !module.IsOn(c.order.Settings.Get("deploy")) {
		// The caller wants the address in the result. The machine is whole without one.
		if _, err := c.address(ctx, machine); err != nil {
			c.log.WarnContext(ctx, c.order.Name+": "+err.Error())
		}
		return c.show(ctx, made)
	}
	return machine, err
}

// leftOver looks for what a failed clone has left: one that fails only to start is there.
func (c *clone) leftOver(ctx context.Context, failure error) (driver.Machine, error) {
	if errors.Is(failure, driver.ErrUnsure) {
		return driver.Machine{}, failure
	}
	child, err := object.NewSearchIndex(c.client).FindChild(ctx, c.folder, c.order.Name)
	if err != nil || child == nil || child.Reference().Type != "VirtualMachine" {
		return driver.Machine{}, failure
	}
	return driver.Machine{Name: c.order.Name, ID: child.Reference().Value}, failure
}

// address is the first static one, or else the one that the guest's tools report.
func (c *clone) address(ctx context.Context, machine driver.Machine) (address string, err error) {
	if c.spec.Customization != nil {
		for _, adapter := range c.spec.Customization.NicSettingMap {
			if fixed, ok := adapter.Adapter.Ip.(*types.CustomizationFixedIp); ok {
				return fixed.IpAddress, nil
			}
		}
	}
	err = driver.Await(ctx, "VMware Tools to report an address", "wait_for_ip_timeout", *cmp.Or(c.AddressTimeout, new(1200.0)), func() (bool, error) {
		vm, err := properties[mo.VirtualMachine](ctx, c.vcenter, referenceOf(machine), "guest.ipAddress")
		if vm.Guest != nil {
			address = vm.Guest.IpAddress
		}
		parsed, _ := netip.ParseAddr(address)
		return parsed.IsGlobalUnicast(), err
	})
	return address, err
}
