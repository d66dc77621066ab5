package api

import (
	"sync/atomic"
	"time"

	"github.com/brine-cm/brine/internal/value"
)

type counts struct {
	started        time.Time
	total, current atomic.Int64
}

func (s *server) stats(x *exchange) error {
	uptime := time.Since(s.counts.started).Seconds()
	total := s.counts.total.Load()
	return x.reply(value.DictOf("CherryPy Applications", value.DictOf(
		"Enabled", true, "Start Time", seconds(s.counts.started), "Current Time", seconds(time.Now()), "Uptime", uptime,
		"Total Requests", total, "Current Requests", s.counts.current.Load(), "Requests/Second", float64(total)/uptime,
	)))
}

func seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }
