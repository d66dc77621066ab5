// Package ssh is the controller of salt-ssh. It sends the agent to each target, and
// then plays the master for it over the same connection.
//
// A target is trusted no more than a minion: its id is the roster's, and it can ask
// only what the table in serve.go has.
package ssh

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/master/fileservice"
	"github.com/brine-cm/brine/internal/master/pool"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/ssh/install"
	"github.com/brine-cm/brine/internal/ssh/link"
	"github.com/brine-cm/brine/internal/ssh/remote"
	"github.com/brine-cm/brine/internal/ssh/roster"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// RawFunction stands in a job for a shell command, whose words are its arguments.
const RawFunction = "ssh._raw"

// ErrNoMatch means that a target selects nothing.
var ErrNoMatch = errors.New("No matching targets found in roster.")

// Options are what a controller needs from above.
type Options struct {
	Ask remote.Prompter // nil without a terminal
	// RunnersFor returns what runs a runner in the name of a user.
	RunnersFor func(user string) module.Runners
}

// Controller runs jobs over ssh. It is safe for concurrent use, and must be closed.
type Controller struct {
	cfg     *config.Config
	log     *slog.Logger
	options Options

	rendering sync.Mutex // guards env
	env       *module.Env

	files          *fileservice.Service
	pillars        *pool.Pool
	warming        sync.Once // of pillars
	agents         *install.Agents
	ownKey         func() (string, error)
	pluginSaltenvs func() ([]string, error)
	store          func() (*store.Store, error)
	closeStore     func() // nil until the store is open
	mines          mines
}

// New returns a controller for a master's settings. No master need be running.
func New(ctx context.Context, cfg *config.Config, log *slog.Logger, options Options) (*Controller, error) {
	c := &Controller{cfg: cfg, log: log, options: options, agents: install.NewAgents(cfg)}
	var err error
	if c.env, err = node.NewEnv(ctx, cfg, log, node.Options{SkipGrains: true}); err != nil {
		return nil, err
	}
	c.files = fileservice.New(c.env.Upstream)
	c.pillars = pool.New(cfg, cfg.Int("worker_threads"))
	c.ownKey = sync.OnceValues(func() (string, error) { return ownKey(ctx, cfg) })
	c.pluginSaltenvs = sync.OnceValues(func() ([]string, error) { return pluginSaltenvs(ctx, c.env.Upstream) })
	c.store = sync.OnceValues(func() (*store.Store, error) {
		kept, err := store.OpenFor(context.WithoutCancel(ctx), cfg)
		if err == nil {
			c.closeStore = func() { _ = kept.Close() } // all in it is committed
		}
		return kept, err
	})
	return c, nil
}

// Close stops the controller's helper processes.
func (c *Controller) Close() {
	if c.closeStore != nil {
		c.closeStore()
	}
	c.pillars.Retire(0)
	python.Stop(c.env.Job)
}

// pluginSaltenvs saves each target from asking about every environment. base is last, and so wins.
func pluginSaltenvs(ctx context.Context, files module.Files) (having []string, err error) {
	all, err := files.Envs(ctx)
	for _, saltenv := range all {
		hasKind := func(kind python.Kind) bool {
			listing, listErr := files.List(ctx, saltenv, "_"+string(kind))
			err = errors.Join(err, listErr)
			return len(listing.Files) > 0
		}
		if slices.ContainsFunc(link.PluginKinds(), hasKind) {
			having = append(having, saltenv)
		}
	}
	if i := slices.Index(having, "base"); i >= 0 {
		having = append(slices.Delete(having, i, i+1), "base")
	}
	return having, err
}

// NewJob returns a job that begins now.
func NewJob(query roster.Query, call wire.Call) wire.Job {
	return wire.Job{ID: wire.NewJobID(), Calls: []wire.Call{call}, Target: wire.Pack(query.Target), TargetType: query.Kind}
}

func failure(err error) wire.Return {
	return wire.Return{Value: wire.Pack(value.Str(err.Error())), Retcode: 1}
}
