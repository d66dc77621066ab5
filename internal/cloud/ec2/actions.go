package ec2

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Actions implements [driver.Driver].
func (r *region) Actions() map[string]driver.Action {
	return map[string]driver.Action{
		"show_instance": driver.NewAction(driver.Looks, func(_ context.Context, machine driver.Machine, _ module.NoArgs) (*value.Dict, error) {
			return machine.Details, nil
		}),
		"start":                driver.NewAction(driver.Changes, r.start),
		"stop":                 driver.NewAction(driver.Changes, r.stop),
		"reboot":               driver.NewAction(driver.Changes, r.reboot),
		"get_tags":             driver.NewAction(driver.Looks, r.getTags),
		"set_tags":             driver.NewAction(driver.Changes, r.setTags),
		"del_tags":             driver.NewAction(driver.Changes, r.deleteTags),
		"show_term_protect":    driver.NewAction(driver.Looks, r.showProtection),
		"enable_term_protect":  r.protect(true),
		"disable_term_protect": r.protect(false),
		"attach_volume":        driver.NewAction(driver.Changes, r.attachVolume),
		"detach_volume":        driver.NewAction(driver.Changes, r.detachVolume),
		"delete_volume": driver.NewAction(driver.Changes, func(ctx context.Context, _ driver.Machine, a volumeArgs) (*value.Dict, error) {
			return r.deleteVolume(ctx, a)
		}),
	}
}

// Functions implements [driver.Driver].
func (r *region) Functions() map[string]driver.Function {
	return map[string]driver.Function{
		"avail_locations":         driver.NewFunction(driver.Looks, r.regions),
		"avail_images":            driver.NewFunction(driver.Looks, r.images),
		"avail_sizes":             driver.NewFunction(driver.Looks, r.sizes),
		"list_availability_zones": driver.NewFunction(driver.Looks, r.zones),
		"describe_volumes":        driver.NewFunction(driver.Looks, r.describeVolumes),
		"create_volume":           driver.NewFunction(driver.Changes, r.createVolume),
		"delete_volume":           driver.NewFunction(driver.Changes, r.deleteVolume),
		"volume_list":             driver.NewFunction(driver.Looks, r.listNamedVolumes),
		"volume_create":           driver.NewFunction(driver.Changes, r.createNamedVolume),
		"volume_delete":           driver.NewFunction(driver.Changes, r.deleteNamedVolume),
		"volume_attach":           driver.NewFunction(driver.Changes, r.attachNamedVolume),
		"volume_detach":           driver.NewFunction(driver.Changes, r.detachNamedVolume),
	}
}

// Destroy implements [driver.Driver].
func (r *region) Destroy(ctx context.Context, machine driver.Machine) (value.Value, error) {
	if protection, err := r.showProtection(ctx, machine, module.NoArgs{}); err == nil && protection == "true" {
		return nil, fmt.Errorf("it is protected from termination; to lift that, run: salt-cloud -a disable_term_protect %s", machine.Name)
	}
	answer, err := ask(ctx, r, r.api.TerminateInstances, &sdk.TerminateInstancesInput{InstanceIds: []string{machine.ID}})
	if isRefusal(err) {
		return nil, err
	} else if err != nil {
		return nil, driver.Unsure(err)
	}
	report := value.NewDict()
	if r.Renames { // EC2 lists it for another hour. A failure leaves the old name, which does no harm.
		name := machine.Name + "-DEL" + strings.ToLower(rand.Text())
		if _, err := r.setTags(ctx, machine, tagArgs{value.DictOf("Name", name)}); err == nil {
			report.Set("newname", value.Str(name))
		}
	}
	for _, change := range items(answer, "instancesSet") {
		report.Update(change)
	}
	return report, nil
}

func (r *region) start(ctx context.Context, machine driver.Machine, _ module.NoArgs) ([]*value.Dict, error) {
	answer, err := ask(ctx, r, r.api.StartInstances, &sdk.StartInstancesInput{InstanceIds: []string{machine.ID}})
	if err == nil {
		_, err = r.awaitState(ctx, machine.ID, "running", r.Patience)
	}
	return items(answer, "instancesSet"), err
}

func (r *region) stop(ctx context.Context, machine driver.Machine, _ module.NoArgs) ([]*value.Dict, error) {
	answer, err := ask(ctx, r, r.api.StopInstances, &sdk.StopInstancesInput{InstanceIds: []string{machine.ID}})
	if err == nil {
		_, err = r.awaitState(ctx, machine.ID, "stopped", r.Patience)
	}
	return items(answer, "instancesSet"), err
}

func (r *region) reboot(ctx context.Context, machine driver.Machine, _ module.NoArgs) (*value.Dict, error) {
	_, err := ask(ctx, r, r.api.RebootInstances, &sdk.RebootInstancesInput{InstanceIds: []string{machine.ID}})
	return value.DictOf("Reboot", "Complete"), err
}

func (r *region) getTags(ctx context.Context, machine driver.Machine, _ module.NoArgs) ([]*value.Dict, error) {
	answer, err := ask(ctx, r, r.api.DescribeTags, &sdk.DescribeTagsInput{Filters: filter("resource-id", machine.ID)})
	return items(answer, "tagSet"), err
}

type tagArgs struct {
	Tags *value.Dict `arg:"**kwargs"`
}

func (r *region) setTags(ctx context.Context, machine driver.Machine, a tagArgs) ([]*value.Dict, error) {
	if _, err := ask(ctx, r, r.api.CreateTags, &sdk.CreateTagsInput{Resources: []string{machine.ID}, Tags: tagsOf(a.Tags)}); err != nil {
		return nil, err
	}
	return r.getTags(ctx, machine, module.NoArgs{})
}

type deleteTagsArgs struct {
	Keys module.CommaList `arg:"tags,required"`
}

func (r *region) deleteTags(ctx context.Context, machine driver.Machine, a deleteTagsArgs) ([]*value.Dict, error) {
	if len(a.Keys) == 0 { // EC2 would remove them all
		return nil, errors.New("name the tags to remove")
	}
	input := &sdk.DeleteTagsInput{Resources: []string{machine.ID}}
	for _, key := range a.Keys {
		input.Tags = append(input.Tags, types.Tag{Key: &key})
	}
	if _, err := ask(ctx, r, r.api.DeleteTags, input); err != nil {
		return nil, err
	}
	return r.getTags(ctx, machine, module.NoArgs{})
}

func (r *region) showProtection(ctx context.Context, machine driver.Machine, _ module.NoArgs) (string, error) {
	input := &sdk.DescribeInstanceAttributeInput{InstanceId: &machine.ID, Attribute: types.InstanceAttributeNameDisableApiTermination}
	answer, err := ask(ctx, r, r.api.DescribeInstanceAttribute, input)
	return strings.ToLower(answer.Dict("disableApiTermination").Text("value")), err
}

func (r *region) protect(isOn bool) driver.Action {
	return driver.NewAction(driver.Changes, func(ctx context.Context, machine driver.Machine, none module.NoArgs) (string, error) {
		input := &sdk.ModifyInstanceAttributeInput{InstanceId: &machine.ID, DisableApiTermination: &types.AttributeBooleanValue{Value: &isOn}}
		if _, err := ask(ctx, r, r.api.ModifyInstanceAttribute, input); err != nil {
			return "", err
		}
		return r.showProtection(ctx, machine, none)
	})
}

func (r *region) regions(ctx context.Context, _ module.NoArgs) (*value.Dict, error) {
	answer, err := ask(ctx, r, r.api.DescribeRegions, &sdk.DescribeRegionsInput{})
	regions := value.NewDict()
	for _, item := range items(answer, "regionInfo") {
		regions.Set(item.Text("regionName"), value.DictOf("name", item.Text("regionName"), "endpoint", item.Text("regionEndpoint")))
	}
	return regions, err
}

func (r *region) zones(ctx context.Context, _ module.NoArgs) (*value.Dict, error) {
	answer, err := ask(ctx, r, r.api.DescribeAvailabilityZones, &sdk.DescribeAvailabilityZonesInput{})
	zones := value.NewDict()
	for _, item := range items(answer, "availabilityZoneInfo") {
		zones.Set(item.Text("zoneName"), value.Str(item.Text("zoneState")))
	}
	return zones, err
}

type imagesArgs struct {
	Owner string `arg:"owner"`
}

func (r *region) images(ctx context.Context, a imagesArgs) (*value.Dict, error) {
	images := value.NewDict()
	for input := (&sdk.DescribeImagesInput{Owners: []string{cmp.Or(a.Owner, r.ImageOwner)}, MaxResults: new(int32(pageSize))}); ; {
		answer, err := ask(ctx, r, r.api.DescribeImages, input)
		for _, image := range items(answer, "imagesSet") {
			images.Set(image.Text("imageId"), image)
		}
		if input.NextToken = optional(answer.Text("nextToken")); err != nil || input.NextToken == nil {
			return images, err
		}
	}
}

func (r *region) sizes(ctx context.Context, _ module.NoArgs) (*value.Dict, error) {
	sizes := value.NewDict()
	for input := (&sdk.DescribeInstanceTypesInput{}); ; {
		answer, err := ask(ctx, r, r.api.DescribeInstanceTypes, input)
		for _, size := range items(answer, "instanceTypeSet") {
			id := size.Text("instanceType")
			sizes.Set(id, value.DictOf("id", id, "cores", size.Dict("vCpuInfo").Text("defaultVCpus"), "ram", size.Dict("memoryInfo").Text("sizeInMiB")+" MiB"))
		}
		if input.NextToken = optional(answer.Text("nextToken")); err != nil || input.NextToken == nil {
			return sizes, err
		}
	}
}
