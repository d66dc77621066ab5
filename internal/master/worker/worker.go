// Package worker is the process that renders templates and runs runners for a master.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/master/pool"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/returner"
	"github.com/brine-cm/brine/internal/runner"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/state/tops"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

type worker struct {
	cfg     *config.Config
	log     *slog.Logger
	console io.Writer
	env     *module.Env // made when first needed
}

// Work reads the master's settings, and then answers tasks until its input ends.
func Work(ctx context.Context, input io.Reader, output, console io.Writer) (err error) {
	tasks := json.NewDecoder(input)
	answers := json.NewEncoder(output)
	var settings wire.Data
	if err := tasks.Decode(&settings); err != nil {
		return err
	}
	w := &worker{cfg: &config.Config{Opts: settings.Dict().Copy()}, console: console}
	if w.log, err = logging.New(w.cfg, console); err != nil {
		return err
	}
	for err == nil {
		var task pool.Task
		var answer pool.Answer
		if err = tasks.Decode(&task); err == nil {
			answer, err = w.do(ctx, task)
		}
		if err == nil {
			err = answers.Encode(answer)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	w.log.ErrorContext(ctx, "A worker has stopped: "+err.Error()) // a daemon may have no console
	return err
}

func (w *worker) do(ctx context.Context, task pool.Task) (answer pool.Answer, err error) {
	if task.Runner != nil {
		defer secret.Scope()()
		return pool.Answer{Runner: w.run(ctx, *task.Runner)}, nil
	}
	if w.env == nil { // a pool has one kind of task, and pillar is given the minion's grains
		if w.env, err = node.NewEnv(ctx, w.cfg, w.log, node.Options{SkipGrains: task.Pillar != nil || task.Tops != nil}); err != nil {
			return answer, err
		}
		w.env.Runners = runner.Caller{Config: w.cfg, Log: w.log, Stdout: w.console, IsIncidental: true}
	}
	defer secret.Scope()()
	env := *w.env
	env.Job = module.NewJob("")
	defer python.Stop(env.Job)
	switch {
	case task.Pillar != nil:
		request := pillarRequest(*task.Pillar)
		pillar, err := node.CompilePillar(ctx, &env, string(task.Pillar.ID), request)
		answer.Pillar = uplink.EncodePillar(request, pillar, err)
	case task.Tops != nil:
		found, err := tops.Gather(ctx, &env, string(task.Tops.ID), pillarRequest(*task.Tops).Grains)
		answer.Tops = wire.Pack(found.Copy())
		if err != nil {
			answer.Error = secret.Mask(err.Error())
		}
	case task.Reactions != nil:
		answer.Reactions = reactor.Render(ctx, &env, task.Reactions)
	default:
		if err := returnEvents(ctx, &env, task.Events); err != nil {
			answer.Error = err.Error()
		}
	}
	return answer, nil
}

func pillarRequest(task pool.PillarTask) module.PillarRequest {
	grains := task.Request.Grains.Dict().Copy()
	grains.Set("id", value.Str(task.ID)) // trees choose secrets by it, so it is not the minion's to say
	return module.PillarRequest{
		Grains:    grains,
		Saltenv:   task.Request.Saltenv,
		Pillarenv: task.Request.Pillarenv,
		Override:  task.Request.Override.Dict(),
	}
}

func returnEvents(ctx context.Context, env *module.Env, events []wire.Event) error {
	records := make([]*value.Dict, len(events))
	for i, event := range events {
		records[i] = value.DictOf("tag", event.Tag, "data", event.Data.Dict())
	}
	return returner.SendEvents(ctx, env, env.Config.Strings("event_return"), records)
}

func (w *worker) run(ctx context.Context, task pool.RunnerTask) wire.RunnerResult {
	task.Call.Secrets.Note()
	call, err := task.Call.Unpack()
	if err != nil {
		return wire.RunnerResult{Retcode: 1, Problems: []string{err.Error()}}
	}
	caller := runner.Caller{Config: w.cfg, Log: w.log, Stdout: w.console, User: task.Job.User}
	return wire.PackRunnerResult(caller.RunAs(ctx, task.Job, call))
}
