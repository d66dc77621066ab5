// Package runner holds the functions of salt-run. They read the master's store and
// folders themselves, so most work while the master is down.
package runner

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns every runner.
func Module() module.Module {
	return module.Module{Functions: slices.Concat(jobFunctions(), manageFunctions(), fileFunctions())}
}

// NewEnv returns the Env of one call. [Close] must follow the call.
func NewEnv(cfg *config.Config, log *slog.Logger) *module.Env {
	env := module.Env{Config: cfg, Grains: value.NewDict(), Pillar: value.NewDict(), Table: module.NewTable(Module()), Log: log, Job: module.NewJob(module.NewJobID(time.Now()))}
	env.Plugins = python.Plugins(python.Runners)
	return env.On(host.New())
}

// call is what one call has opened and chosen.
type call struct {
	store     *store.Store
	outputter string
}

// Outputter returns the outputter that suits what the call returned, or "".
func Outputter(env *module.Env) string { return module.Shared[call](env.Job).outputter }

// Close closes what the call opened.
func Close(env *module.Env) error {
	if s := module.Shared[call](env.Job).store; s != nil {
		return s.Close()
	}
	return nil
}

func openStore(ctx context.Context, env *module.Env) (_ *store.Store, err error) {
	c := module.Shared[call](env.Job)
	if c.store == nil {
		c.store, err = store.Open(ctx, store.Path(env.Config))
	}
	return c.store, err
}

func master(env *module.Env) control.Client { return control.Client(control.SocketPath(env.Config)) }
