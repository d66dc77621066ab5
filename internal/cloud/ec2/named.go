package ec2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// The functions behind cloud.volume_*. They know a volume by its tag Name, or by its id.

type listVolumesArgs struct {
	Name string `arg:"name"`
}

func (r *region) listNamedVolumes(ctx context.Context, a listVolumesArgs) (*value.Dict, error) {
	volumes, volumesErr := r.describeVolumes(ctx, volumesArgs{})
	machines, err := r.List(ctx, false)
	if err = cmp.Or(volumesErr, err); err != nil {
		return nil, err
	}
	machineNames, byName := map[string]string{}, value.NewDict()
	for _, machine := range machines {
		machineNames[machine.ID] = machine.Name
	}
	for _, volume := range volumes {
		id, name := volume.Text("volumeId"), nameOf(volume, "volumeId")
		switch {
		case volume.Text("status") == "deleting" || volume.Text("status") == "deleted":
		case a.Name != "" && a.Name != name && a.Name != id:
		case a.Name != "" && byName.Len() > 0:
			return nil, fmt.Errorf("several volumes are named %s: name one by its id, such as %s", a.Name, id)
		case byName.Has(name):
			byName.Set(id, summarizeVolume(volume, machineNames))
		default:
			byName.Set(cmp.Or(a.Name, name), summarizeVolume(volume, machineNames))
		}
	}
	return byName, nil
}

func summarizeVolume(volume *value.Dict, machineNames map[string]string) *value.Dict {
	attachments := value.NewList()
	for _, attachment := range items(volume, "attachmentSet") {
		id := attachment.Text("instanceId")
		attachments.Append(value.DictOf("server_id", id, "server_name", machineNames[id], "device", attachment.Text("device")))
	}
	size, _ := value.ToInt(volume.Get("size")) // EC2 always gives one
	return value.DictOf("name", nameOf(volume, "volumeId"), "id", volume.Text("volumeId"), "size", size,
		"zone", volume.Text("availabilityZone"), "status", volume.Text("status"), "attachments", attachments)
}

type namedVolumeArgs struct {
	Name   string `arg:"name,required"`
	Server string `arg:"server_name"`
	Device string `arg:"device" default:"/dev/xvdb"`
}

func (r *region) findVolume(ctx context.Context, name string) (*value.Dict, error) {
	found, err := r.listNamedVolumes(ctx, listVolumesArgs{name})
	if err == nil && !found.Has(name) {
		err = fmt.Errorf("Volume %s does not exist", name)
	}
	return found.Dict(name), err
}

type createNamedArgs struct {
	Name string `arg:"name,required"`
	newVolume
}

func (r *region) createNamedVolume(ctx context.Context, a createNamedArgs) (*value.Dict, error) {
	written, tagsErr := module.AsDict(structured(a.Tags))
	found, err := r.listNamedVolumes(ctx, listVolumesArgs{a.Name})
	if err = cmp.Or(tagsErr, err); err != nil || found.Len() > 0 {
		return nil, cmp.Or(err, errors.New("a volume of that name already exists"))
	}
	tags := written.Copy()
	tags.Set("Name", value.Str(a.Name))
	a.Tags = tags
	made, err := r.createVolume(ctx, a.newVolume)
	if err != nil {
		return nil, err
	}
	return made, r.awaitVolume(ctx, made.Text("volumeId"), "available")
}

func (r *region) deleteNamedVolume(ctx context.Context, a namedVolumeArgs) (*value.Dict, error) {
	volume, err := r.findVolume(ctx, a.Name)
	if err != nil {
		return nil, err
	}
	return r.deleteVolume(ctx, volumeArgs{volume.Text("id")})
}

func (r *region) attachNamedVolume(ctx context.Context, a namedVolumeArgs) (*value.Dict, error) {
	volume, volumeErr := r.findVolume(ctx, a.Name)
	machines, err := r.List(ctx, false)
	machines = slices.DeleteFunc(machines, func(m driver.Machine) bool { return m.IsGone || (m.Name != a.Server && m.ID != a.Server) })
	if err = cmp.Or(volumeErr, err); err != nil || len(machines) != 1 {
		return nil, cmp.Or(err, fmt.Errorf("server_name: EC2 has %d machines named '%s'", len(machines), a.Server))
	}
	return r.attachVolume(ctx, machines[0], attachArgs{volume.Text("id"), a.Device})
}

func (r *region) detachNamedVolume(ctx context.Context, a namedVolumeArgs) (*value.Dict, error) {
	volume, err := r.findVolume(ctx, a.Name)
	for _, item := range value.Listify(volume.Get("attachments")) {
		if to, _ := item.(*value.Dict); slices.Contains([]string{"", to.Text("server_name"), to.Text("server_id")}, a.Server) {
			return r.detachVolume(ctx, driver.Machine{ID: to.Text("server_id")}, volumeArgs{volume.Text("id")})
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("Volume %s is not attached to %s", a.Name, cmp.Or(a.Server, "any machine")))
}
