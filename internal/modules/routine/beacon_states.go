package routine

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type beaconStateArgs struct {
	Name string `arg:"name,required" doc:"The beacon's name."`
	Save bool   `arg:"save" doc:"Save the beacons, so that the change outlasts a restart."`
}

// plan adds to an edit's words that it is saved.
func (a beaconStateArgs) plan(t *table, e edit) module.Plan {
	if a.Save {
		e.pending, e.done = e.pending+"\nBeacon "+a.Name+" would be saved", e.done+"\nBeacon "+a.Name+" saved"
	}
	return e.plan(t, a.Name, a.Save)
}

type beaconPresentArgs struct {
	beaconStateArgs
	Settings *value.Dict `arg:"**kwargs" doc:"The beacon's settings."`
}

func planBeaconPresent(ctx context.Context, env *module.Env, a beaconPresentArgs) (module.Plan, error) {
	settings := value.NewList()
	for key, item := range a.Settings.Named() {
		settings.Append(value.DictOf(key, item))
	}
	t, err := openBeacons(ctx, env)
	err = errors.Join(err, checkBeacon(ctx, env, a.Name, settings, "adding"))
	current := t.all().Get(a.Name)
	if before, _ := module.AsDict(current); current != nil && value.Equal(before.Copy(), a.Settings) {
		return module.Unchanged("Job %s in correct state", a.Name), err
	} else if current != nil {
		change := value.DictOf("diff", compareSettings(current, settings))
		return a.plan(t, edit{settings, change, "Beacon: " + a.Name + " would be modified.", "Modifying " + a.Name + " in beacons"}), err
	}
	return a.plan(t, edit{settings, "added", "Beacon: " + a.Name + " would be added.", "Adding " + a.Name + " to beacons"}), err
}

func planBeaconAbsent(ctx context.Context, env *module.Env, a beaconStateArgs) (module.Plan, error) {
	t, err := openBeacons(ctx, env)
	if !t.all().Has(a.Name) {
		return module.Unchanged("%s not configured in beacons", a.Name), err
	}
	return a.plan(t, edit{nil, "removed", "Beacon: " + a.Name + " would be deleted.", "Removed " + a.Name + " from beacons"}), err
}

func planBeaconSwitch(on bool) func(context.Context, *module.Env, beaconStateArgs) (module.Plan, error) {
	lower, _ := switchWords(on)
	return func(ctx context.Context, env *module.Env, a beaconStateArgs) (module.Plan, error) {
		missing, done := "Job %s is not configured.", "Disabled beacon "+a.Name+"."
		if on {
			missing, done = "%s not a configured beacon", "Enabled "+a.Name+" from beacons"
		}
		t, err := openBeacons(ctx, env)
		settings, wasSo := switched(t.all().Get(a.Name), on)
		switch {
		case !t.all().Has(a.Name):
			return module.Unchanged(missing, a.Name), err
		case wasSo:
			return module.Unchanged("%s", done), err
		}
		return a.plan(t, edit{settings, lower, "Beacon " + a.Name + " would be " + lower + ".", done}), err
	}
}
