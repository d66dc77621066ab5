package engine

import "github.com/brine-cm/brine/internal/module"

// withParts gives each [module.Part] a report of its own, after that of its state.
func (results Results) withParts() Results {
	all := make(Results, 0, len(results))
	for _, r := range results {
		r.RunNumber, all = len(all), append(all, r)
		for _, part := range r.Parts {
			chunk := &module.Chunk{
				ID:       r.Chunk.ID,
				Module:   part.Module,
				Function: part.Function,
				SLS:      r.Chunk.SLS,
				Saltenv:  r.Chunk.Saltenv,
				Data:     r.Chunk.Data,
			}
			all = append(all, &Report{Outcome: part.Outcome, Chunk: chunk, RunNumber: len(all), Started: r.Started, handled: r.handled})
		}
	}
	return all
}
