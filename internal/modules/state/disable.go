package state

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/state/engine"
	"github.com/brine-cm/brine/internal/value"
)

func disabledRuns(env *module.Env) []string {
	return value.Strings(env.Grains.Get(engine.DisabledGrain))
}

// checkEnabled refuses the SLS files that state.disable has blocked.
func checkEnabled(env *module.Env, mods []string) error {
	var problems []error
	for _, sls := range mods {
		for _, blocked := range disabledRuns(env) {
			folder, _, _ := strings.Cut(blocked, ".")
			if blocked == sls {
				problems = append(problems, fmt.Errorf(`The state file "%s" is currently disabled, to re-enable, run state.enable %[1]s.`, sls))
			} else if strings.Contains(blocked, ".*") && strings.HasPrefix(sls, folder+".") {
				problems = append(problems, fmt.Errorf(`The state file "%s" is currently disabled by "%s", to re-enable, run state.enable %[2]s.`, sls, blocked))
			}
		}
	}
	return errors.Join(problems...)
}

type switchArgs struct {
	States module.CommaList `arg:"states,required" doc:"SLS files, globs of state functions, or the word highstate."`
}

func disable(ctx context.Context, env *module.Env, w *host.Writer, a switchArgs) (*value.Dict, error) {
	return setDisabled(ctx, env, w, a.States, true)
}

func enable(ctx context.Context, env *module.Env, w *host.Writer, a switchArgs) (*value.Dict, error) {
	return setDisabled(ctx, env, w, a.States, false)
}

func setDisabled(ctx context.Context, env *module.Env, w *host.Writer, names []string, disabling bool) (*value.Dict, error) {
	var messages []string
	before := disabledRuns(env)
	blocked := slices.Clone(before)
	for _, name := range names {
		outcome := "enabled"
		if disabling {
			outcome = "disabled"
		}
		switch i := slices.Index(blocked, name); {
		case (i >= 0) == disabling:
			outcome = "already " + outcome
		case disabling:
			blocked = append(blocked, name)
		default:
			blocked = slices.Delete(blocked, i, i+1)
		}
		messages = append(messages, fmt.Sprintf("Info: %s state %s.", name, outcome))
	}
	if !slices.Equal(before, blocked) {
		if _, err := env.Act(ctx, w, "grains.setval", module.Positional(engine.DisabledGrain, blocked)); err != nil {
			return nil, err
		}
	}
	return value.DictOf("res", true, "msg", strings.Join(messages, "\n")), nil
}

func listDisabled(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	if blocked := env.Grains.Get(engine.DisabledGrain); blocked != nil {
		return blocked, nil
	}
	return value.Str(""), nil // Salt's answer for a missing grain
}
