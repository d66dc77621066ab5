package pillarpool

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// WorkerCommand is the argument with which a pool starts its own program. That must then call [Work].
const WorkerCommand = "pillar-worker"

type task struct {
	ID      wire.MinionID      `json:"id"`
	Request wire.PillarRequest `json:"request"`
}

// Work reads the master's settings, and then answers tasks until its input ends.
func Work(ctx context.Context, input io.Reader, output, console io.Writer) error {
	tasks, responses := json.NewDecoder(input), json.NewEncoder(output)
	var settings wire.Data
	if err := tasks.Decode(&settings); err != nil {
		return err
	}
	cfg := &config.Config{Opts: settings.Dict().Copy()}
	log, err := logging.New(cfg, console)
	if err != nil {
		return err
	}
	env, err := node.NewEnv(ctx, cfg, log, node.Options{SkipGrains: true})
	for err == nil {
		var t task
		if err = tasks.Decode(&t); err == nil {
			err = responses.Encode(uplink.EncodePillar(node.CompilePillar(ctx, env, string(t.ID), t.request())))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (t task) request() module.PillarRequest {
	grains := t.Request.Grains.Dict().Copy()
	grains.Set("id", value.Str(t.ID)) // trees choose secrets by it, so it is not the minion's to say
	return module.PillarRequest{Grains: grains, Saltenv: t.Request.Saltenv, Pillarenv: t.Request.Pillarenv, Override: t.Request.Override.Dict()}
}
