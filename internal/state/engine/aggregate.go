package engine

import (
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// aggregate lets a state take on the work of later ones of its module, where it or the config asks for that.
func (r *run) aggregate(n *node) {
	wanted := n.chunk.Data.Get("aggregate")
	if wanted == nil {
		wanted = r.env.Option("state_aggregate")
	}
	if n.aggregated || (wanted != value.True && !slices.Contains(value.Strings(wanted), n.chunk.Module)) || isGuarded(n.chunk) {
		return
	}
	state, err := r.env.Table.State(r.env, n.chunk.FullName())
	if err != nil {
		return // the state's own turn reports it
	}
	var later []*module.Chunk
	nodes := map[*module.Chunk]*node{}
	for _, other := range r.graph.nodes {
		if other.chunk.Module == n.chunk.Module && other.report == nil && !other.aggregated && r.isCertainToRun(other, n) {
			later, nodes[other.chunk] = append(later, other.chunk), other
		}
	}
	// The run's list of chunks stays as it was compiled, since parallel states read it.
	chunk := *n.chunk
	chunk.Data = chunk.Data.Copy()
	for _, folded := range state.Aggregate(&chunk, later) {
		nodes[folded].aggregated = true
	}
	n.chunk = &chunk
}

// isCertainToRun reports whether other could run now, or right after current:
// only then may its work be done early.
func (r *run) isCertainToRun(other, current *node) bool {
	if len(other.missing) > 0 || isGuarded(other.chunk) || other.chunk.Data.Get("aggregate") == value.False || (r.Only != nil && !r.Only(other.chunk)) {
		return false
	}
	return !slices.ContainsFunc(other.edges, func(e edge) bool {
		done := e.target.running == nil && e.target.report != nil && e.target.report.Result != module.Failed
		return (e.kind != require && e.kind != watch) || (e.target != current && !done)
	})
}

func isGuarded(chunk *module.Chunk) bool {
	return slices.ContainsFunc([]string{"onlyif", "unless", "creates"}, chunk.Data.Has)
}
