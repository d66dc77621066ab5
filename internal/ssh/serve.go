package ssh

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/ssh/link"
	"github.com/brine-cm/brine/internal/ssh/remote"
	"github.com/brine-cm/brine/internal/version"
	"github.com/brine-cm/brine/internal/wire"
)

// mostRequests is what one target may have under way.
const mostRequests = 32

// table is all that a target can ask.
type table map[string]func(ctx context.Context, body []byte) ([]byte, error)

func handle[Request, Response any](t table, method wire.Method[Request, Response], serve func(context.Context, Request) (Response, error)) {
	t[string(method)] = func(ctx context.Context, body []byte) ([]byte, error) {
		var request Request
		if err := json.Unmarshal(body, &request); err != nil {
			return nil, fmt.Errorf("malformed request: %w", err)
		}
		response, err := serve(ctx, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(response)
	}
}

func (v *visit) table(rootDir string) table {
	t := table{}
	handle(t, link.Start, func(context.Context, wire.Empty) (link.Order, error) { return v.order(rootDir) })
	handle(t, link.Log, v.logLine)
	handle(t, wire.Advance, v.advance)
	handle(t, wire.Pillar, v.pillar)
	handle(t, wire.Tops, v.tops)
	handle(t, wire.Envs, v.files.Envs)
	handle(t, wire.Stat, v.files.Stat)
	handle(t, wire.List, v.files.List)
	handle(t, wire.Read, v.files.Read)
	handle(t, wire.Fire, v.fire)
	handle(t, wire.MineSend, v.sendToMine)
	handle(t, wire.MineGet, v.readMine)
	handle(t, wire.PeerPublish, v.publishForPeer)
	handle(t, wire.PeerRun, v.runForPeer)
	return t
}

func (t table) answer(ctx context.Context, request link.Message, sender *link.Sender) {
	answer := link.Message{ID: request.ID}
	err := fmt.Errorf("salt-ssh does not support the request '%.40s'", request.Method)
	if serve := t[request.Method]; serve != nil {
		answer.Body, err = serve(ctx, request.Body)
	}
	if err == nil {
		err = sender.Send(answer)
	}
	if err != nil {
		_ = sender.Send(link.Message{ID: request.ID, Error: err.Error()}) // the reader notices a lost connection
	}
}

// serve starts the agent, and answers it until it delivers its return or is gone.
func (v *visit) serve(ctx context.Context, machine *remote.Shell, command, rootDir string) wire.Return {
	requests, abandon := context.WithCancel(ctx)
	methods := v.table(rootDir)
	slots := make(chan struct{}, mostRequests)
	var answering sync.WaitGroup
	var delivery *wire.Delivery
	hasStarted := false
	machine.Converse(command, func(request link.Message, sender *link.Sender) bool {
		hasStarted = true
		if request.Method == string(wire.Deliver) {
			if json.Unmarshal(request.Body, &delivery) != nil {
				delivery = nil
			}
			_ = sender.Send(link.Message{ID: request.ID, Body: []byte("{}")}) // the return stands either way
			return false
		}
		slots <- struct{}{}
		answering.Go(func() {
			defer func() { <-slots }()
			methods.answer(requests, request, sender)
		})
		return true
	})
	abandon()
	said := machine.Close()
	answering.Wait()
	switch {
	case delivery != nil:
		return delivery.Return
	case ctx.Err() != nil:
		return wire.Return{Missing: "Interrupted: salt-ssh was stopped before the job ended"}
	case hasStarted:
		return wire.Return{Missing: strings.TrimSpace("Interrupted: the connection or the agent was lost before the job ended. " + said)}
	}
	return failure(fmt.Errorf("The agent did not start. %s", said))
}

func (v *visit) order(rootDir string) (link.Order, error) {
	settings := v.settings(v.target, rootDir)
	saltenvs, err := v.pluginSaltenvs()
	if own := settings.Text("saltenv"); own != "" && len(saltenvs) > 0 {
		saltenvs = []string{own}
	}
	job := wire.Job{ID: v.job.ID, Calls: v.job.Calls, User: v.job.User, Returners: v.job.Returners} // who else is a target is not its business
	return link.Order{
		Version: version.Brine, Job: job, Settings: wire.Pack(settings), MasterSettings: wire.SharedSettings(v.cfg.Opts),
		PluginSaltenvs: saltenvs, LogLevel: v.cfg.Text("log_level"),
	}, err
}

func (v *visit) logLine(ctx context.Context, line link.LogLine) (wire.Empty, error) {
	level, err := logging.ParseLevel(line.Level)
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, line.Text)
	v.log.Log(ctx, min(level, logging.LevelCritical), fmt.Sprintf("%s: %s", v.target.ID, printable))
	return wire.Empty{}, err
}

func (v *visit) advance(_ context.Context, progress wire.Progress) (wire.Empty, error) {
	v.tell(control.Update{Minion: v.target.ID, Progress: &progress})
	return wire.Empty{}, nil
}

// trusted lays the roster's grains over those that a target sent: they are not the target's to say.
func (v *visit) trusted(sent wire.Data) wire.Data {
	grains := sent.Dict().Copy()
	grains.Update(v.rosterGrains(v.target))
	return wire.Pack(grains)
}

func (v *visit) tops(ctx context.Context, grains wire.Data) (wire.Data, error) {
	return v.pillars.Tops(ctx, v.target.ID, v.trusted(grains))
}

func (v *visit) pillar(ctx context.Context, request wire.PillarRequest) (wire.PillarResponse, error) {
	request.Grains = v.trusted(request.Grains)
	response, err := v.pillars.Compile(ctx, v.target.ID, request)
	for errors.Is(err, bus.ErrBusy) { // unlike a minion, a target does not ask again
		response, err = v.pillars.Compile(ctx, v.target.ID, request)
	}
	if v.collect != nil {
		response.Pillar = withMasterMineFunctions(v.cfg, response.Pillar)
	}
	return response, err
}
