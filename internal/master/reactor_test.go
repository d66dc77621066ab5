package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/master/pool"
	"github.com/brine-cm/brine/internal/master/worker"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// TestMain makes the test's own program serve as the master's worker.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == pool.WorkerCommand {
		if err := worker.Work(context.Background(), os.Stdin, os.Stdout, os.Stderr); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return
	}
	m.Run()
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// startMaster runs a master that accepts every key, in a folder of its own. It returns a client, and the link of the minion web1.
func startMaster(tb testing.TB, settings *value.Dict) (control.Client, *uplink.Link) {
	tb.Helper()
	dir := tb.TempDir()
	probe, err := (&net.ListenConfig{}).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	check(tb, errors.Join(err, probe.Close()))
	settings.Update(value.DictOf("root_dir", dir, "sock_dir", "/s", "interface", "127.0.0.1", "ret_port", probe.Addr().(*net.TCPAddr).Port, "auto_accept", true))
	cfg, _, err := config.LoadMaster(dir, settings)
	check(tb, err)
	ended := make(chan error)
	go func() { ended <- Run(tb.Context(), cfg, slog.New(slog.DiscardHandler)) }()
	tb.Cleanup(func() { check(tb, <-ended) })
	link := uplink.New(config.MinionDefaults().With(value.DictOf("id", "web1", "master", probe.Addr().String(), "pki_dir", dir+"/minion")), nil)
	tb.Cleanup(link.Close)
	_, err = bus.Call(tb.Context(), link, wire.Settings, wire.Empty{}) // it waits for the master
	check(tb, err)
	return control.ClientOf(cfg), link
}

// storm has a minion send events that each make the reactor record a job, and waits until every job is announced.
func storm(tb testing.TB, queueLimit, events int, begin func()) {
	tb.Helper()
	reaction := tb.TempDir() + "/react.sls"
	check(tb, os.WriteFile(reaction, []byte("note:\n  local.test.echo:\n    - tgt: {{ data.id }}\n    - arg: [{{ data.data.n }}]\n"), 0o600))
	master, minion := startMaster(tb, value.DictOf("reactor", []*value.Dict{value.DictOf("storm/*", reaction)}, "reactor_worker_hwm", queueLimit))
	ctx, cancel := context.WithTimeout(tb.Context(), 5*time.Minute)
	defer cancel()
	var sent atomic.Int64
	var senders sync.WaitGroup
	defer senders.Wait()
	send := func() {
		begin()
		for range 8 {
			senders.Go(func() {
				for n := sent.Add(1); n <= int64(events) && ctx.Err() == nil; n = sent.Add(1) {
					if _, err := bus.Call(ctx, minion, wire.Fire, wire.Event{Tag: "storm/gust", Data: wire.Pack(value.DictOf("n", n))}); err != nil {
						tb.Error(err)
					}
				}
			})
		}
	}
	seen := map[string]bool{}
	check(tb, master.Listen(ctx, "salt/job/*/new", send, func(e wire.Event) error {
		seen[value.Repr(e.Data.Dict().Get("arg"))] = true
		if len(seen) == events {
			return control.ErrEnough
		}
		return nil
	}))
}

func TestAStormLargerThanTheQueueLosesNothing(t *testing.T) { storm(t, 40, 500, func() {}) }

// BenchmarkReactor measures the whole way: a minion's connection, a worker's rendering, and a job committed to disk.
func BenchmarkReactor(b *testing.B) {
	storm(b, 10_000, b.N, b.ResetTimer)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
}
