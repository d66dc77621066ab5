package vmware

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"

	"github.com/vmware/govmomi/object"

	"github.com/vmware/govmomi/vim25/types"
)

func keys(t *testing.T, text string) *value.Dict {
	t.Helper()
	data, err := yaml.LoadString(text)
	if err != nil {
		t.Fatal(err)
	}
	return data.(*value.Dict)
}

func simulate(t *testing.T) driver.Provider {
	t.Helper()
	model := simulator.VPX()
	model.Pool, model.Datastore, model.Pod = 1, 2, 1
	if err := model.Create(); err != nil {
		t.Fatal(err)
	}
	model.Service.TLS = new(tls.Config)
	server := model.Service.NewServer()
	t.Cleanup(model.Remove)
	t.Cleanup(server.Close)
	settings := value.DictOf("url", server.URL.Hostname(), "port", server.URL.Port(), "user", "user", "password", "pass", "verify_ssl", false)
	return driver.Provider{Settings: settings, Log: slog.New(slog.DiscardHandler)}
}

func connect(t *testing.T) *vcenter {
	t.Helper()
	session, err := open(t.Context(), simulate(t))
	if err != nil {
		t.Fatal(err)
	}
	return session.(*vcenter)
}

func create(t *testing.T, v *vcenter, profile string) driver.Machine {
	t.Helper()
	blueprint, err := v.Plan(t.Context(), driver.Order{Name: "web1.example.test", Settings: keys(t, profile)})
	if err != nil {
		t.Fatal(err)
	}
	machine, err := blueprint.Build(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return machine
}

func TestAnUntrustedCertificateIsRefused(t *testing.T) {
	provider := simulate(t)
	provider.Settings.Delete("verify_ssl")
	if _, err := open(t.Context(), provider); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Error(err)
	}
}

