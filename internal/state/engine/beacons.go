package engine

import (
	"context"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// addBeacons ends a run: it calls mod_beacon for each state that asks for a beacon and did not fail.
func (r *run) addBeacons(ctx context.Context) {
	for _, n := range r.graph.nodes {
		if n.report == nil || n.report.Result == module.Failed || !n.chunk.Data.Has("beacon") || r.stopped(ctx) {
			continue
		}
		if _, err := r.env.Table.State(r.env, n.chunk.Module+".mod_beacon"); err != nil {
			continue
		}
		chunk := *n.chunk
		chunk.ID, chunk.Function = "beacon_"+chunk.ID, "mod_beacon"
		chunk.Data = value.DictOf("name", n.chunk.Data.Get("name"), "__id__", chunk.ID, "sfun", n.chunk.Function,
			"beacon", n.chunk.Data.Get("beacon"), "beacon_data", n.chunk.Data.Get("beacon_data"))
		if packages := n.chunk.Data.Get("pkgs"); chunk.Module == "pkg" && packages != nil {
			chunk.Data.Set("pkgs", packages)
		}
		r.start(ctx, &node{chunk: &chunk, aggregated: true}, decision{})
	}
}
