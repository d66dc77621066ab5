package minion

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/brine-cm/brine/internal/beacon"
	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/schedule"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// automation is what a minion does by itself.
type automation struct {
	events    *event.Bus
	scheduler *schedule.Scheduler
	beacons   beacon.Set
	tables    tables
}

// prepareAutomation opens the minion's own bus. The schedule and the beacons wait for [minion.begin].
func (m *minion) prepareAutomation(ctx context.Context) error {
	cfg := m.env.Config
	m.auto.events = event.NewBus(m.log)
	m.auto.scheduler = schedule.New(m.log, func(entry schedule.Entry, done func()) { m.startOwn(ctx, entry.Job(), done) })
	m.auto.beacons = beacon.Set{NewEnv: m.newEnv, Fire: m.fireBeacon}
	m.auto.tables.load(cfg)
	if cfg.Bool("reactor") {
		local, err := reactor.New(cfg, m.log, m.auto.events, reactorHost{m})
		if err != nil {
			return err
		}
		go local.Run(ctx)
	}
	listener, err := control.OpenSocket(ctx, control.SocketPath(cfg), false)
	if err != nil {
		m.log.ErrorContext(ctx, "The schedule and the beacons cannot be changed, and no local event can be sent: "+err.Error())
		return nil //nolint:nilerr // it can still take its master's jobs
	}
	go control.Serve(ctx, listener, m.log, func(commandCtx context.Context, from control.Peer, request control.Request, send func(control.Update) error) (control.Update, error) {
		if !from.Privileged {
			return control.Update{}, control.ErrDenied
		}
		if request.Action == control.Edit { // the beacons that it starts outlive the command
			return m.edit(ctx, request.Edit)
		}
		return m.obey(commandCtx, request, send)
	})
	return nil
}

// begin does what a minion does once, when it first has its pillar.
func (m *minion) begin(ctx context.Context) {
	if m.master != nil {
		m.announceStart(ctx)
	}
	if call, ok := startupCall(m.env); ok {
		m.startOwn(ctx, wire.NewJob(call), func() {})
	}
	m.auto.tables.activate()
	m.applyTables(ctx)
	go m.auto.scheduler.Run(ctx)
}

func startupCall(env *module.Env) (wire.Call, bool) {
	switch cfg := env.Config; cfg.Text("startup_states") {
	case "":
		return wire.Call{}, false
	case "sls":
		return wire.NewCall("state.sls", module.Positional(cfg.Get("sls_list"))), true
	case "top":
		return wire.NewCall("state.top", module.Positional(cfg.Get("top_file"))), true
	default:
		return wire.NewCall("state.highstate", module.Args{}), true
	}
}

// startOwn runs a job that no master asked for, in the background.
func (m *minion) startOwn(ctx context.Context, job wire.Job, ended func()) {
	job.Target = wire.Pack(value.Str(m.env.Config.ID()))
	job.TargetType = "glob"
	m.hold(job.ID, func() { m.run(ctx, job, ended) })
}

func (m *minion) announceStart(ctx context.Context) {
	cfg := m.env.Config
	tags := []string{"salt/minion/" + cfg.ID() + "/start"}
	if cfg.Bool("enable_legacy_startup_events") {
		tags = []string{"minion_start", tags[0]}
	}
	for _, tag := range tags {
		data := value.DictOf("tag", tag, "data", fmt.Sprintf("Minion %s started at %s", cfg.ID(), time.Now().Format(time.ANSIC)), "cmd", "_minion_event", "pretag", value.None)
		for _, name := range cfg.Strings("start_event_grains") {
			if grain := m.facts.current.Load().Grains.Dict().Get(name); grain != nil {
				data.Child("grains").Set(name, grain)
			}
		}
		m.fireAtMaster(ctx, tag, data)
	}
}

func (m *minion) fireBeacon(ctx context.Context, tag string, data *value.Dict) {
	m.auto.events.Fire(tag, data)
	if m.master != nil {
		m.fireAtMaster(ctx, tag, data)
	}
}

func (m *minion) fireAtMaster(ctx context.Context, tag string, data *value.Dict) {
	if _, err := bus.Call(ctx, m.master, wire.Fire, wire.Event{Tag: tag, Data: wire.Pack(data), Flat: true}); err != nil && ctx.Err() == nil {
		m.log.ErrorContext(ctx, fmt.Sprintf("The event %s did not reach the master: %v", tag, err))
	}
}

// newEnv returns an Env for work within the daemon.
func (m *minion) newEnv(ctx context.Context) (*module.Env, error) {
	facts := m.facts.current.Load()
	if facts == nil {
		return nil, errNotReady
	}
	env, err := facts.newEnv(ctx, m.log, wire.NewJobID())
	if err == nil && m.master != nil {
		node.UseMaster(env, m.master)
	}
	return env, err
}

var errNotReady = errors.New("the minion has not yet heard from its master")

// obey answers the functions that a job runs on the minion's own machine.
func (m *minion) obey(ctx context.Context, request control.Request, send func(control.Update) error) (answer control.Update, err error) {
	switch request.Action {
	case control.Fire:
		return answer, control.ServeFire(ctx, m.auto.events, request.Events)
	case control.Listen:
		return answer, control.ServeListen(ctx, m.auto.events, request.Pattern, send)
	case control.StartJob:
		if m.facts.current.Load() == nil {
			return answer, errNotReady
		}
		return answer, m.auto.scheduler.StartNow(request.Edit.Entry)
	case control.MasterInUse:
		if m.counts.isListening.Load() {
			answer.Master = m.masterInUse()
		}
		return answer, nil
	case control.JobStatus:
		return control.Update{Table: control.Table{Own: wire.Pack(m.auto.scheduler.Status(request.Edit.Entry))}}, nil
	default:
		return answer, fmt.Errorf("a minion cannot be asked for %.40q", request.Action)
	}
}
