package engine

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
)

// DisabledGrain lists what state.disable has blocked: SLS files, "highstate", and globs of state functions.
const DisabledGrain = "state_runs_disabled"

func (t *turn) checkEnabled() error {
	for _, pattern := range value.Strings(t.env.Grains.Get(DisabledGrain)) {
		if match.Glob(pattern, t.chunk.FullName()) {
			return fmt.Errorf(`The state function "%s" is currently disabled by "%s", to re-enable, run state.enable %[2]s.`, t.chunk.FullName(), pattern)
		}
	}
	return nil
}

// meetsGlobalConditions applies global_state_conditions: of the targets that are
// listed for this function, its module or "*", the node must match one.
func (t *turn) meetsGlobalConditions(ctx context.Context) (bool, error) {
	var conditions *value.Dict
	for _, source := range []*value.Dict{t.env.Config.Opts, t.env.Grains, t.env.Pillar} {
		if conditions = source.Dict("global_state_conditions"); conditions != nil {
			break
		}
	}
	if conditions == nil {
		return true, nil
	}
	node := match.NodeOf(ctx, t.env)
	node.Ranges = t.run.ranges
	met := true
	for _, scope := range []string{"*", t.chunk.Module, t.chunk.FullName()} {
		for _, target := range value.Listify(conditions.Get(scope)) {
			matched, err := node.Matches("compound", target)
			if err != nil {
				return false, fmt.Errorf("global_state_conditions: %w", err)
			}
			if met = matched; met {
				return true, nil
			}
		}
	}
	return met, nil
}
