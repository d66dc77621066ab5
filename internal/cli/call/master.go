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
	env.Config = uplink.WithMasterSettings(env.Config.With(master.Whereabouts(ctx)), settings)
	node.UseMaster(env, master)
	return master, nil
}
