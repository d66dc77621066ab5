package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
)

func queueFunctions() []*module.Function {
	return []*module.Function{
		module.Action("queue.insert", "Add items to the end of a queue.", enqueue),
		module.Action("queue.delete", "Remove items from a queue.", unqueue),
		module.Action("queue.pop", "Remove and return items from the front of a queue.", pop),
		module.Action("queue.process_queue", "The same, and send them in the event salt/queue/NAME/process.", processQueue),
		module.Action("queue.insert_runner", "Queue a call of a runner.", enqueueRunner),
		module.Action("queue.process_runner", "Run queued calls of runners.", processRunners),
		module.Query("queue.list_queues", "Return the queues that have items.", listQueues),
		module.Query("queue.list_items", "Return a queue's items.", listItems),
		module.Query("queue.list_length", "Return how many items a queue has.", func(ctx context.Context, env *module.Env, a queueArgs) (int, error) {
			items, err := listItems(ctx, env, a)
			return len(items), err
		}),
	}
}

type backendName struct {
	Backend string `arg:"backend" default:"sqlite" doc:"Only sqlite, which stands for the master's store."`
}

func (b backendName) open(ctx context.Context, env *module.Env) (*store.Store, error) {
	if b.Backend != "sqlite" {
		return nil, fmt.Errorf("the queue backend '%s' is not supported: queues are in the master's store, as the backend sqlite", b.Backend)
	}
	return openStore(ctx, env)
}

type queueArgs struct {
	Queue string `arg:"queue,required" doc:"The queue's name."`
	backendName
}

func listQueues(ctx context.Context, env *module.Env, a backendName) ([]string, error) {
	queues, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	return queues.Queues(ctx)
}

func listItems(ctx context.Context, env *module.Env, a queueArgs) ([]string, error) {
	queues, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	return queues.Queue(ctx, a.Queue)
}

type itemArgs struct {
	Queue string        `arg:"queue,required" doc:"The queue's name."`
	Items []value.Value `arg:"items,required" doc:"One item, or a list of them. A mapping is kept as JSON."`
	backendName
}

func (a itemArgs) change(ctx context.Context, env *module.Env, edit func(*store.Store, string, []string) error) (bool, error) {
	queues, err := a.open(ctx, env)
	texts := make([]string, len(a.Items))
	for i := 0; i < len(texts) && err == nil; i++ {
		texts[i] = value.String(a.Items[i])
		if a.Items[i].TypeName() == "dict" {
			texts[i], err = pyjson.Dump(a.Items[i], pyjson.Options{})
		}
	}
	if err != nil {
		return false, err
	}
	return true, edit(queues, a.Queue, texts)
}

func enqueue(ctx context.Context, env *module.Env, _ *host.Writer, a itemArgs) (bool, error) {
	return a.change(ctx, env, (*store.Store).Enqueue)
}

func unqueue(ctx context.Context, env *module.Env, _ *host.Writer, a itemArgs) (bool, error) {
	return a.change(ctx, env, (*store.Store).Unqueue)
}

type popArgs struct {
	Queue    string      `arg:"queue,required" doc:"The queue's name."`
	Quantity value.Value `arg:"quantity" doc:"How many, or all; one, if not given."`
	backendName
	AsData bool `arg:"is_runner" doc:"Read each item as JSON."`
}

func pop(ctx context.Context, env *module.Env, _ *host.Writer, a popArgs) (*value.List, error) {
	count, err := value.ToInt(cmp.Or[value.Value](a.Quantity, value.Int(1)))
	if a.Quantity == value.Str("all") {
		count = math.MaxInt32
	} else if err != nil || count < 0 {
		return nil, errors.New(`Quantity must be an integer or "all".`)
	}
	queues, err := a.open(ctx, env)
	if err != nil {
		return nil, err
	}
	texts, err := queues.Dequeue(a.Queue, count)
	items := value.NewList()
	for _, text := range texts {
		if data, parseErr := pyjson.LoadString(text); a.AsData && parseErr == nil {
			items.Append(data)
		} else {
			items.Append(value.Str(text))
		}
	}
	return items, err
}

func processQueue(ctx context.Context, env *module.Env, w *host.Writer, a popArgs) (*value.Dict, error) {
	items, err := pop(ctx, env, w, a)
	if err != nil {
		return nil, err
	}
	data := value.DictOf("items", items, "backend", a.Backend, "queue", a.Queue)
	if err := master(env).Fire(ctx, "salt/queue/"+a.Queue+"/process", data); err != nil { // nothing has heard of them
		return nil, errors.Join(err, a.putBack(ctx, env, w, items.Items))
	}
	return data, nil
}

// putBack returns items that were taken and not dealt with. They go to the end of the queue.
func (a popArgs) putBack(ctx context.Context, env *module.Env, w *host.Writer, items []value.Value) error {
	_, err := enqueue(context.WithoutCancel(ctx), env, w, itemArgs{Queue: a.Queue, Items: items, backendName: a.backendName})
	return err
}

type runnerQueueArgs struct {
	Queue   string `arg:"queue" doc:"In place of the one in the setting runner_queue."`
	Backend string `arg:"backend" doc:"The same."`
}

func (a runnerQueueArgs) settle(env *module.Env) queueArgs {
	setting := env.Config.Dict("runner_queue")
	return queueArgs{
		Queue:       cmp.Or(a.Queue, setting.Text("queue"), "runners"),
		backendName: backendName{Backend: cmp.Or(a.Backend, setting.Text("backend"), "sqlite")},
	}
}

type queuedRunnerArgs struct {
	Function string      `arg:"fun,required" doc:"The runner."`
	Args     value.Value `arg:"args" doc:"Its arguments, as a list or joined by commas."`
	Keywords *value.Dict `arg:"kwargs" doc:"Its keywords."`
	runnerQueueArgs
}

func enqueueRunner(ctx context.Context, env *module.Env, w *host.Writer, a queuedRunnerArgs) (bool, error) {
	if text, ok := a.Args.(value.Str); ok {
		a.Args = value.Of(strings.Split(string(text), ","))
	}
	queue := a.settle(env)
	item := value.DictOf("fun", a.Function, "args", value.NewList(value.Listify(a.Args)...), "kwargs", a.Keywords.Copy())
	return enqueue(ctx, env, w, itemArgs{Queue: queue.Queue, Items: []value.Value{item}, backendName: queue.backendName})
}

type processRunnerArgs struct {
	Quantity value.Value `arg:"quantity" doc:"How many, or all; one, if not given."`
	runnerQueueArgs
}

func processRunners(ctx context.Context, env *module.Env, w *host.Writer, a processRunnerArgs) (value.Value, error) {
	queue := a.settle(env)
	taking := popArgs{Queue: queue.Queue, Quantity: a.Quantity, backendName: queue.backendName, AsData: true}
	taken, err := processQueue(ctx, env, w, taking)
	items := value.Listify(taken.Get("items"))
	for i, item := range items {
		if ctx.Err() != nil {
			return nil, errors.Join(err, context.Cause(ctx), taking.putBack(ctx, env, w, items[i:]))
		}
		queued, _ := item.(*value.Dict)
		args := module.Args{Positional: value.Listify(queued.Get("args")), Keywords: queued.Dict("kwargs")}
		call := module.RunnerCall{Function: queued.Text("fun"), Args: args}
		if result, runErr := env.Runners.Run(ctx, call); runErr != nil || result.Failed() {
			blame(env, call.Function, strings.Join(result.Problems, "; "))
			err = errors.Join(err, runErr)
		}
	}
	return value.None, err
}
