package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const masterName = "salt-master"

type fleet struct {
	*site
	minions   []*minion
	listening atomic.Int64
	gate      sync.RWMutex
	out       io.Writer
	spent     struct{ master, workers, minions time.Duration } // CPU time, at the last report
}

func measureFleet(ctx context.Context, site *site, o options, out io.Writer) error {
	f := &fleet{site: site, out: out}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, step := range []func(context.Context, options) error{f.connect, f.ping, f.restart, f.ping, f.renderPillars} {
		if err := step(ctx, o); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) report(format string, args ...any) {
	before := f.spent
	f.spent.master, f.spent.workers = cpuTime(f.daemons[masterName].Process.Pid)
	f.spent.minions, _ = cpuTime(os.Getpid())
	fmt.Fprintf(f.out, format+"\n", args...)
	fmt.Fprintf(f.out, "    CPU time: the master %s, its workers %s, the minions %s; the master's peak so far: %.0f MiB\n",
		f.spent.master-before.master, f.spent.workers-before.workers, f.spent.minions-before.minions, f.memory(masterName, "VmHWM"))
}

func (f *fleet) awaitAll(ctx context.Context) (time.Duration, error) {
	return await(ctx, "every minion to connect", func() bool { return f.listening.Load() == int64(len(f.minions)) })
}

func (f *fleet) connect(ctx context.Context, o options) error {
	all, err := newKeys(o.minions)
	for n, key := range all {
		id := wire.MinionID(fmt.Sprintf("m%06d", n))
		m, newErr := newMinion(id, key, &f.listening, &f.gate)
		f.minions, err = append(f.minions, m), errors.Join(err, newErr, f.write("m/etc/salt/pki/master/minions/"+string(id), keys.Encode(&key.PublicKey)))
	}
	if err = errors.Join(err, f.start(ctx, masterName)); err != nil {
		return err
	}
	f.spent.minions, _ = cpuTime(os.Getpid())
	for _, m := range f.minions {
		go m.run(ctx, f.address)
	}
	took, err := f.awaitAll(ctx)
	f.report("%d minions connected in %s", f.listening.Load(), took)
	return err
}

// ping times the command itself, three times.
func (f *fleet) ping(ctx context.Context, _ options) error {
	var times []time.Duration
	for range 3 {
		began := time.Now()
		output, err := f.command(ctx, "salt", "*", "test.ping").Output()
		if answered := bytes.Count(output, []byte("True")); err != nil || answered != len(f.minions) {
			return errors.Join(err, fmt.Errorf("%d minions answered the ping", answered))
		}
		times = append(times, time.Since(began).Round(10*time.Millisecond))
	}
	f.report("test.ping returned from all in %v", times)
	return nil
}

// restart kills the master while every minion is running a job, and lets the jobs end while it is down.
func (f *fleet) restart(ctx context.Context, _ options) error {
	f.gate.Lock()
	request := control.NewRequest(f.cfg, "glob", value.Str("*"), wire.NewCall("test.true", module.Args{}))
	request.Patience = 2 * time.Minute
	job, err := f.master().Publish(ctx, request)
	if err == nil {
		_, err = await(ctx, "every minion to hear of the job", func() bool {
			return !slices.ContainsFunc(f.minions, func(m *minion) bool {
				_, isHeld := m.holding.Load(job.JobID)
				return !isHeld
			})
		})
	}
	f.kill(masterName)
	f.gate.Unlock()
	f.spent.master, f.spent.workers = 0, 0
	if err == nil {
		_, err = await(ctx, "every minion to notice", func() bool { return f.listening.Load() == 0 })
	}
	if err = errors.Join(err, f.start(ctx, masterName)); err != nil {
		return err
	}
	took, err := f.awaitAll(ctx)
	returned := 0
	err = errors.Join(err, f.master().Watch(ctx, job.JobID, request.Patience, func(u control.Update) error {
		if u.Return != nil && !u.Return.Failed() {
			returned++
		}
		return nil
	}))
	f.report("after a restart all were back in %s, and %d returns of the job under way were kept", took, returned)
	if returned != len(f.minions) {
		err = errors.Join(err, errors.New("a return was lost"))
	}
	return err
}

const pillarFile = `service%[1]d:
  host: {{ grains.id }}.example.com
  port: {{ 8000 + %[1]d }}
{%% if grains.role == 'web' %%}
  workers: 4
{%% endif %%}
  users:
{%% for name in ['ann', 'bob', 'cyd'] %%}
    - {{ name }}
{%% endfor %%}
`

func (f *fleet) renderPillars(ctx context.Context, o options) (err error) {
	const files = 50
	var names []string
	for n := range files {
		names = append(names, fmt.Sprint("service", n))
		err = errors.Join(err, f.write("pillar/"+names[n]+".sls", fmt.Sprintf(pillarFile, n)))
	}
	if err = errors.Join(err, f.write("pillar/top.sls", "base: {'*': ["+strings.Join(names, ", ")+"]}")); err != nil {
		return err
	}
	began := time.Now()
	asking := f.minions[:min(o.pillars, len(f.minions))]
	failures := make([]error, len(asking))
	var requests sync.WaitGroup
	for i, m := range asking {
		requests.Go(func() {
			var pillar *value.Dict
			if pillar, failures[i] = m.pillar(ctx, false); failures[i] == nil && pillar.Dict(names[files-1]).Text("host") != string(m.credentials.ID)+".example.com" {
				failures[i] = fmt.Errorf("%s got a wrong pillar", m.credentials.ID)
			}
		})
	}
	requests.Wait()
	f.report("%d pillars of %d files were rendered in %s", len(asking), files, time.Since(began).Round(100*time.Millisecond))
	return errors.Join(failures...)
}
