package master

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/brine-cm/brine/internal/api/auth"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// obeyExternal answers a user of external_auth, who gains nothing from the peer's own rights.
func (m *master) obeyExternal(ctx context.Context, from control.Peer, request control.Request, send func(control.Update) error) (answer control.Update, err error) {
	origin := "local:" + from.Name
	if from.Privileged && request.Bearer.Address != "" {
		origin = request.Bearer.Address
	}
	if request.Action == control.Login && request.Credentials != nil {
		answer.Session, err = m.logins.Login(ctx, *request.Credentials, origin)
		return answer, err
	}
	session, err := m.logins.Session(ctx, request.Bearer.Token)
	if err != nil {
		return answer, err
	}
	user := acl.External(session)
	switch {
	case request.Action == control.Identify:
		return control.Update{Session: session}, nil
	case request.Action == control.Resolve && len(request.Job.Calls) > 0: // without a call, any target would pass
		return m.survey(ctx, user, request)
	case request.Action == control.Watch:
		return answer, m.watch(ctx, user, request, send)
	case request.Action == control.Listen:
		return answer, m.listenAs(ctx, session, request.Pattern, send)
	case request.Action == control.Logout:
		err = m.logins.Logout(session.Token)
	case request.Action == control.Publish:
		answer, err = m.publish(ctx, user, request)
	case request.Action == control.RunRunner && request.Runner != nil:
		err = errors.Join(acl.Admit(m.cfg, user, []wire.Call{request.Runner.Call}), acl.AuthorizeRunner(user, *request.Runner))
	case request.Action == control.RunOverSSH && from.Privileged: // which has read netapi_enable_clients
		request.Runner, err = m.overSSH(user, request.Job)
	default:
		err = fmt.Errorf("%w: %s cannot ask for %.40q", control.ErrDenied, user.Name, request.Action)
	}
	// A runner goes on record before it starts, since it may never end.
	runs := err == nil && (request.Action == control.RunRunner || request.Action == control.RunOverSSH)
	if runs {
		answer.JobID = wire.NewJobID()
	}
	m.logins.Audit(ctx, auditEntry(session, origin, request, answer), err)
	if !runs {
		return answer, err
	}
	// Only the name and the arguments were authorised.
	request.Runner = &wire.RunnerCall{Call: request.Runner.Call, Wheel: request.Runner.Wheel}
	return m.runAs(ctx, wire.Job{ID: answer.JobID, User: user.Name}, request), nil
}

func auditEntry(session *control.Session, origin string, request control.Request, answer control.Update) auth.Entry {
	entry := auth.Entry{
		User:    session.User,
		Backend: session.Backend,
		Origin:  origin,
		Action:  request.Action,
		JobID:   answer.JobID,
		Minions: len(answer.Minions),
	}
	if request.Action == control.RunRunner && request.Runner != nil {
		entry.Functions = []string{module.RunnerCall{Wheel: request.Runner.Wheel, Function: request.Runner.Function}.Label()}
		return entry
	}
	for _, call := range request.Job.Calls {
		entry.Functions = append(entry.Functions, call.Function)
	}
	if target, _ := request.Job.Target.Unpack(); !value.IsNone(target) {
		entry.Target = value.String(target)
	}
	return entry
}

// overSSH returns the runner that does a job on a roster's machines, if the user may.
func (m *master) overSSH(user acl.User, job wire.Job) (*wire.RunnerCall, error) {
	if len(job.Calls) != 1 {
		return nil, errors.New("a job over ssh calls one function")
	}
	target, targetErr := job.Target.Unpack()
	args, argsErr := job.Calls[0].Args()
	if err := errors.Join(targetErr, argsErr, acl.Admit(m.cfg, user, job.Calls), acl.AuthorizeAnywhere(user, job.Calls)); err != nil {
		return nil, err
	}
	keywords := value.DictOf("tgt", target, "tgt_type", job.TargetType, "fun", job.Calls[0].Function, "arg", args.Positional, "kwarg", args.Keywords)
	return &wire.RunnerCall{Call: wire.NewCall("ssh.cmd", module.Args{Keywords: keywords})}, nil
}

// listenAs sends the events that a session may have, for as long as it lasts.
func (m *master) listenAs(ctx context.Context, session *control.Session, pattern string, send func(control.Update) error) error {
	ctx, cancel := context.WithDeadlineCause(ctx, session.Expire, auth.ErrNoSession)
	defer cancel()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	go func() {
		for module.Sleep(ctx, time.Second) == nil {
			if _, err := m.logins.Session(ctx, session.Token); errors.Is(err, auth.ErrNoSession) {
				end(err)
			}
		}
	}()
	user := acl.External(session)
	err := control.ServeListen(ctx, m.events, pattern, func(update control.Update) error {
		if update.Event != nil && update.Event.Tag != event.DroppedTag && !user.MayHear(*update.Event) {
			return nil
		}
		return send(update)
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
