package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const minionName = "salt-minion"

// soak runs jobs on a real minion, and reports both daemons' memory after each fifth. One job in fifty
// gets a process of its own, and the rest are pings, which keeps 100,000 within minutes.
func soak(ctx context.Context, s *site, jobs int, out io.Writer) error {
	const parts, atOnce, oneIn = 5, 16, 50
	runJob := func(function string) error {
		gathered, err := s.master().Gather(ctx, control.NewRequest(s.cfg, "glob", value.Str("real"), wire.NewCall(function, module.Args{})), control.Spread{})
		if result := gathered.Returns["real"]; err == nil && result.Shown() != value.True {
			err = fmt.Errorf("%s gave %s", function, value.Repr(result.Shown()))
		}
		return err
	}
	if err := errors.Join(s.start(ctx, masterName), s.start(ctx, minionName)); err != nil {
		return err
	}
	if _, err := await(ctx, "the minion", func() bool { return runJob("test.ping") == nil }); err != nil {
		return err
	}
	for part := 1; part <= parts; part++ {
		var begun atomic.Int64
		var senders sync.WaitGroup
		failures := make([]error, atOnce)
		for i := range failures {
			senders.Go(func() {
				for n := begun.Add(1); n <= int64(jobs/parts) && failures[i] == nil; n = begun.Add(1) {
					if n%oneIn == 0 {
						failures[i] = runJob("test.true")
					} else {
						failures[i] = runJob("test.ping")
					}
				}
			})
		}
		senders.Wait()
		if err := errors.Join(errors.Join(failures...), module.Sleep(ctx, min(2*time.Second, time.Duration(jobs)*time.Millisecond))); err != nil {
			return err
		}
		fmt.Fprintf(out, "after %d jobs: the master holds %.1f MiB, the minion %.1f MiB\n", part*(jobs/parts), s.memory(masterName, "VmRSS"), s.memory(minionName, "VmRSS"))
	}
	return nil
}
