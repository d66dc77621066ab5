package node

import (
	"context"

	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/python"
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
	env := *u.env
	env.Upstream = &localUpstream{u.pillarRoots, u.pillarRoots, u.env}
	env.Job = module.NewJob(u.env.Job.ID) // what a job keeps of the file roots is not true of these
	defer python.Stop(env.Job)
	return pillar.Compile(ctx, &env, request)
}

// FireEvent succeeds, as in Salt: without a master nobody listens.
func (u *localUpstream) FireEvent(ctx context.Context, tag string, _ *value.Dict) error {
	u.env.Log.DebugContext(ctx, "No master takes the event", "tag", tag)
	return nil
}
