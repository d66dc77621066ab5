package ec2

import (
	"cmp"
	"context"
	"fmt"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/value"
)

// List implements [driver.Driver].
func (r *region) List(ctx context.Context, _ bool) (machines []driver.Machine, err error) {
	for input := (&sdk.DescribeInstancesInput{MaxResults: new(int32(pageSize))}); ; {
		page, more, err := r.describe(ctx, input)
		machines = append(machines, page...)
		if err != nil || more == "" {
			return machines, err
		}
		input.NextToken = &more
	}
}

func (r *region) describe(ctx context.Context, input *sdk.DescribeInstancesInput) (machines []driver.Machine, nextToken string, err error) {
	answer, err := ask(ctx, r, r.api.DescribeInstances, input)
	for _, reservation := range items(answer, "reservationSet") {
		for _, instance := range items(reservation, "instancesSet") {
			machines = append(machines, machineOf(instance))
		}
	}
	return machines, answer.Text("nextToken"), err
}

func (r *region) show(ctx context.Context, id string) (driver.Machine, error) {
	machines, _, err := r.describe(ctx, &sdk.DescribeInstancesInput{InstanceIds: []string{id}})
	if len(machines) == 0 {
		return driver.Machine{ID: id}, cmp.Or[error](err, &refusalError{"InvalidInstanceID.NotFound", id})
	}
	return machines[0], nil
}

// nameOf returns the tag Name of an instance or a volume, or else its id.
func nameOf(resource *value.Dict, idKey string) string {
	for _, tag := range items(resource, "tagSet") {
		if tag.Text("key") == "Name" && tag.Text("value") != "" {
			return tag.Text("value")
		}
	}
	return resource.Text(idKey)
}

func machineOf(instance *value.Dict) driver.Machine {
	id := instance.Text("instanceId")
	state := instance.Dict("instanceState").Text("name")
	name := nameOf(instance, "instanceId")
	address := func(key string) value.Value { // Salt gives text, or an empty list
		if text := instance.Text(key); text != "" {
			return value.Str(text)
		}
		return value.NewList()
	}
	summary := value.DictOf("id", id, "image", instance.Text("imageId"), "name", name, "size", instance.Text("instanceType"), "state", state,
		"private_ips", address("privateIpAddress"), "public_ips", address("ipAddress"))
	instance.Update(summary)
	return driver.Machine{Name: name, ID: id, IsGone: state == "terminated" || state == "shutting-down", Summary: summary, Details: instance}
}

// awaitState returns the machine once it is in that state.
func (r *region) awaitState(ctx context.Context, id, state string, seconds float64) (machine driver.Machine, err error) {
	err = driver.Await(ctx, id+" to be "+state, "wait_for_ip_timeout", seconds, func() (done bool, err error) {
		if machine, err = r.show(ctx, id); isUnknownYet(err) {
			return false, nil
		} else if machine.IsGone {
			return false, fmt.Errorf("EC2 has terminated %s: %s", id, machine.Details.Dict("stateReason").Text("message"))
		}
		return machine.Summary.Text("state") == state, err
	})
	return machine, err
}
