package vmware

import (
	"context"
	"path"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Functions implements [driver.Driver].
func (v *vcenter) Functions() map[string]driver.Function {
	return map[string]driver.Function{
		"test_vcenter_connection": driver.Constant(value.Str("connection successful")), // or there would be no session
		"get_vcenter_version":     driver.Constant(value.Str(v.client.ServiceContent.About.FullName)),
		"avail_sizes":             driver.Constant(value.NewDict()), // a machine may have any
		"avail_images":            driver.NewFunction(driver.Looks, v.templates),
		"avail_locations":         v.lister("Datacenters", "Datacenter"),
		"list_datacenters":        v.lister("Datacenters", "Datacenter"),
		"list_clusters":           v.lister("Clusters", "ClusterComputeResource"),
		"list_hosts":              v.lister("Hosts", "HostSystem"),
		"list_resourcepools":      v.lister("Resource Pools", "ResourcePool"),
		"list_datastores":         v.lister("Datastores", "Datastore"),
		"list_datastore_clusters": v.lister("Datastore Clusters", "StoragePod"),
		"list_networks":           v.lister("Networks", "Network"),
		"list_portgroups":         v.lister("Portgroups", "DistributedVirtualPortgroup"),
		"list_dvs":                v.lister("Distributed Virtual Switches", "DistributedVirtualSwitch"),
		"list_folders":            v.lister("Folders", "Folder"),
		"list_vapps":              v.lister("vApps", "VirtualApp"),

		"list_hosts_by_cluster":       v.groupedLister("Hosts by Cluster", "HostSystem", "ClusterComputeResource"),
		"list_hosts_by_datacenter":    v.groupedLister("Hosts by Datacenter", "HostSystem", "Datacenter"),
		"list_clusters_by_datacenter": v.groupedLister("Clusters by Datacenter", "ClusterComputeResource", "Datacenter"),
		"list_snapshots":              driver.NewFunction(driver.Looks, v.listSnapshots),
		"create_folder":               driver.NewFunction(driver.Changes, v.createFolder),
		"list_templates": driver.NewFunction(driver.Looks, func(ctx context.Context, none module.NoArgs) (*value.Dict, error) {
			templates, err := v.templates(ctx, none)
			return value.DictOf("Templates", templates), err
		}),
	}
}

func (v *vcenter) lister(title, kind string) driver.Function {
	return driver.NewFunction(driver.Looks, func(ctx context.Context, _ module.NoArgs) (*value.Dict, error) {
		names, err := v.names(ctx, v.root(), kind)
		return value.DictOf(title, names), err
	})
}

type groupArgs struct {
	Only string `arg:"cluster,alias=datacenter"`
}

func (v *vcenter) groupedLister(title, kind, groupKind string) driver.Function {
	return driver.NewFunction(driver.Looks, func(ctx context.Context, a groupArgs) (*value.Dict, error) {
		groups, err := v.all(ctx, v.root(), groupKind)
		byGroup := value.NewDict()
		for _, group := range groups {
			if err == nil && (a.Only == "" || a.Only == group.name) {
				var names []string
				names, err = v.names(ctx, group.ref, kind)
				byGroup.Set(group.name, value.Of(names))
			}
		}
		if err == nil && a.Only != "" && byGroup.Len() == 0 {
			err = notFound(groupKind, a.Only)
		}
		return value.DictOf(title, byGroup), err
	})
}

func (v *vcenter) templates(ctx context.Context, _ module.NoArgs) (*value.Dict, error) {
	vms, err := retrieve[mo.VirtualMachine](ctx, v, v.root(), "VirtualMachine", machineProperties(false)...)
	templates := value.NewDict()
	for _, vm := range vms {
		if name, config := plainName(vm.Name), vm.Config; config != nil && config.Template {
			templates.Set(name, value.DictOf("name", name, "guest_fullname", config.GuestFullName, "cpus", int(config.Hardware.NumCPU), "ram", int(config.Hardware.MemoryMB)))
		}
	}
	return templates, err
}

type folderArgs struct {
	Path string `arg:"path,required"`
}

// createFolder takes a path from vCenter's top, such as /Datacenter/vm/prod/web.
func (v *vcenter) createFolder(ctx context.Context, a folderArgs) (*value.Dict, error) {
	whole := path.Clean("/" + a.Path)
	parent := v.root()
	verdict := "specified path already exists"
	for name := range strings.SplitSeq(whole[1:], "/") {
		child, err := object.NewSearchIndex(v.client).FindChild(ctx, parent, name)
		if err == nil && child == nil {
			verdict = "created the specified path"
			child, err = object.NewFolder(v.client, parent).CreateFolder(ctx, name)
		}
		if err != nil {
			return nil, err
		}
		parent = child.Reference()
	}
	return value.DictOf(whole, verdict), nil
}
