package call

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/wire"
)

// signIn makes env work through its master.
func signIn(ctx context.Context, env *module.Env) (*uplink.Link, error) {
	master := uplink.New(env.Config, env.Grains)
	if _, err := master.Connect(ctx); err != nil {
		return nil, fmt.Errorf("Unable to sign_in to master: %w\nTo run without a master, pass --local.", err)
	}
	settings, err := bus.Call(ctx, master, wire.Settings, wire.Empty{})
	if err != nil {
		master.Close()
		return nil, err
	}
	env.Config = uplink.WithMasterSettings(env.Config, settings)
	node.UseMaster(env, master)
	return master, nil
}

// report puts a call in the master's record of jobs.
func report(ctx context.Context, env *module.Env, master *uplink.Link, call wire.Call, result wire.Return) {
	job := wire.Job{ID: wire.JobID(env.Job.ID), Calls: []wire.Call{call}}
	if _, err := bus.Call(ctx, master, wire.Deliver, wire.Delivery{Job: job, Return: result}); err != nil {
		env.Log.WarnContext(ctx, "The master has no record of this job: "+err.Error())
	}
}
