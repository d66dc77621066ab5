package control

import (
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/wire"
)

// MasterConfig returns cfg if it is a master's, and else the settings of the master in the same folder.
func MasterConfig(cfg *config.Config) (*config.Config, error) {
	if cfg.Text("__role") == "master" {
		return cfg, nil
	}
	master, _, err := config.LoadMaster(cfg.Dir(), nil)
	return master, err
}

// Runners is the [module.Runners] of a node that has to ask the master on its machine.
type Runners struct{ Config *config.Config }

// Run implements [module.Runners].
func (r Runners) Run(ctx context.Context, call module.RunnerCall) (module.RunnerResult, error) {
	cfg, err := MasterConfig(r.Config)
	if err != nil {
		return module.RunnerResult{}, err
	}
	answer, err := ClientOf(cfg).Ask(ctx, Request{Action: RunRunner, Runner: new(wire.PackRunnerCall(call))})
	if errors.Is(err, ErrDenied) && HasBearer(ctx) {
		return module.RunnerResult{}, err
	} else if err != nil {
		return module.RunnerResult{}, fmt.Errorf("%s can run only on a master's machine: %w", call.Function, err)
	}
	return answer.Runner.Unpack()
}
