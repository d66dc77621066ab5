package runner

import (
	"context"

	"github.com/brine-cm/brine/internal/cloud/drivers"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cloud"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/value"
)

func cloudFunctions() []*module.Function { return cloud.Functions(performInCloud) }

func performInCloud(ctx context.Context, env *module.Env, _ *host.Writer, request cloudcall.Request) (value.Value, error) {
	request.ConfigDir = env.Config.Dir()
	report, err := drivers.Perform(ctx, env.Log, request)
	if err != nil {
		return nil, err
	}
	callOf(env).problems = append(callOf(env).problems, report.Problems...)
	return report.Value.Unpack()
}
