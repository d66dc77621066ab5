package ec2

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// profile is what an order may say.
type profile struct {
	Image          string      `arg:"image,required"`
	Size           string      `arg:"size,required"`
	KeyName        string      `arg:"keyname"`
	Zone           string      `arg:"availability_zone"`
	PlacementGroup string      `arg:"placementgroup"`
	Tenancy        string      `arg:"tenancy"`
	Role           string      `arg:"iam_profile"`
	Tags           *value.Dict `arg:"tag"`
	UserData       string      `arg:"userdata"`
	UserDataFile   string      `arg:"userdata_file"`
	IsProtected    *bool       `arg:"termination_protection"`
	IsEBSOptimized *bool       `arg:"ebs_optimized"`
	Spot           *value.Dict `arg:"spot_config"`

	SubnetID      string        `arg:"subnetid"`
	SubnetName    string        `arg:"subnetname"`
	ClassicGroups []string      `arg:"securitygroup"`
	GroupIDs      []string      `arg:"securitygroupid"`
	GroupNames    []string      `arg:"securitygroupname"`
	Interfaces    []value.Value `arg:"network_interfaces"`
	SSHInterface  string        `arg:"ssh_interface" default:"public_ips"`

	Mappings       []value.Value `arg:"block_device_mappings"`
	Volumes        []value.Value `arg:"volumes"`
	DeletesRoot    *bool         `arg:"del_root_vol_on_destroy"`
	DeletesVolumes bool          `arg:"del_all_vols_on_destroy"`
	Patience       float64       `arg:"wait_for_ip_timeout" default:"600"`

	_     struct{}    `arg:"ssm_document,unsupported"`
	_     struct{}    `arg:"userdata_template,unsupported"`
	_     struct{}    `arg:"min_instance,unsupported"`
	_     struct{}    `arg:"max_instance,unsupported"`
	_     struct{}    `arg:"instance_id,unsupported"`
	Other *value.Dict `arg:"**kwargs"`
}

// launch is one instance that is to be made.
type launch struct {
	region *region
	profile
	order   driver.Order
	input   *sdk.RunInstancesInput
	volumes []volumeKeys
}

// Plan implements [driver.Driver].
func (r *region) Plan(ctx context.Context, order driver.Order) (blueprint driver.Blueprint, err error) {
	l := &launch{region: r, order: order}
	if l.profile, err = module.BindAs[profile]("the profile", order.Settings); err != nil {
		return blueprint, err
	}
	if l.volumes, err = bindEach[volumeKeys]("volumes", l.Volumes); err != nil {
		return blueprint, err
	}
	for _, step := range []func(context.Context) error{l.describeInstance, l.chooseImage, l.chooseNetwork, l.addInterfaces} {
		if err := step(ctx); err != nil {
			return blueprint, err
		}
	}
	return driver.Blueprint{Build: l.build, Address: l.address, Users: []string{"ec2-user", "centos", "ubuntu", "admin", "bitnami", "root"}}, nil
}

func bindEach[T any](what string, written []value.Value) ([]T, error) {
	bound := make([]T, len(written))
	for i, item := range written {
		keys, err := module.AsDict(item)
		if err == nil {
			bound[i], err = module.BindAs[T]("an entry", keys.Copy())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", what, err)
		}
	}
	return bound, nil
}

func tagsOf(written *value.Dict) (tags []types.Tag) {
	for key, text := range written.All() {
		tags = append(tags, types.Tag{Key: new(value.String(key)), Value: new(value.Text(text))})
	}
	return tags
}

type spotKeys struct {
	Price string `arg:"spot_price"`
}

func (l *launch) describeInstance(context.Context) error {
	l.Tags = l.Tags.Copy()
	l.Tags.Set("Name", value.Str(l.order.Name))
	l.input = &sdk.RunInstancesInput{
		MinCount: new(int32(1)), MaxCount: new(int32(1)), InstanceType: types.InstanceType(l.Size), KeyName: optional(l.KeyName),
		DisableApiTermination: l.IsProtected, EbsOptimized: l.IsEBSOptimized,
		Placement: optional(types.Placement{
			AvailabilityZone: optional(l.Zone),
			GroupName:        optional(l.PlacementGroup),
			Tenancy:          types.Tenancy(l.Tenancy),
		}),
		// With the request itself, so that no instance is ever without its name.
		TagSpecifications: []types.TagSpecification{{ResourceType: types.ResourceTypeInstance, Tags: tagsOf(l.Tags)}},
	}
	if strings.HasPrefix(l.Role, "arn:") {
		l.input.IamInstanceProfile = &types.IamInstanceProfileSpecification{Arn: &l.Role}
	} else if l.Role != "" {
		l.input.IamInstanceProfile = &types.IamInstanceProfileSpecification{Name: &l.Role}
	}
	if l.Spot != nil {
		spot, err := module.BindAs[spotKeys]("spot_config", l.Spot)
		if err != nil {
			return err
		}
		l.input.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeSpot, SpotOptions: &types.SpotMarketOptions{MaxPrice: optional(spot.Price)}}
	}
	var err error
	userData := []byte(l.UserData)
	if l.UserDataFile != "" {
		userData, err = os.ReadFile(l.UserDataFile)
	}
	l.input.UserData = optional(base64.StdEncoding.EncodeToString(userData))
	return err
}

