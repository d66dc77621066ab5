// Package agent is the far end of salt-ssh. It runs one job as a minion does, with
// its standard input and output in place of the bus.
package agent

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/minion"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/ssh/link"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
	"github.com/brine-cm/brine/internal/wire"
)

// Run asks for a job, runs it and delivers its return. The job stops if input ends.
func Run(ctx context.Context, input io.Reader, output io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	controller := link.NewClient(input, output, stop)
	order, err := bus.Call(ctx, controller, link.Start, wire.Empty{})
	if err != nil {
		return err
	}
	var result wire.Return
	if env, err := newEnv(ctx, controller, order); err != nil {
		result = wire.Return{Value: wire.Pack(value.Str("ERROR: " + err.Error())), Retcode: 1}
	} else {
		minion.ReportProgress(ctx, env.Job, controller)
		result = minion.RunCalls(ctx, env, order.Job)
		node.SendToReturners(context.WithoutCancel(ctx), env, order.Job, result) // first, since the return ends the connection
	}
	_, err = bus.Call(context.WithoutCancel(ctx), controller, wire.Deliver, wire.Delivery{Job: wire.Job{ID: order.Job.ID}, Return: result})
	return err
}

func newEnv(ctx context.Context, controller bus.Requester, order link.Order) (*module.Env, error) {
	if order.Version != version.Brine {
		return nil, fmt.Errorf("the agent is Brine %s, and salt-ssh is %s: rebuild the agents in ssh_agents_dir", version.Brine, order.Version)
	}
	settings := order.Settings.Dict()
	dir := filepath.Join(settings.Text("root_dir"), "conf")
	if err := host.New().MkdirAll(dir, host.Attributes{Mode: new(host.Mode(0o700))}); err != nil {
		return nil, err
	}
	cfg, warnings, err := config.LoadMinion(ctx, dir, settings)
	if err != nil {
		return nil, fmt.Errorf("minion_opts: %w", err)
	}
	cfg = uplink.WithMasterSettings(cfg, order.MasterSettings)
	// A record may quote pillar, so none is written here.
	toController := value.DictOf("log_file", "", "log_level", order.LogLevel, "log_level_logfile", "quiet", "log_fmt_console", "%(levelname)s %(message)s")
	log, err := logging.New(cfg.With(toController), logWriter{ctx, controller})
	if err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		log.WarnContext(ctx, warning)
	}
	env, err := node.NewEnv(ctx, cfg, log, node.Options{JobID: string(order.Job.ID)})
	if err != nil {
		return nil, err
	}
	node.UseMaster(env, controller)
	if err := syncPlugins(ctx, env, order.PluginSaltenvs); err != nil {
		return nil, fmt.Errorf("fetch the tree's plug-ins: %w", err)
	}
	node.LoadPillar(ctx, env)
	return env, nil
}

// syncPlugins runs before every job, since nobody calls saltutil.sync_all over ssh.
func syncPlugins(ctx context.Context, env *module.Env, saltenvs []string) error {
	for _, kind := range link.PluginKinds() {
		changed, err := python.Sync(ctx, env, env.Upstream, host.New(), kind, saltenvs)
		if err == nil && kind == python.Grains && len(changed) > 0 {
			err = env.ReloadGrains(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// logWriter takes lines that begin with their level.
type logWriter struct {
	ctx        context.Context
	controller bus.Requester
}

func (w logWriter) Write(line []byte) (int, error) {
	level, text, _ := strings.Cut(strings.TrimSuffix(string(line), "\n"), " ")
	_, err := bus.Call(w.ctx, w.controller, link.Log, link.LogLine{Level: level, Text: text})
	return len(line), err
}
