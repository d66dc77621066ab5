package minion

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/wire"
)

// reactorHost is the minion as its reactor sees it.
type reactorHost struct{ *minion }

func (h reactorHost) Render(ctx context.Context, tasks []reactor.Task) []reactor.Response {
	env, err := h.newEnv(ctx)
	if err != nil {
		return []reactor.Response{{Failures: []reactor.Failure{{File: tasks[0].Files[0], Error: err.Error()}}}}
	}
	defer python.Stop(env.Job)
	return reactor.Render(ctx, env, tasks)
}

func (h reactorHost) React(ctx context.Context, reaction reactor.Reaction) error {
	if reaction.Kind != reactor.Caller {
		return fmt.Errorf("a minion's reactor has only caller reactions, not %s ones", cmp.Or(reaction.Kind, "empty"))
	}
	job := wire.NewJob(reaction.Job.Calls...)
	over := make(chan struct{})
	job.Unreported = true
	h.startOwn(ctx, job, sync.OnceFunc(func() { close(over) }))
	select {
	case <-over:
	case <-ctx.Done():
	}
	return nil
}