type mappingKeys struct {
	Device      string  `arg:"DeviceName,required"`
	VirtualName string  `arg:"VirtualName"`
	NoDevice    *string `arg:"NoDevice"`
	Size        int     `arg:"Ebs.VolumeSize"`
	Type        string  `arg:"Ebs.VolumeType"`
	IOPS        int     `arg:"Ebs.Iops"`
	Throughput  int     `arg:"Ebs.Throughput"`
	Snapshot    string  `arg:"Ebs.SnapshotId"`
	KeyID       string  `arg:"Ebs.KmsKeyId"`
	IsEncrypted *bool   `arg:"Ebs.Encrypted"`
	IsDeleted   *bool   `arg:"Ebs.DeleteOnTermination"`
}

// chooseImage takes an id, or a name of which it picks the newest image.
func (l *launch) chooseImage(ctx context.Context) error {
	query := &sdk.DescribeImagesInput{ImageIds: []string{l.Image}}
	if !strings.HasPrefix(l.Image, "ami-") { // anyone can publish an image under any name
		query = &sdk.DescribeImagesInput{Filters: filter("name", l.Image), Owners: []string{"self", cmp.Or(l.order.Settings.Text("owner"), "amazon")}}
	}
	answer, err := ask(ctx, l.region, l.region.api.DescribeImages, query)
	images := items(answer, "imagesSet")
	if len(images) == 0 {
		return cmp.Or(err, fmt.Errorf("EC2 has no image '%s' in %s", l.Image, l.region.Region))
	}
	image := slices.MaxFunc(images, func(a, b *value.Dict) int { return strings.Compare(a.Text("creationDate"), b.Text("creationDate")) })
	l.input.ImageId = new(image.Text("imageId"))
	mappings, err := bindEach[mappingKeys]("block_device_mappings", l.Mappings)
	if l.DeletesRoot != nil {
		mappings = withRoot(mappings, image, l.DeletesRoot)
	}
	for _, m := range mappings {
		l.input.BlockDeviceMappings = append(l.input.BlockDeviceMappings, types.BlockDeviceMapping{
			DeviceName: &m.Device, VirtualName: optional(m.VirtualName), NoDevice: m.NoDevice, Ebs: optional(types.EbsBlockDevice{
				VolumeSize: optional(int32(m.Size)), VolumeType: types.VolumeType(m.Type), Iops: optional(int32(m.IOPS)), Throughput: optional(int32(m.Throughput)),
				SnapshotId: optional(m.Snapshot), KmsKeyId: optional(m.KeyID), Encrypted: m.IsEncrypted, DeleteOnTermination: m.IsDeleted,
			}),
		})
	}
	return err
}

// withRoot says whether the image's root volume is deleted with the instance.
func withRoot(mappings []mappingKeys, image *value.Dict, isDeleted *bool) []mappingKeys {
	root := mappingKeys{Device: image.Text("rootDeviceName"), IsDeleted: isDeleted}
	if i := slices.IndexFunc(mappings, func(m mappingKeys) bool { return m.Device == root.Device }); i >= 0 {
		mappings[i].IsDeleted = isDeleted
		return mappings
	}
	for _, own := range items(image, "blockDeviceMapping") {
		if own.Text("deviceName") == root.Device {
			root.Size, _ = value.ToInt(own.Dict("ebs").Get("volumeSize"))
		}
	}
	return append(mappings, root)
}

// resolveNetwork turns the names of a subnet and of security groups into ids.
func (l *launch) resolveNetwork(ctx context.Context, subnetID, subnetName string, groupNames []string) (_ string, groupIDs []string, err error) {
	var inNetwork []types.Filter
	if subnetName != "" || (subnetID != "" && len(groupNames) > 0) {
		query := filter("subnet-id", subnetID)
		if subnetID == "" {
			query = filter("tag:Name", subnetName)
		}
		answer, err := ask(ctx, l.region, l.region.api.DescribeSubnets, &sdk.DescribeSubnetsInput{Filters: query})
		subnets := items(answer, "subnetSet")
		if len(subnets) != 1 {
			return "", nil, cmp.Or(err, fmt.Errorf("EC2 has %d subnets named '%s'", len(subnets), cmp.Or(subnetID, subnetName)))
		}
		subnetID = subnets[0].Text("subnetId")
		inNetwork = filter("vpc-id", subnets[0].Text("vpcId"))
	}
	for _, name := range groupNames {
		answer, err := ask(ctx, l.region, l.region.api.DescribeSecurityGroups, &sdk.DescribeSecurityGroupsInput{Filters: append(filter("group-name", name), inNetwork...)})
		groups := items(answer, "securityGroupInfo")
		if len(groups) != 1 {
			return "", nil, cmp.Or(err, fmt.Errorf("EC2 has %d security groups named '%s'", len(groups), name))
		}
		groupIDs = append(groupIDs, groups[0].Text("groupId"))
	}
	return subnetID, groupIDs, nil
}

