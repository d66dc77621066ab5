package tool

import (
	"context"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// BeaconArgs are the arguments with which a state asks for a beacon. The engine hands them to its module's mod_beacon.
type BeaconArgs struct {
	Beacon     bool        `arg:"beacon" doc:"Also keep a beacon that reports changes to it."`
	BeaconData *value.Dict `arg:"beacon_data" doc:"That beacon's settings."`
}

// BeaconHook is the arguments of a mod_beacon.
type BeaconHook struct {
	Name     string `arg:"name,required" doc:"What to watch."`
	Function string `arg:"sfun" doc:"The function of the state that asks for it."`
	BeaconArgs
}

// Plan is [BeaconHook.PlanWith] for a beacon that lists what it watches under the key listing, each with its settings.
// Of own, which are the settings for this one thing, beacon_data overrides each.
func (h BeaconHook) Plan(ctx context.Context, env *module.Env, kind, listing string, own *value.Dict) (module.Plan, error) {
	settings := value.DictOf(listing, value.DictOf(h.Name, own), "interval", BeaconInterval)
	for key, setting := range h.BeaconData.Named() {
		if key == "interval" || key == "coalesce" {
			settings.Set(key, setting)
		} else {
			own.Set(key, setting)
		}
	}
	return h.PlanWith(ctx, env, kind, settings)
}

// BeaconInterval is the seconds between the looks of a state's beacon.
const BeaconInterval = 60

// PlanWith is the plan of beacon.present, for a beacon of that kind with those settings.
func (h BeaconHook) PlanWith(ctx context.Context, env *module.Env, kind string, settings *value.Dict) (module.Plan, error) {
	if !h.Beacon {
		return module.Unchanged("Not adding beacon."), nil
	}
	name := "beacon_" + kind + "_" + h.Name
	settings.Update(value.DictOf("name", name, "beacon_module", kind))
	present, err := env.Table.State(env, "beacon.present")
	if err != nil {
		return module.Plan{}, err
	}
	planner, _, err := present.Bind(settings) // It takes any keyword.
	if err != nil {
		return module.Plan{}, err
	}
	plan, err := planner(ctx, env)
	plan.Name = value.Str(name)
	return plan, err
}
