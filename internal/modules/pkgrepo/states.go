package pkgrepo

import (
	"context"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
)

const dryRunCaveat = " This may cause pkg states to behave differently than stated if this action is repeated" +
	" without test=True, due to the differences in the configured repositories."

func planManaged(ctx context.Context, env *module.Env, a args) (module.Plan, error) {
	name := redact(a.Name)
	plan, err := repositoriesOf(env).configure(ctx, a)
	if err != nil {
		return plan, fmt.Errorf("Failed to configure repo '%s': %w", name, err)
	}
	plan.Pending = fmt.Sprintf("Package repo '%s' would be configured.", name) + dryRunCaveat
	plan.Comment = fmt.Sprintf("Configured package repo '%s'", name)
	if len(plan.Steps) == 0 {
		plan.Comment = fmt.Sprintf("Package repo '%s' already configured", name)
	}
	return outdating(env, plan), nil
}

func planAbsent(ctx context.Context, env *module.Env, a args) (module.Plan, error) {
	name := redact(a.Name)
	plan, err := repositoriesOf(env).remove(ctx, a)
	plan.Pending = fmt.Sprintf("Package repo '%s' will be removed.", name) + dryRunCaveat
	plan.Comment = "Removed repo " + name
	plan.Changes = nil
	if len(plan.Steps) == 0 {
		plan.Comment = fmt.Sprintf("Package repo %s is absent", name)
	}
	return outdating(env, plan), err
}

// outdating makes a plan that changes a repository have the next pkg state fetch the indexes, unless the plan itself does.
func outdating(env *module.Env, plan module.Plan) module.Plan {
	if len(plan.Steps) > 0 {
		plan.Steps = slices.Insert(plan.Steps, 0, func(context.Context, *host.Writer, *module.Outcome) error {
			module.Shared[manager.Indexes](env.Job).Fresh.Store(false)
			return nil
		})
	}
	return plan
}