func (l *launch) chooseNetwork(ctx context.Context) error {
	if l.SSHInterface != "public_ips" && l.SSHInterface != "private_ips" {
		return errors.New("ssh_interface must be public_ips or private_ips")
	}
	subnet, groups, err := l.resolveNetwork(ctx, l.SubnetID, l.SubnetName, l.GroupNames)
	l.input.SubnetId, l.input.SecurityGroupIds, l.input.SecurityGroups = optional(subnet), slices.Concat(l.GroupIDs, groups), l.ClassicGroups
	return err
}

type interfaceKeys struct {
	Index       int      `arg:"DeviceIndex"`
	ID          string   `arg:"NetworkInterfaceId"`
	SubnetID    string   `arg:"SubnetId"`
	SubnetName  string   `arg:"subnetname"`
	GroupIDs    []string `arg:"SecurityGroupId"`
	GroupNames  []string `arg:"securitygroupname"`
	Description string   `arg:"Description"`
	Address     string   `arg:"PrivateIpAddress"`
	Secondaries int      `arg:"SecondaryPrivateIpAddressCount"`
	IsPublic    *bool    `arg:"AssociatePublicIpAddress"`
	IsDeleted   *bool    `arg:"delete_interface_on_terminate"`
}

func (l *launch) addInterfaces(ctx context.Context) error {
	interfaces, err := bindEach[interfaceKeys]("network_interfaces", l.Interfaces)
	for _, wanted := range interfaces {
		subnet, groups, err := l.resolveNetwork(ctx, wanted.SubnetID, wanted.SubnetName, wanted.GroupNames)
		if err != nil {
			return err
		}
		l.input.NetworkInterfaces = append(l.input.NetworkInterfaces, types.InstanceNetworkInterfaceSpecification{
			DeviceIndex: new(int32(wanted.Index)), NetworkInterfaceId: optional(wanted.ID), SubnetId: optional(subnet), Groups: slices.Concat(wanted.GroupIDs, groups),
			Description: optional(wanted.Description), PrivateIpAddress: optional(wanted.Address), AssociatePublicIpAddress: wanted.IsPublic,
			SecondaryPrivateIpAddressCount: optional(int32(wanted.Secondaries)), DeleteOnTermination: cmp.Or(wanted.IsDeleted, new(wanted.ID == "")),
		})
	}
	return err
}

func (l *launch) build(ctx context.Context) (driver.Machine, error) {
	// The SDK gives the request a token, so that trying again cannot make two.
	answer, err := ask(ctx, l.region, l.region.api.RunInstances, l.input)
	instances := items(answer, "instancesSet")
	if isRefusal(err) {
		return driver.Machine{}, err
	} else if len(instances) == 0 {
		return driver.Machine{}, driver.Unsure(cmp.Or(err, errors.New("EC2 did not say what it made")))
	}
	id := instances[0].Text("instanceId")
	l.order.Announce("querying", "querying instance", value.DictOf("instance_id", id))
	l.order.Announce("tagging", "setting tags", value.DictOf("tags", l.Tags))
	machine, err := l.region.awaitState(ctx, id, "running", l.Patience)
	if err != nil || len(l.volumes) == 0 {
		return machine, err
	}
	l.order.Announce("attaching_volumes", "attaching volumes", value.DictOf("volumes", l.Volumes))
	attached, err := l.region.addVolumes(ctx, machine, l.volumes, l.DeletesVolumes)
	if err != nil {
		return machine, err
	}
	if machine, err = l.region.show(ctx, id); err == nil {
		machine.Details.Set("Attached Volumes", value.Of(attached))
	}
	return machine, err
}

// address need not wait: a running instance has the addresses that it will get.
func (l *launch) address(_ context.Context, machine driver.Machine) (string, error) {
	if address, ok := machine.Summary.Get(l.SSHInterface).(value.Str); ok {
		return string(address), nil
	}
	return "", fmt.Errorf("it has no address among its %s: see ssh_interface", l.SSHInterface)
}
