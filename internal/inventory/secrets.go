package inventory

import (
	"slices"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/wire"
)

// WithMarkedPillar counts among a job's secrets the marked values of the pillar that it brings along.
func WithMarkedPillar(cfg *config.Config, job wire.Job) wire.Job {
	job.Calls = slices.Clone(job.Calls)
	for i, call := range job.Calls {
		job.Calls[i].Secrets = call.Secrets.With(pillar.Marked(cfg, call.Keywords.Dict().Dict("pillar"))...)
	}
	return job
}
