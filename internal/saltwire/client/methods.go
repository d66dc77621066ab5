package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

type translation func(ctx context.Context, body []byte) ([]byte, error)

func translate[Request, Response any](table map[string]translation, method wire.Method[Request, Response], serve func(context.Context, Request) (Response, error)) {
	table[string(method)] = func(ctx context.Context, body []byte) ([]byte, error) {
		var request Request
		if err := json.Unmarshal(body, &request); err != nil {
			return nil, err
		}
		response, err := serve(ctx, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(response)
	}
}

func unheard[Request any](context.Context, Request) (wire.Empty, error) { return wire.Empty{}, nil }

// Request implements [bus.Requester].
func (c *Conn) Request(ctx context.Context, method string, body []byte) ([]byte, error) {
	table := map[string]translation{}
	translate(table, wire.Hello, unheard) // a stock master keeps no sessions, and shows no progress
	translate(table, wire.Advance, unheard)
	translate(table, wire.Claim, c.claim)
	translate(table, wire.Deliver, c.deliver)
	translate(table, wire.Settings, c.settings)
	translate(table, wire.Pillar, c.compilePillar)
	translate(table, wire.Tops, c.tops)
	translate(table, wire.Revoke, c.revoke)
	translate(table, wire.Envs, c.envs)
	translate(table, wire.Stat, c.stat)
	translate(table, wire.List, c.list)
	translate(table, wire.Read, c.read)
	translate(table, wire.Push, c.push)
	translate(table, wire.Fire, c.fire)
	translate(table, wire.MineSend, c.sendToMine)
	translate(table, wire.MineGet, c.readMine)
	translate(table, wire.PeerPublish, c.publish)
	translate(table, wire.PeerRun, c.runRunner)
	if table[method] == nil {
		return nil, refusal("a Salt master has nothing like %q", method)
	}
	return table[method](ctx, body)
}

func refusal(format string, args ...any) error {
	return &bus.RemoteError{Text: fmt.Sprintf(format, args...)}
}

func (c *Conn) askForDict(ctx context.Context, command string, fields ...any) (*value.Dict, error) {
	answer, err := c.ask(ctx, command, fields...)
	d, _ := answer.(*value.Dict)
	return d, err
}

func (c *Conn) settings(ctx context.Context, _ wire.Empty) (wire.Data, error) {
	all, err := c.askForDict(ctx, "_master_opts")
	return wire.SharedSettings(all), err
}

func (c *Conn) tops(ctx context.Context, grains wire.Data) (wire.Data, error) {
	found, err := c.askForDict(ctx, "_master_tops", "opts", value.DictOf("id", c.ID, "grains", grains.Dict()))
	return wire.Pack(found.Copy()), err
}

func (c *Conn) revoke(ctx context.Context, _ wire.Empty) (wire.Empty, error) {
	_, err := c.ask(ctx, "revoke_auth")
	return wire.Empty{}, err
}

func (c *Conn) compilePillar(ctx context.Context, request wire.PillarRequest) (wire.PillarResponse, error) {
	orNone := func(text string) any {
		if text == "" {
			return nil
		}
		return text
	}
	load := value.DictOf("grains", request.Grains.Dict(), "saltenv", orNone(request.Saltenv), "pillarenv", orNone(request.Pillarenv),
		"pillar_override", request.Override.Dict().Copy(), "extra_minion_data", value.NewDict(), "ver", "2")
	answer, err := c.send(ctx, "_pillar", load, c.readPillar)
	if err != nil {
		return wire.PillarResponse{}, err
	}
	pillar, isDict := answer.(*value.Dict)
	response := wire.PillarResponse{Pillar: wire.Pack(pillar.Copy()), Errors: value.Strings(pillar.Get(saltwire.PillarErrors))}
	if !isDict { // which is how it answers after an exception
		response.Errors = []string{"The Salt master could not compile the pillar; its log says why"}
	}
	if request.Remember {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.facts, c.pillar = request, response.Pillar
	}
	return response, nil
}

func (c *Conn) fire(ctx context.Context, event wire.Event) (_ wire.Empty, err error) {
	data := event.Data.Dict().Copy()
	if event.Flat {
		data.Set("id", value.Str(c.ID))
		_, err = c.ask(ctx, "_minion_event", "events", value.NewList(value.DictOf("tag", event.Tag, "data", data)), "pretag", nil)
	} else {
		_, err = c.ask(ctx, "_minion_event", "tag", event.Tag, "data", data, "pretag", nil)
	}
	return wire.Empty{}, err
}

func (c *Conn) sendToMine(ctx context.Context, update wire.MineUpdate) (_ wire.Empty, err error) {
	if update.Clear {
		_, err = c.ask(ctx, "_mine_flush")
	}
	for i := 0; i < len(update.Delete) && err == nil; i++ {
		_, err = c.ask(ctx, "_mine_delete", "fun", update.Delete[i])
	}
	if len(update.Set) == 0 || err != nil {
		return wire.Empty{}, err
	}
	data := value.NewDict()
	for _, entry := range update.Set {
		data.Set(entry.Name, saltwire.WriteMineEntry(entry))
	}
	_, err = c.ask(ctx, "_mine", "data", data, "clear", update.Clear)
	return wire.Empty{}, err
}

func (c *Conn) readMine(ctx context.Context, query wire.MineQuery) (wire.MineAnswer, error) {
	target, _ := query.Target.Unpack() // it was packed on this machine
	found, err := c.askForDict(ctx, "_mine_get", "tgt", target, "tgt_type", query.TargetType, "fun", query.Names)
	return wire.MineAnswer{Found: wire.Pack(found.Copy())}, err
}

// publish asks for the returns until all have come, since a stock master does not wait for them.
func (c *Conn) publish(ctx context.Context, peer wire.PeerJob) (map[wire.MinionID]wire.Return, error) {
	load := saltwire.WriteJob(peer.Job)
	load.Update(value.DictOf("tmo", int(peer.Timeout.Seconds()), "form", "full", "no_parse", value.NewList()))
	sent, err := c.askForDict(ctx, "minion_pub", pairs(load)...)
	if err == nil && !sent.Has("jid") {
		err = refusal("the Salt master's setting 'peer' does not allow it")
	}
	var answers *value.Dict
	minions := value.Strings(sent.Get("minions"))
	for deadline := time.Now().Add(peer.Timeout); err == nil && answers.Len() < len(minions) && time.Now().Before(deadline); {
		if err = module.Sleep(ctx, 200*time.Millisecond); err == nil {
			answers, err = c.askForDict(ctx, "pub_ret", "jid", sent.Get("jid"))
		}
	}
	returns := map[wire.MinionID]wire.Return{}
	for _, id := range minions {
		answer := answers.Dict(id)
		retcode, _ := value.AsInt(answer.Get("retcode"))
		returns[wire.MinionID(id)] = (wire.Return{Value: wire.Pack(answer.Get("ret")), Retcode: retcode, Outputter: answer.Text("out")})
		if answer == nil {
			returns[wire.MinionID(id)] = wire.Return{Missing: fmt.Sprintf("No return within the timeout of %s", peer.Timeout)}
		}
	}
	return returns, err
}

// runRunner cannot tell a refusal from an empty answer, since a stock master gives the same for both.
func (c *Conn) runRunner(ctx context.Context, call wire.RunnerCall) (wire.RunnerResult, error) {
	job := wire.Job{Calls: []wire.Call{call.Call}}.Unmasked()
	answer, err := c.ask(ctx, "minion_runner", "fun", call.Function, "arg", job.Get("arg"), "tmo", 5, "no_parse", value.NewList())
	return wire.RunnerResult{Value: wire.Pack(answer)}, err
}

func (c *Conn) push(ctx context.Context, part wire.PushedPart) (wire.Empty, error) {
	path := strings.FieldsFunc(part.Path, func(r rune) bool { return r == '/' })
	size := part.Offset + int64(len(part.Content))
	if !part.IsLast { // all that is known of it is that there is more
		size++
	}
	taken, err := c.ask(ctx, "_file_recv", "path", path, "loc", part.Offset, "data", value.Bytes(part.Content), "size", size)
	if !value.Truth(taken) {
		err = errors.Join(err, refusal("the Salt master did not take the file: see its file_recv and file_recv_max_size"))
	}
	return wire.Empty{}, err
}
