package orchestrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

type waitArgs struct {
	Name    string   `arg:"name,required" doc:"A glob for the event's tag."`
	IDs     []string `arg:"id_list,required" doc:"The values to wait for."`
	Key     string   `arg:"event_id" default:"id" doc:"The key of the event's data that has them."`
	Timeout float64  `arg:"timeout" default:"300" doc:"The seconds after which the step fails."`
	Node    string   `arg:"node" default:"master" doc:"Whose bus: master or minion."`
}

func planWait(_ context.Context, env *module.Env, a waitArgs) (module.Plan, error) {
	plan := module.Plan{Pending: fmt.Sprintf("Orchestration would wait for event '%s'", a.Name)}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error { return a.wait(ctx, env, out) })
	return plan, nil
}

func (a waitArgs) wait(ctx context.Context, env *module.Env, out *module.Outcome) (err error) {
	cfg := env.Config
	if a.Node == "master" {
		if cfg, err = control.MasterConfig(cfg); err != nil {
			return err
		}
	}
	limited, cancel := context.WithTimeout(ctx, module.Seconds(a.Timeout))
	defer cancel()
	began := time.Now()
	awaited := slices.Clone(a.IDs)
	seen := value.NewList()
	if len(awaited) > 0 {
		err = control.ClientOf(cfg).Listen(limited, a.Name, nil, func(e wire.Event) error {
			data := e.Data.Dict()
			for _, id := range value.Strings(cmp.Or(data.Get(a.Key), data.Dict("data").Get(a.Key))) {
				if i := slices.Index(awaited, id); i >= 0 {
					awaited = slices.Delete(awaited, i, i+1)
					seen.Append(value.Str(id))
					out.Changes.Set("minions_seen", seen)
				}
			}
			if len(awaited) == 0 {
				return control.ErrEnough
			}
			return nil
		})
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("Timeout value reached. No event came for %s.", strings.Join(awaited, ", "))
	}
	out.Comment = fmt.Sprintf("All events seen in %s seconds.", value.FormatFloat(time.Since(began).Seconds()))
	return err
}
