package ec2

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// newVolume is a volume that is to be made.
type newVolume struct {
	Zone        string        `arg:"zone"`
	Size        int           `arg:"size"`
	Snapshot    string        `arg:"snapshot"`
	Type        string        `arg:"type"`
	IOPS        int           `arg:"iops"`
	IsEncrypted module.Switch `arg:"encrypted"`
	KeyID       string        `arg:"kmskeyid"`
	Tags        value.Value   `arg:"tags"`
}

// volumeKeys is an entry of a profile's volumes: one to make, or one that exists.
type volumeKeys struct {
	Device string `arg:"device,required"`
	ID     string `arg:"volume_id"`
	newVolume
}

// structured reads an argument that the command line gives as YAML text.
func structured(argument value.Value) value.Value {
	if text, isText := argument.(value.Str); isText {
		return module.ParseArg(string(text))
	}
	return argument
}

func (r *region) createVolume(ctx context.Context, wanted newVolume) (*value.Dict, error) {
	const usualSize = 10 // GiB
	tags, err := module.AsDict(structured(wanted.Tags))
	if err != nil || wanted.Zone == "" {
		return nil, cmp.Or(err, errors.New("a volume needs a zone"))
	}
	if wanted.Snapshot == "" {
		wanted.Size = cmp.Or(wanted.Size, usualSize)
	}
	input := &sdk.CreateVolumeInput{
		AvailabilityZone: &wanted.Zone, Size: optional(int32(wanted.Size)), SnapshotId: optional(wanted.Snapshot), VolumeType: types.VolumeType(wanted.Type),
		Iops: optional(int32(wanted.IOPS)), Encrypted: optional(bool(wanted.IsEncrypted)), KmsKeyId: optional(wanted.KeyID),
	}
	if tags.Len() > 0 {
		input.TagSpecifications = []types.TagSpecification{{ResourceType: types.ResourceTypeVolume, Tags: tagsOf(tags)}}
	}
	return ask(ctx, r, r.api.CreateVolume, input)
}

type volumesArgs struct {
	IDs module.CommaList `arg:"volume_id"`
}

func (r *region) describeVolumes(ctx context.Context, a volumesArgs) (volumes []*value.Dict, err error) {
	input := &sdk.DescribeVolumesInput{VolumeIds: a.IDs}
	if len(a.IDs) == 0 {
		input.MaxResults = new(int32(pageSize))
	}
	for {
		answer, err := ask(ctx, r, r.api.DescribeVolumes, input)
		volumes = append(volumes, items(answer, "volumeSet")...)
		if input.NextToken = optional(answer.Text("nextToken")); err != nil || input.NextToken == nil {
			return volumes, err
		}
	}
}

func (r *region) awaitVolume(ctx context.Context, id, status string) error {
	return driver.Await(ctx, id+" to be "+status, "wait_for_ip_timeout", r.Patience, func() (bool, error) {
		volumes, err := r.describeVolumes(ctx, volumesArgs{[]string{id}})
		if isUnknownYet(err) {
			return false, nil
		} else if len(volumes) > 0 && volumes[0].Text("status") == "error" {
			return false, fmt.Errorf("EC2 could not make the volume %s", id)
		}
		return len(volumes) > 0 && volumes[0].Text("status") == status, err
	})
}

type attachArgs struct {
	ID     string `arg:"volume_id,required"`
	Device string `arg:"device,required"`
}

func (r *region) attachVolume(ctx context.Context, machine driver.Machine, a attachArgs) (*value.Dict, error) {
	answer, err := ask(ctx, r, r.api.AttachVolume, &sdk.AttachVolumeInput{InstanceId: &machine.ID, VolumeId: &a.ID, Device: &a.Device})
	if err != nil {
		return nil, err
	}
	return answer, r.awaitVolume(ctx, a.ID, "in-use")
}

type volumeArgs struct {
	ID string `arg:"volume_id,required"`
}

func (r *region) detachVolume(ctx context.Context, machine driver.Machine, a volumeArgs) (*value.Dict, error) {
	answer, err := ask(ctx, r, r.api.DetachVolume, &sdk.DetachVolumeInput{InstanceId: &machine.ID, VolumeId: &a.ID})
	if err != nil {
		return nil, err
	}
	return answer, r.awaitVolume(ctx, a.ID, "available")
}

func (r *region) deleteVolume(ctx context.Context, a volumeArgs) (*value.Dict, error) {
	return ask(ctx, r, r.api.DeleteVolume, &sdk.DeleteVolumeInput{VolumeId: &a.ID})
}

// addVolumes makes and attaches volumes. Its error names one that it leaves unattached, since that costs money.
func (r *region) addVolumes(ctx context.Context, machine driver.Machine, volumes []volumeKeys, dieWithIt bool) (reports []string, err error) {
	for _, volume := range volumes {
		isNew := volume.ID == ""
		if isNew {
			volume.Zone = machine.Details.Dict("placement").Text("availabilityZone")
			made, err := r.createVolume(ctx, volume.newVolume)
			if err != nil {
				return nil, fmt.Errorf("make the volume for %s: %w", volume.Device, err)
			}
			volume.ID = made.Text("volumeId")
			if err := r.awaitVolume(ctx, volume.ID, "available"); err != nil {
				return nil, err
			}
		}
		if _, err = r.attachVolume(ctx, machine, attachArgs{volume.ID, volume.Device}); err == nil && isNew && dieWithIt {
			_, err = ask(ctx, r, r.api.ModifyInstanceAttribute, &sdk.ModifyInstanceAttributeInput{
				InstanceId: &machine.ID, BlockDeviceMappings: []types.InstanceBlockDeviceMappingSpecification{
					{DeviceName: &volume.Device, Ebs: &types.EbsInstanceBlockDeviceSpecification{DeleteOnTermination: new(true)}},
				},
			})
		}
		if err != nil {
			return nil, fmt.Errorf("attach the volume %s as %s: %w", volume.ID, volume.Device, err)
		}
		reports = append(reports, fmt.Sprintf("%s attached to %s (aka %s) as device %s", volume.ID, machine.ID, machine.Name, volume.Device))
	}
	return reports, nil
}
