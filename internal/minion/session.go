package minion

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/wire"
)

func (m *minion) stayConnected(ctx context.Context) {
	const steadyAfter = 10 * time.Second
	cfg := m.env.Config
	first := uplink.ReconnectPause(0)
	for pause, lastProblem := first, ""; ; {
		began := time.Now()
		err := m.session(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > steadyAfter {
			pause, lastProblem = first, ""
		}
		pause.Longest = time.Duration(cfg.Int("recon_max")) * time.Millisecond
		if errors.Is(err, bus.ErrNotAccepted) {
			pause.Longest = time.Duration(max(cfg.Int("acceptance_wait_time"), cfg.Int("acceptance_wait_time_max"))) * time.Second
			err = fmt.Errorf("%w; there, run `salt-key -a %s`", err, cfg.ID())
		}
		if problem := withoutOwnPort(err); problem != lastProblem {
			lastProblem = problem
			m.log.ErrorContext(ctx, "Will keep trying: "+problem)
		}
		if pause.Wait(ctx) != nil {
			return
		}
	}
}

// withoutOwnPort leaves out what differs between two failures of one cause, so that the log has it once.
func withoutOwnPort(err error) string {
	return regexp.MustCompile(`:\d+->`).ReplaceAllString(err.Error(), "->")
}

// session serves one connection, and returns why it ended.
func (m *minion) session(ctx context.Context) error {
	conn, err := m.master.Connect(ctx)
	if err != nil {
		return err
	}
	if err := m.greet(ctx, conn); err != nil {
		conn.Close()
		return err
	}
	m.log.InfoContext(ctx, "Minion is ready to receive requests!")
	m.startup.Do(func() { m.begin(ctx) })
	m.counts.isListening.Store(true)
	m.idle(ctx, conn.Closed())
	m.counts.isListening.Store(false)
	return errors.New("the connection to the master was lost")
}

func (m *minion) greet(ctx context.Context, conn uplink.Conn) error {
	if err := m.refreshOnConnecting(ctx); err != nil {
		return err
	}
	if err := m.resumeSpooled(ctx); err != nil {
		return err
	}
	connection, err := conn.Listen(
		func(notice wire.Notice) { m.hold(notice.ID, func() { m.accept(ctx, notice) }) },
		func(err error) { m.log.ErrorContext(ctx, err.Error()) },
	)
	if err != nil {
		return err
	}
	m.mu.Lock()
	hello := wire.HelloRequest{Holding: slices.Collect(maps.Keys(m.holding)), Connection: connection}
	m.mu.Unlock()
	_, err = bus.Call(ctx, m.master, wire.Hello, hello)
	return err
}
