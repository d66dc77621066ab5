package control

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/brine-cm/brine/internal/wire"
)

func serving(t *testing.T, answer func(Request) Update) Client {
	t.Helper()
	dir, err := os.MkdirTemp("", "control") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	path := filepath.Join(dir, "master.sock")
	listener, err := OpenSocket(t.Context(), path, false)
	if err != nil {
		t.Fatal(err)
	}
	var daemon sync.WaitGroup
	t.Cleanup(daemon.Wait)
	daemon.Go(func() {
		Serve(t.Context(), listener, slog.New(slog.DiscardHandler), func(_ context.Context, _ Peer, request Request, _ func(Update) error) (Update, error) {
			return answer(request), nil
		})
	})
	return Client(path)
}

func TestABugCostsOnlyItsCommand(t *testing.T) {
	daemon := serving(t, func(request Request) Update { return Update{Minion: request.Only[0]} })
	if _, err := daemon.Ask(t.Context(), Request{}); err == nil || !strings.Contains(err.Error(), "bug") {
		t.Errorf("got %v", err)
	}
	if answer, err := daemon.Ask(t.Context(), Request{Only: []wire.MinionID{"web1"}}); err != nil || answer.Minion != "web1" {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestALimitToNoMinionIsStillALimit(t *testing.T) {
	daemon := serving(t, func(request Request) Update { return Update{Denied: request.Only == nil} })
	if _, err := daemon.Ask(t.Context(), Request{Only: []wire.MinionID{}}); err != nil {
		t.Error("it was taken for every minion")
	}
}

func TestARequestOverTheLimitSaysSo(t *testing.T) {
	daemon := serving(t, func(Request) Update { return Update{} })
	_, err := daemon.Ask(t.Context(), Request{Job: wire.Job{Metadata: make(wire.Data, MaxRequest/4*3)}})
	if err == nil || errors.Is(err, ErrUnreachable) || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
