package pool

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/wire"
)

// WorkerCommand is the argument with which a pool starts its own program. That must
// read the master's settings, and then write an [Answer] for each [Task], all as JSON.
const WorkerCommand = "worker"

// Task is work for a worker. One of its fields is set.
type Task struct {
	Pillar    *PillarTask    `json:"pillar,omitempty"`
	Tops      *PillarTask    `json:"tops,omitempty"` // only its grains count
	Reactions []reactor.Task `json:"reactions,omitempty"`
	Runner    *RunnerTask    `json:"runner,omitempty"`
	Events    []wire.Event   `json:"events,omitempty"` // for event_return
}

// PillarTask asks for a minion's pillar.
type PillarTask struct {
	ID      wire.MinionID      `json:"id"`
	Request wire.PillarRequest `json:"request"`
}

// RunnerTask asks for a runner to be run as a job, of which the id, user, schedule and returners count.
type RunnerTask struct {
	Call wire.RunnerCall `json:"call"`
	Job  wire.Job        `json:"job"`
}

// Answer is a worker's answer to a [Task].
type Answer struct {
	Pillar    wire.PillarResponse `json:"pillar,omitzero"`
	Tops      wire.Data           `json:"tops,omitempty"`
	Reactions []reactor.Response  `json:"reactions,omitempty"`
	Runner    wire.RunnerResult   `json:"runner,omitzero"`
	Error     string              `json:"error,omitempty"`
}

// Compile returns a minion's pillar. A worker's failure is among the errors of the response.
//
// Under overload it answers [bus.ErrBusy] well before the minion's timeout. Or the
// workers would spend all their time on requests that their minions have given up.
func (p *Pool) Compile(ctx context.Context, id wire.MinionID, request wire.PillarRequest) (wire.PillarResponse, error) {
	answer, err := p.doUnless(ctx, time.After(p.queueing), Task{Pillar: &PillarTask{id, request}}, p.timeout)
	if lost, ok := errors.AsType[lostError](err); ok {
		return wire.PillarResponse{Errors: []string{"The process that rendered the pillar " + lost.reason}}, nil
	}
	return answer.Pillar, err
}

// Tops returns what master_tops gives a minion.
func (p *Pool) Tops(ctx context.Context, id wire.MinionID, grains wire.Data) (wire.Data, error) {
	if !p.hasTops {
		return nil, nil
	}
	answer, err := p.do(ctx, Task{Tops: &PillarTask{id, wire.PillarRequest{Grains: grains}}}, p.timeout)
	if err != nil {
		return nil, fmt.Errorf("the process that read master_tops %w", err)
	} else if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	return answer.Tops, nil
}

// Render is [reactor.Render]. A worker's failure is among those of the response.
func (p *Pool) Render(ctx context.Context, tasks []reactor.Task) []reactor.Response {
	answer, err := p.do(ctx, Task{Reactions: tasks}, p.timeout)
	if err == nil {
		return answer.Reactions
	}
	if files := tasks[0].Files; (len(tasks) == 1 && len(files) == 1) || ctx.Err() != nil {
		return []reactor.Response{{Failures: []reactor.Failure{{File: strings.Join(files, ", "), Error: "the process that rendered it " + err.Error()}}}}
	}
	responses := make([]reactor.Response, len(tasks))
	for i, task := range tasks {
		for _, file := range task.Files { // so that only the one at fault fails
			part := p.Render(ctx, []reactor.Task{{Files: []string{file}, Event: task.Event}})[0]
			whole := &responses[i]
			whole.Reactions, whole.Failures = append(whole.Reactions, part.Reactions...), append(whole.Failures, part.Failures...)
		}
	}
	return responses
}

// Run runs a runner, for as long as it takes. A worker's failure is the runner's.
func (p *Pool) Run(ctx context.Context, task RunnerTask) wire.RunnerResult {
	answer, err := p.do(ctx, Task{Runner: &task}, 0)
	if err != nil {
		return wire.RunnerResult{
			JobID:    string(task.Job.ID),
			Retcode:  1,
			Problems: []string{fmt.Sprintf("The process that ran %s was lost: %v", task.Call.Function, err)},
		}
	}
	return answer.Runner
}

// ReturnEvents gives events to the returners that event_return names.
func (p *Pool) ReturnEvents(ctx context.Context, events []wire.Event) error {
	answer, err := p.do(ctx, Task{Events: events}, p.timeout)
	if answer.Error != "" {
		return errors.New(answer.Error)
	}
	return err
}
