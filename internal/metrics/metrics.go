// Package metrics serves a daemon's /health, and its /metrics in the text format of Prometheus.
//
// It writes that format itself, since Prometheus's client would add megabytes to the agent.
package metrics

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	runtimemetrics "runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/brine-cm/brine/internal/config"
)

// Daemon is what is reported on.
type Daemon interface {
	// Health tells why the daemon cannot do its work, or returns nil.
	Health(ctx context.Context) error
	Samples() []Sample
}

// Sample is one figure.
type Sample struct {
	name, help, kind string
	value            int64
}

// Gauge returns a figure that goes up and down.
func Gauge(name, help string, value int) Sample { return Sample{name, help, "gauge", int64(value)} }

// Counter returns a figure that only grows.
func Counter(name, help string, value *atomic.Int64) Sample {
	return Sample{name, help, "counter", value.Load()}
}

const patience = 5 * time.Second

// Start serves on metrics_address, if that is set, until ctx ends.
func Start(ctx context.Context, cfg *config.Config, log *slog.Logger, daemon Daemon) error {
	if cfg.Text("metrics_address") == "" {
		return nil
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", cfg.Text("metrics_address"))
	if err != nil {
		return fmt.Errorf("listen on metrics_address: %w", err)
	}
	server := &http.Server{
		Handler:      Handler(daemon),
		ReadTimeout:  patience,
		WriteTimeout: 2 * patience,
		ErrorLog:     slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		if err := server.Serve(listener); ctx.Err() == nil {
			log.ErrorContext(ctx, "Metrics are no longer served: "+err.Error())
		}
	}()
	return nil
}

// Handler answers both routes. Nobody logs in, so it gives no reason for ill health: the log has it.
func Handler(daemon Daemon) http.Handler {
	isHealthy := func(r *http.Request) bool {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		return daemon.Health(ctx) == nil
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, r *http.Request) {
		if isHealthy(r) {
			_, _ = io.WriteString(w, "ok\n") // the client may have gone
		} else {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
		}
	})
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		health := Gauge("brine_healthy", "1 if /health says ok.", 0)
		if isHealthy(r) {
			health.value = 1
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		for _, s := range append(append(daemon.Samples(), health), runtimeSamples()...) {
			fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n%[1]s %[4]d\n", s.name, s.help, s.kind, s.value)
		}
	})
	return routes
}

func runtimeSamples() []Sample {
	heap := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(heap)
	return []Sample{
		Gauge("go_goroutines", "Goroutines that exist.", runtime.NumGoroutine()),
		Gauge("go_gc_heap_live_bytes", "The heap that was in use at the last collection.", int(heap[0].Value.Uint64())),
	}
}
