// Package drivers is the one place that lists the drivers, and so links their libraries.
package drivers

import (
	"context"
	"log/slog"

	"github.com/brine-cm/brine/internal/cloud"
	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/cloud/ec2"
	"github.com/brine-cm/brine/internal/cloud/saltify"
	"github.com/brine-cm/brine/internal/cloud/vmware"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
)

// All returns the drivers by Salt's names.
func All() map[string]driver.Kind {
	return map[string]driver.Kind{"ec2": ec2.Kind(), "saltify": saltify.Kind(), "vmware": vmware.Kind()}
}

// Perform carries out a request for a caller that has nobody to ask.
func Perform(ctx context.Context, log *slog.Logger, request cloudcall.Request) (cloudcall.Report, error) {
	cfg, err := cloud.LoadConfig(request.ConfigDir, request.Options.Dict(), request.Pillar.Dict())
	if err != nil {
		return cloudcall.Report{}, err
	}
	return (&cloud.Cloud{Config: cfg, Log: log, Drivers: All()}).Perform(ctx, request)
}
