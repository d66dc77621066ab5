package master

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/master/cluster"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/wire"
)

func (m *master) inventory() inventory.Inventory {
	return inventory.Inventory{Config: m.cfg, Store: m.store}
}

// resolve returns the minions that a request selects, if the user may send its job to every one.
func (m *master) resolve(ctx context.Context, user acl.User, request control.Request) (selected []wire.MinionID, err error) {
	expression, err := request.Job.Target.Unpack()
	if err = errors.Join(err, acl.Admit(m.cfg, user, request.Job.Calls)); err != nil {
		return nil, err
	}
	target := inventory.Target{
		Kind: request.Job.TargetType, Expression: expression, Delimiter: request.Delimiter, Only: request.Only,
		WithFacts: user.IsLimitedByTarget(), FromMinion: user.IsMinion(),
	}
	needed := acl.Needs(request.Job)
	err = m.inventory().Each(ctx, target, func(minion match.Subject) error {
		selected = append(selected, wire.MinionID(minion.ID))
		return acl.Authorize(user, needed, minion)
	})
	if err != nil {
		return nil, err
	}
	return selected, nil
}

// strangers returns the ids that a list target names and that have no accepted key.
func strangers(job wire.Job, selected []wire.MinionID) (unknown []wire.MinionID) {
	if job.TargetType != "list" {
		return nil
	}
	target, _ := job.Target.Unpack() // resolve has read it
	for _, name := range inventory.ListedNames(target) {
		id, err := wire.ParseMinionID(name)
		if _, known := slices.BinarySearch(selected, id); err == nil && !known {
			unknown = append(unknown, id)
		}
	}
	slices.Sort(unknown)
	return slices.Compact(unknown)
}

// publish records a job, and then offers it.
func (m *master) publish(ctx context.Context, user acl.User, request control.Request) (control.Update, error) {
	if len(request.Job.Calls) == 0 {
		return control.Update{}, errors.New("the job calls no function")
	}
	selected, err := m.resolve(ctx, user, request)
	if err != nil || len(selected) == 0 {
		return control.Update{}, err
	}
	targets, err := m.plan(ctx, selected, request)
	if err != nil {
		return control.Update{}, err
	}
	job := inventory.WithMarkedPillar(m.cfg, request.Job)
	job.Schedule, job.Unreported = "", false
	if !user.Privileged || job.User == "" { // root may say whose sudo it is
		job.User = user.Name
	}
	if !request.KeepsID {
		job.ID = ""
	}
	if job.ID, err = m.addJob(job, targets); err != nil {
		return control.Update{}, fmt.Errorf("the job was not sent, since it could not be recorded: %w", err)
	}
	m.counts.jobs.Add(1)
	m.announceJob(job, targets)
	m.offer(job, targets, request)
	answer := control.Update{JobID: job.ID}
	for _, target := range targets {
		answer.Minions = append(answer.Minions, target.Minion)
	}
	return answer, nil
}

// addJob records a job under its id or, if it has none, under one that no master has used.
func (m *master) addJob(job wire.Job, targets []store.Target) (wire.JobID, error) {
	if job.ID != "" {
		return job.ID, m.store.AddJob(job, targets)
	}
	for {
		job.ID = wire.NewJobID()
		if err := m.store.AddJob(job, targets); !errors.Is(err, store.ErrJobExists) {
			return job.ID, err
		}
	}
}

// offer tells the minions of a job that is on record.
func (m *master) offer(job wire.Job, targets []store.Target, request control.Request) {
	notice := wire.Notice{ID: job.ID}
	if job.IsPing() && job.Returners.Names == "" {
		notice.Inline = &job
	}
	var stockMinions []wire.MinionID
	for _, target := range targets {
		if target.Stage == store.Claimed {
			stockMinions = append(stockMinions, target.Minion)
		} else if target.Stage == store.Offered && m.isConnected(target.Minion) {
			_ = m.bus.Notify(target.Minion, notice) // if it fails, the offer lapses and says so
		}
	}
	if len(stockMinions) > 0 {
		m.stock.send(job, stockMinions, request.Only == nil && len(stockMinions) == len(targets), request.Patience)
	}
}

// plan decides how long each minion has to take a job. One that is down has no time, unless the job is queued.
func (m *master) plan(ctx context.Context, selected []wire.MinionID, request control.Request) ([]store.Target, error) {
	if err := m.endLostSessions(); err != nil {
		return nil, err
	}
	var seen map[wire.MinionID]time.Time
	var targets []store.Target
	for _, id := range selected {
		target := store.Target{Minion: id, Stage: store.Offered, Deadline: time.Now().Add(max(request.Patience, request.Queue)).UnixMilli()}
		if isConnected := m.isConnected(id); !isConnected && m.stock.mayReach(id) {
			target.Stage = store.Claimed // a stock minion does not ask before it runs a job
		} else if !isConnected {
			if seen == nil {
				var err error
				if seen, err = m.store.Seen(ctx); err != nil {
					return nil, err
				}
			}
			target.Missing = notConnected(seen[id])
			if request.Queue <= 0 && !m.isExpected(id, seen[id]) {
				target.Stage = store.Missing
			}
		}
		targets = append(targets, target)
	}
	if request.Only == nil {
		for _, id := range strangers(request.Job, selected) {
			targets = append(targets, store.Target{Minion: id, Stage: store.Missing, Return: wire.Return{Missing: "No accepted key has this id"}})
		}
	}
	return targets, nil
}

func notConnected(lastSeen time.Time) string {
	if lastSeen.IsZero() {
		return wire.NotConnected + ", and never has been"
	}
	return wire.NotConnected + " since " + lastSeen.UTC().Format(time.RFC3339)
}

func (m *master) withdrawOffers(ctx context.Context) error {
	jobs, err := m.store.Withdraw(ctx, time.Now(), "Not acknowledged in time, so the job was withdrawn and will not run")
	for _, job := range jobs {
		m.tell(cluster.JobNews{Job: job})
	}
	return err
}