func TestACloneHasItsPlaceAndDevices(t *testing.T) {
	v := connect(t)
	if _, err := v.createFolder(t.Context(), folderArgs{"/DC0/vm/prod/web"}); err != nil {
		t.Fatal(err)
	}
	machine := create(t, v, `
{clonefrom: DC0_H0_VM0, datacenter: DC0, cluster: DC0_C0, resourcepool: DC0_C0_RP1, folder: prod/web, datastore: LocalDS_1, num_cpus: 4, memory: 1.5GB,
 devices: {
  scsi: {SCSI controller 2: {type: paravirtual, bus_sharing: no}},
  disk: {Hard disk 1: {size: 20}, Hard disk 2: {size: 0.5, thin_provision: True, controller: SCSI controller 2, mode: independent_persistent}},
  cd: {CD/DVD drive 2: {device_type: client_device}},
  network: {
   Network adapter 2: {name: VM Network, ip: 198.51.100.2, subnet_mask: 255.255.255.0, mac: "00:50:56:00:00:02"},
   Network adapter 1: {name: DC0_DVPG0, switch_type: distributed, ip: 192.0.2.2, subnet_mask: 255.255.255.0}}}}`)
	for path, want := range map[string]string{
		"size_dict": "{'cpu': 4, 'memory': '1536 MB'}", "hostname": "'web1'", "private_ips": "['192.0.2.2', '198.51.100.2']", "path": "'[LocalDS_1]",
		"devices:Hard disk 2:capacityInKB": "524288", "devices:Hard disk 2:diskMode": "'independent_persistent'", "devices:CD/DVD drive 2:type": "'VirtualCdrom'",
		"devices:SCSI controller 2:type": "'ParaVirtualSCSIController'", "devices:Network adapter 2:macAddress": "'00:50:56:00:00:02'",
	} {
		if got := value.Repr(value.OrNone(value.Traverse(machine.Details, path, ":"))); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	if devices := value.Repr(machine.Details.Get("devices")); !strings.Contains(devices, "'capacityInKB': 20971520") {
		t.Errorf("the first disk did not grow: %s", devices)
	}
	vm, err := properties[mo.VirtualMachine](t.Context(), v, referenceOf(machine), "parent", "resourcePool")
	folder, _ := v.find(t.Context(), v.root(), "Folder", "web")
	pool, _ := v.find(t.Context(), v.root(), "ResourcePool", "DC0_C0_RP1")
	if err != nil || vm.Parent.Value != folder.Value || vm.ResourcePool.Value != pool.Value {
		t.Errorf("it is in %v and %v: %v", vm.Parent, vm.ResourcePool, err)
	}
}

func TestADatastoreClusterAndASavedCustomization(t *testing.T) {
	v := connect(t)
	cluster, clusterErr := v.find(t.Context(), v.root(), "StoragePod", "DC0_POD0")
	member, memberErr := v.find(t.Context(), v.root(), "Datastore", "LocalDS_1")
	moveErr := v.perform(t.Context(), func(ctx context.Context) (*object.Task, error) {
		return object.NewFolder(v.client, cluster).MoveInto(ctx, []reference{member})
	})
	saveErr := object.NewCustomizationSpecManager(v.client).CreateCustomizationSpec(t.Context(), types.CustomizationSpecItem{
		Info: types.CustomizationSpecInfo{Name: "saved"},
		Spec: types.CustomizationSpec{
			Identity:      &types.CustomizationLinuxPrep{HostName: &types.CustomizationFixedName{Name: "chosen"}},
			NicSettingMap: []types.CustomizationAdapterMapping{{Adapter: types.CustomizationIPSettings{Ip: &types.CustomizationFixedIp{IpAddress: "192.0.2.7"}}}},
		},
	})
	if err := errors.Join(clusterErr, memberErr, moveErr, saveErr); err != nil {
		t.Fatal(err)
	}
	got := create(t, v, "{clonefrom: DC0_H0_VM0, datastore: DC0_POD0, customization_spec: saved}").Details
	if !strings.HasPrefix(got.Text("path"), "[LocalDS_1]") || got.Text("hostname") != "chosen" || value.Repr(got.Get("private_ips")) != "['192.0.2.7']" {
		t.Error(value.Repr(got))
	}
}

func TestABadProfileIsRefusedByItsCause(t *testing.T) {
	v := connect(t)
	for profile, want := range map[string]string{
		"{clonefrom: DC0_H0_VM*}":                     "no VirtualMachine named 'DC0_H0_VM*'",
		"{folder: prod}":                              "no Folder named 'prod'",
		"{datastore: far}":                            "no Datastore named 'far'",
		"{memory: 2TB}":                               "'2TB' is not a size",
		"{instant_clone: True}":                       "instant_clone",
		"{devices: {ide: {}}}":                        "not 'ide'",
		"{devices: {disk: {Hard disk 1: {size: 1}}}}": "smaller than the source's",
		"{devices: {network: {Network adapter 1: {name: VM Network, ip: 192.0.2.300, subnet_mask: 255.0.0.0}}}}": "'192.0.2.300' is not",
	} {
		settings := value.DictOf("clonefrom", "DC0_H0_VM0")
		settings.Update(keys(t, profile))
		if _, err := v.Plan(t.Context(), driver.Order{Name: "web1", Settings: settings}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", profile, err)
		}
	}
}

func TestPowerAndSnapshots(t *testing.T) {
	v := connect(t)
	machine := create(t, v, "{clonefrom: DC0_H0_VM0, power_on: False}")
	for _, step := range [][3]string{
		{"reset", "{}", "cannot reset"},
		{"revert_to_snapshot", "{}", "no snapshot"},
		{"start", "{}", "powered on"},
		{"start", "{}", "already powered on"},
		{"reset", "{}", "reset"},
		{"create_snapshot", "{snapshot_name: a}", "'path': '/a'"},
		{"create_snapshot", "{snapshot_name: b}", "'path': '/a/b'"},
		{"revert_to_snapshot", "{snapshot_name: c}", "not found"},
		{"revert_to_snapshot", "{snapshot_name: a}", "reverted to snapshot a"},
		{"remove_snapshot", "{snapshot_name: b}", "Snapshot removed successfully"},
		{"remove_all_snapshots", "{}", "Removed all snapshots"},
		{"suspend", "{}", "suspended"},
		{"stop", "{}", "powered off"},
		{"convert_to_template", "{}", "converted to template"},
	} {
		machine, _ = v.show(t.Context(), referenceOf(machine))
		answer, err := v.Actions()[step[0]].Do(t.Context(), machine, keys(t, step[1]))
		if err != nil {
			answer = value.Str(err.Error())
		}
		if !strings.Contains(value.String(answer), step[2]) {
			t.Errorf("%s %s: %s", step[0], step[1], value.String(answer))
		}
	}
}

func TestFunctionsThatLookAnswer(t *testing.T) {
	v := connect(t)
	for name, function := range v.Functions() {
		if answer, err := function.Do(t.Context(), value.NewDict()); !function.Changes && err != nil {
			t.Errorf("%s: %v", name, err)
		} else if name == "list_clusters_by_datacenter" && value.Repr(answer) != "{'Clusters by Datacenter': {'DC0': ['DC0_C0']}}" {
			t.Error(value.Repr(answer))
		}
	}
}
