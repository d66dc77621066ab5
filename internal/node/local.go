package node

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/state/tops"
	"github.com/brine-cm/brine/internal/value"
)

// localUpstream is the [module.Upstream] of a node without a master.
type localUpstream struct {
	module.Files
	pillarRoots module.Files
	env         *module.Env
}

func newLocalUpstream(env *module.Env) (*localUpstream, error) {
	files, err := fileserver.New(env.Config, env.Log)
	if err != nil {
		return nil, err
	}
	pillarRoots, err := fileserver.NewRoots(env.Config, "pillar_roots")
	return &localUpstream{files, pillarRoots, env}, err
}

func (u *localUpstream) Pillar(ctx context.Context, request module.PillarRequest) (*value.Dict, error) {
	return u.inPillarRoots(ctx, request, pillar.Compile)
}

// Reconfigured returns the upstream that serves the roots of env's settings.
func (u *localUpstream) Reconfigured(env *module.Env) (module.Upstream, error) {
	return newLocalUpstream(env)
}

// Tops implements [tops.Source].
func (u *localUpstream) Tops(ctx context.Context, grains *value.Dict) (*value.Dict, error) {
	return tops.Gather(ctx, u.env, u.env.Config.ID(), grains)
}

type pillarWork func(context.Context, *module.Env, module.PillarRequest) (*value.Dict, error)

func (u *localUpstream) inPillarRoots(ctx context.Context, request module.PillarRequest, do pillarWork) (*value.Dict, error) {
	env := *u.env
	env.Upstream = &localUpstream{u.pillarRoots, u.pillarRoots, u.env}
	env.Job = module.NewJob(u.env.Job.ID) // what a job keeps of the file roots is not true of these
	defer python.Stop(env.Job)
	return do(ctx, &env, request)
}

// FireEvent puts the event on the bus of this machine's daemon. As in Salt, it is no failure that none runs.
func (u *localUpstream) FireEvent(ctx context.Context, tag string, data *value.Dict) error {
	if err := control.ClientOf(u.env.Config).Fire(ctx, secret.Mask(tag), secret.MaskDict(data)); !errors.Is(err, control.ErrUnreachable) {
		return err
	}
	u.env.Log.DebugContext(ctx, "No daemon takes the event", "tag", tag)
	return nil
}
