package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/ssh/roster"
	"github.com/brine-cm/brine/internal/wire"
)

// deepestJob ends a chain of jobs that each publish the next.
const deepestJob = 2

// peers returns the targets that a target's request is about.
func (v *visit) peers(ctx context.Context, target wire.Data, kind string, reach wire.Reach) ([]Target, error) {
	rosters := cmp.Or(reach.Roster, v.cfg.Text("roster"))
	expression, err := target.Unpack()
	if err != nil || reach.SkipsRoster {
		return nil, err
	}
	if slices.Contains(strings.Split(rosters, ","), "scan") {
		return nil, errors.New("a target cannot use the scan roster: it would choose where salt-ssh logs in")
	}
	return v.Select(ctx, roster.Query{Target: expression, Kind: kind, Rosters: rosters, FromTarget: true})
}

func (v *visit) publishForPeer(ctx context.Context, peer wire.PeerJob) (map[wire.MinionID]wire.Return, error) {
	user, calls := acl.Minion(v.cfg, v.target.ID), peer.Job.Calls
	if len(calls) != 1 || strings.HasPrefix(calls[0].Function, "publish.") || calls[0].Function == RawFunction || v.depth >= deepestJob {
		return nil, fmt.Errorf("%w: that job cannot be published", control.ErrDenied)
	}
	if err := acl.Admit(v.cfg, user, calls); err != nil {
		return nil, err
	}
	targets, err := v.peers(ctx, peer.Job.Target, peer.Job.TargetType, peer.Reach)
	for _, t := range targets {
		err = cmp.Or(err, acl.Authorize(user, calls, v.subject(t)))
	}
	if err != nil {
		return nil, err
	}
	job := wire.Job{
		ID:         wire.NewJobID(),
		Calls:      calls,
		Target:     peer.Job.Target,
		TargetType: peer.Job.TargetType,
		User:       user.Name,
		Returners:  wire.Returners{Names: peer.Job.Returners.Names},
	}
	returns := map[wire.MinionID]wire.Return{}
	_, err = v.Controller.run(ctx, task{job: job, depth: v.depth + 1}, targets, control.Spread{}, func(update control.Update) {
		if update.Return != nil {
			returns[update.Minion] = *update.Return
		}
	})
	return returns, err
}

// subject is what grants are matched against: only what the roster says.
func (c *Controller) subject(t Target) match.Subject {
	return match.Subject{ID: string(t.ID), Grains: c.rosterGrains(t), Nodegroups: c.cfg.Dict("nodegroups")}
}

func (v *visit) runForPeer(ctx context.Context, packed wire.RunnerCall) (wire.RunnerResult, error) {
	if err := acl.AuthorizePeerRun(v.cfg, v.target.ID, packed); err != nil {
		return wire.RunnerResult{}, err
	}
	packed.Incidental, packed.Saltenv = false, "" // it is always on record, and has only the arguments that were checked
	call, err := packed.Unpack()
	if err != nil {
		return wire.RunnerResult{}, err
	}
	result, err := v.options.RunnersFor(acl.Minion(v.cfg, v.target.ID).Name).Run(ctx, call)
	return wire.PackRunnerResult(result), err
}

// fire succeeds without a master, as it does for a minion that has none.
func (v *visit) fire(ctx context.Context, sent wire.Event) (wire.Empty, error) {
	err := event.CheckMinionTag(v.target.ID, sent.Tag)
	if err == nil {
		err = control.ClientOf(v.cfg).Fire(ctx, sent.Tag, event.FromMinion(v.target.ID, sent))
	}
	if errors.Is(err, control.ErrUnreachable) {
		err = nil
	}
	return wire.Empty{}, err
}
