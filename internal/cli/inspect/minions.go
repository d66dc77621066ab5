package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/grains"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/value"
)

// minions returns those that the flags choose, or else this machine. unseen are those of a target that have no cached grains.
func (c *command) minions(ctx context.Context) (minions []inspect.Minion, unseen []string, err error) {
	if c.Changed("minions") {
		if minions, unseen, err = inspect.Cached(ctx, c.master, c.Text("minions")); err != nil {
			return nil, nil, err
		}
		if len(minions) > 1 && c.Changed("id") {
			return nil, nil, c.in.UsageError(fmt.Errorf("--id renames one minion, and the target selects %d", len(minions)))
		}
	}
	for _, path := range c.grainFiles {
		given, err := inspect.ReadGrains(path, c.minion.ID())
		if err != nil {
			return nil, nil, err
		}
		minions = append(minions, given...)
	}
	if len(minions) == 0 {
		own, err := grains.Load(ctx, c.minion, &host.New().Reader)
		if err != nil {
			return nil, nil, err
		}
		minions = []inspect.Minion{{ID: c.minion.ID(), Grains: own}}
	}
	given, err := c.givenPillar()
	for i := range minions {
		minions[i].ID = cmp.Or(c.Text("id"), minions[i].ID)
		if !c.IsOn("cached-pillar") {
			minions[i].Pillar = given
		}
	}
	return minions, unseen, err
}

func (c *command) givenPillar() (*value.Dict, error) {
	switch {
	case c.IsOn("cached-pillar") && !c.Changed("minions"):
		return nil, c.in.UsageError(errors.New("--cached-pillar needs --minions"))
	case c.IsOn("cached-pillar") && (c.Changed("pillar") || c.Changed("pillar-root")), c.Changed("pillar") && c.Changed("pillar-root"):
		return nil, c.in.UsageError(errors.New("give only one of --pillar, --pillar-root and --cached-pillar"))
	case !c.Changed("pillar"):
		return nil, nil
	}
	given, err := config.ReadFile(c.Text("pillar"))
	return given.Copy(), err
}

// oneMinion is [command.minions] for a command that speaks of one.
func (c *command) oneMinion(ctx context.Context) (inspect.Minion, error) {
	minions, _, err := c.minions(ctx)
	if err != nil {
		return inspect.Minion{}, err
	}
	if len(minions) > 1 {
		err = c.in.UsageError(fmt.Errorf("choose one minion, not %d", len(minions)))
	}
	return minions[0], err
}
