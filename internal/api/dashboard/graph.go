package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/inspect/graph"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func hasGraph(job wire.Job) bool {
	return len(job.Calls) == 1 && slices.Contains([]string{"state.apply", "state.highstate", "state.sls", "state.test"}, job.Calls[0].Function)
}

// compiling lets one tree be compiled at a time, so that open pages cannot take the machine.
var compiling sync.Mutex

// Graph returns the requisites of a job's states, each with its outcome on a minion. A return
// names no requisites, so they are compiled from the tree as it is now, which runs nothing.
func (v View) Graph(ctx context.Context, id wire.JobID, minion wire.MinionID) (*value.Dict, error) {
	job, err := v.job(ctx, id)
	if err != nil {
		return nil, err
	}
	target, err := v.Store.Target(ctx, id, minion)
	states := statesOf(target.Shown())
	if err != nil || !hasGraph(job) || states == nil {
		return nil, fmt.Errorf("%w: %s ran no SLS file in this job", ErrQuery, minion)
	}
	drawn, err := v.compile(ctx, job.Calls[0], minion)
	if err != nil {
		return nil, err
	}
	outcomes := map[[2]string]string{}
	for _, state := range states { // of the names of one declaration, the worst
		if key := [2]string{state.id, state.function}; urgency(state.outcome) <= urgency(cmp.Or(outcomes[key], succeeded)) {
			outcomes[key] = state.outcome
		}
	}
	for _, item := range value.Listify(drawn.Get("nodes")) {
		node, _ := item.(*value.Dict)
		outcome, hasRun := outcomes[[2]string{node.Text("id"), node.Text("function")}]
		if !hasRun { // and so is not the job's to show
			node.Clear()
		}
		node.Set("outcome", value.Str(outcome))
	}
	return drawn, nil
}

func (v View) compile(ctx context.Context, call wire.Call, id wire.MinionID) (*value.Dict, error) {
	compiling.Lock()
	defer compiling.Unlock()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	args, argsErr := call.Args()
	minion, err := v.Subject(ctx, id)
	if err = cmp.Or(err, argsErr); err != nil {
		return nil, err
	}
	tree, err := inspect.Open(ctx, v.Config.With(nil), false)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	run := tree.Begin(ctx, inspect.Minion{
		ID:     minion.ID,
		Grains: minion.Grains.Copy(),
		Pillar: value.Merge(minion.Pillar.Copy(), args.Keywords.Dict("pillar"), false),
	})
	defer run.Close()
	if saltenv := args.Keywords.Text("saltenv"); saltenv != "" {
		run.Env.Config.Opts.Set("saltenv", value.Str(saltenv))
	}
	names := args.Keywords.Get("mods")
	if len(args.Positional) > 0 && call.Function != "state.highstate" {
		names = args.Positional[0]
	}
	run.Compile(ctx, value.CommaList(names))
	if len(run.Chunks) == 0 {
		return nil, fmt.Errorf("%w: the tree does not compile for %s now; brine check says why", ErrQuery, id)
	}
	links, _ := run.Links()
	drawn, _ := graph.New(run.Chunks, links).Value().(*value.Dict)
	return drawn, nil
}
