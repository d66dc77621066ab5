package master

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/master/pool"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// obey answers a command. An account that is not privileged can only send jobs and follow its own.
func (m *master) obey(ctx context.Context, from control.Peer, request control.Request, send func(control.Update) error) (answer control.Update, err error) {
	switch user := acl.Sender(m.cfg, from, request.Job); {
	case request.Bearer != nil:
		return m.obeyExternal(ctx, from, request, send)
	case request.Action == control.Publish:
		return m.publish(ctx, user, request)
	case request.Action == control.Watch:
		return answer, m.watch(ctx, user, request, send)
	case request.Action == control.Resolve:
		return m.survey(ctx, user, request)
	case !from.Privileged:
	case request.Action == control.KeysChanged:
		m.cluster.KeysChanged()
		return answer, errors.Join(control.ServeFire(ctx, m.events, request.Events), m.dropRevoked(ctx))
	case request.Action == control.Fire:
		return answer, control.ServeFire(ctx, m.events, request.Events)
	case request.Action == control.Listen:
		return answer, control.ServeListen(ctx, m.events, request.Pattern, send)
	case request.Action == control.Reactions:
		if edit := request.Edit; edit.Entry != "" {
			files, _ := edit.Value.Unpack() // what is malformed names no files
			m.reactor.SetRule(edit.Entry, value.Strings(files))
		}
		return control.Update{Table: control.Table{Own: wire.Pack(m.reactor.Rules())}}, nil
	case request.Action == control.RunRunner && request.Runner != nil:
		job := wire.Job{ID: wire.NewJobID(), User: cmp.Or(request.Job.User, from.Name)}
		if request.KeepsID {
			job.ID = request.Job.ID
		}
		return m.runAs(ctx, job, request), nil
	case request.Action == control.Record && request.Return != nil:
		_, _, err := m.recordOwn(request.Job, wire.MinionID(m.cfg.ID()), *request.Return)
		return answer, err
	}
	return answer, fmt.Errorf("%w: %s cannot ask for %.40q", control.ErrDenied, from.Name, request.Action)
}

// survey names the minions of a target, and tells which of them are connected.
func (m *master) survey(ctx context.Context, user acl.User, request control.Request) (answer control.Update, err error) {
	answer.Minions, err = m.resolve(ctx, user, request)
	err = errors.Join(err, m.endLostSessions())
	answer.Addresses = map[wire.MinionID]string{}
	for _, id := range answer.Minions {
		if address, isConnected := m.address(id); isConnected {
			answer.Addresses[id] = address
		} else {
			answer.Down = append(answer.Down, id)
		}
	}
	return answer, err
}

// runAs calls the request's runner as a job.
func (m *master) runAs(ctx context.Context, job wire.Job, request control.Request) control.Update {
	task := pool.RunnerTask{Call: *request.Runner, Job: job}
	if request.Detached {
		m.tasks.Go(func() { m.logFailure(task, m.workers.runners.Run(m.lifetime, task)) })
		return control.Update{JobID: task.Job.ID}
	}
	return control.Update{JobID: task.Job.ID, Runner: new(m.workers.runners.Run(ctx, task))}
}
