package routine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/beacon"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Beacons returns the beacons functions and the beacon states.
func Beacons() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("beacons.list", "Return the beacons that are configured.", listBeacons),
			module.Query("beacons.list_available", "Return the kinds of beacon.", listKinds),
			module.Action("beacons.add", "Start a beacon.", addBeacon),
			module.Action("beacons.modify", "Replace a beacon's settings.", modifyBeacon),
			module.Action("beacons.delete", "Remove a beacon.", deleteBeacon),
			module.Action("beacons.enable_beacon", "Let a beacon run again.", switchBeacon(true)),
			module.Action("beacons.disable_beacon", "Keep a beacon from running.", switchBeacon(false)),
			module.Action("beacons.enable", "Let the beacons run again.", switchBeacons(true)),
			module.Action("beacons.disable", "Keep all beacons from running.", switchBeacons(false)),
			module.Action("beacons.reset", "Remove every beacon that is not from pillar.", resetBeacons),
			module.Action("beacons.save", "Write the beacons that are not from pillar to beacons.conf.", saveBeacons),
		},
		States: []*module.State{
			module.DefineState("beacon.present", "Keep a beacon running.", planBeaconPresent),
			module.DefineState("beacon.absent", "Keep a beacon removed.", planBeaconAbsent),
			module.DefineState("beacon.enabled", "Keep a beacon enabled.", planBeaconSwitch(true)),
			module.DefineState("beacon.disabled", "Keep a beacon disabled.", planBeaconSwitch(false)),
		},
	}
}

func openBeacons(ctx context.Context, env *module.Env) (*table, error) {
	return openTable(ctx, env, "beacons", "beacons.conf", false)
}

type listBeaconsArgs struct {
	AsYAML bool `arg:"return_yaml" default:"true" doc:"Return YAML text."`
	Pillar bool `arg:"include_pillar" default:"true" doc:"Include those from pillar."`
	Own    bool `arg:"include_opts" default:"true" doc:"Include the others."`
	testArgs
}

func listBeacons(ctx context.Context, env *module.Env, a listBeaconsArgs) (value.Value, error) {
	t, err := openBeacons(ctx, env)
	if !a.Pillar {
		t.pillar = nil
	}
	if !a.Own {
		t.own = nil
	}
	if a.AsYAML {
		return value.Str(t.dump(t.all())), err
	}
	return t.all(), err
}

type listKindsArgs struct {
	AsYAML bool `arg:"return_yaml" default:"true" doc:"Return YAML text."`
}

func listKinds(_ context.Context, env *module.Env, a listKindsArgs) (value.Value, error) {
	if a.AsYAML {
		return value.Str(yaml.Dump(value.DictOf("beacons", beacon.Kinds(env)), yaml.DumpOptions{})), nil
	}
	return value.Of(beacon.Kinds(env)), nil
}

type testArgs struct {
	Test bool     `arg:"test" doc:"Only say what would happen."`
	_    struct{} `arg:"timeout,inert"`
}

// apply answers for a function that makes an edit.
func (a testArgs) apply(ctx context.Context, w *host.Writer, t *table, entry string, e edit) (*value.Dict, error) {
	if a.Test {
		return tool.Verdict(true, "%s", e.pending), nil
	}
	return tool.Verdict(true, "%s", e.done), t.set(ctx, w, entry, e.written, false)
}

type beaconNameArgs struct {
	Name string `arg:"name,required" doc:"The beacon's name."`
	testArgs
}

type beaconArgs struct {
	Name     string      `arg:"name,required" doc:"The beacon's name."`
	Settings value.Value `arg:"beacon_data,required" doc:"Its settings, as a list of mappings."`
	testArgs
}

func checkBeacon(ctx context.Context, env *module.Env, name string, settings value.Value, verb string) error {
	_, err := beacon.Parse(ctx, env, name, settings)
	if err != nil && !errors.Is(err, beacon.ErrUnknownKind) {
		err = fmt.Errorf("Beacon %s configuration invalid, not %s.\n%w", name, verb, err)
	}
	return err
}

func addBeacon(ctx context.Context, env *module.Env, w *host.Writer, a beaconArgs) (*value.Dict, error) {
	t, err := openBeacons(ctx, env)
	if err != nil || t.all().Has(a.Name) {
		return tool.Verdict(true, "Beacon %s is already configured.", a.Name), err
	}
	if problem := checkBeacon(ctx, env, a.Name, a.Settings, "adding"); problem != nil {
		return tool.Verdict(false, "%v", problem), nil
	}
	return a.apply(ctx, w, t, a.Name, edit{
		written: a.Settings,
		pending: "Beacon: " + a.Name + " would be added.",
		done:    "Added beacon: " + a.Name + ".",
	})
}

func modifyBeacon(ctx context.Context, env *module.Env, w *host.Writer, a beaconArgs) (*value.Dict, error) {
	t, err := openBeacons(ctx, env)
	current := t.all().Get(a.Name)
	if err != nil || current == nil {
		return tool.Verdict(false, "Beacon %s is not configured.", a.Name), err
	}
	if problem := checkBeacon(ctx, env, a.Name, a.Settings, "modifying"); problem != nil {
		return tool.Verdict(false, "%v", problem), nil
	}
	if value.Equal(current, a.Settings) {
		return tool.Verdict(true, "Job %s in correct state", a.Name), nil
	}
	answer, err := a.apply(ctx, w, t, a.Name, edit{
		written: a.Settings,
		pending: "Beacon: " + a.Name + " would be modified.",
		done:    "Modified beacon: " + a.Name + ".",
	})
	answer.Set("changes", value.DictOf("diff", compareSettings(current, a.Settings)))
	return answer, err
}

func compareSettings(before, after value.Value) string {
	lines := func(written value.Value) string {
		var text strings.Builder
		settings, _ := module.AsDict(written) // what is malformed shows as empty
		for key, item := range settings.Named() {
			text.WriteString(key + ":" + value.String(item) + "\n")
		}
		return text.String()
	}
	return diff.Text(lines(before), lines(after))
}

func deleteBeacon(ctx context.Context, env *module.Env, w *host.Writer, a beaconNameArgs) (*value.Dict, error) {
	t, err := openBeacons(ctx, env)
	if err != nil || (t.pillar.Has(a.Name) && !t.own.Has(a.Name)) {
		return tool.Verdict(false, "Cannot delete beacon item %s, it is configured in pillar.", a.Name), err
	}
	return a.apply(ctx, w, t, a.Name, edit{pending: "Beacon: " + a.Name + " would be deleted.", done: "Deleted beacon: " + a.Name + "."})
}

// switched returns a beacon's settings with "enabled" as given, and whether it was so before.
func switched(written value.Value, on bool) (_ value.Value, wasSo bool) {
	settings, _ := module.AsDict(written)
	wasSo = (!settings.Has("enabled") || value.Truth(settings.Get("enabled"))) == on
	others := slices.DeleteFunc(slices.Clone(value.Listify(written)), func(item value.Value) bool {
		key, _, _ := value.OnlyEntry(item)
		return key == value.Str("enabled")
	})
	return value.NewList(append(others, value.DictOf("enabled", on))...), wasSo
}

func switchBeacon(on bool) func(context.Context, *module.Env, *host.Writer, beaconNameArgs) (*value.Dict, error) {
	lower, capital := switchWords(on)
	return func(ctx context.Context, env *module.Env, w *host.Writer, a beaconNameArgs) (*value.Dict, error) {
		t, err := openBeacons(ctx, env)
		if err != nil || !t.all().Has(a.Name) {
			return tool.Verdict(false, "Beacon %s is not currently configured.", a.Name), err
		}
		settings, _ := switched(t.all().Get(a.Name), on)
		return a.apply(ctx, w, t, a.Name, edit{
			written: settings,
			pending: "Beacon " + a.Name + " would be " + lower + ".",
			done:    capital + " beacon " + a.Name + " on minion.",
		})
	}
}

func switchBeacons(on bool) func(context.Context, *module.Env, *host.Writer, testArgs) (*value.Dict, error) {
	lower, capital := switchWords(on)
	return func(ctx context.Context, env *module.Env, w *host.Writer, a testArgs) (*value.Dict, error) {
		t, err := openBeacons(ctx, env)
		if err != nil {
			return nil, err
		}
		return a.apply(ctx, w, t, "enabled", edit{
			written: value.Bool(on),
			pending: "Beacons would be " + lower + ".",
			done:    capital + " beacons on minion.",
		})
	}
}

func resetBeacons(ctx context.Context, env *module.Env, w *host.Writer, a testArgs) (*value.Dict, error) {
	t, err := openBeacons(ctx, env)
	if a.Test {
		return tool.Verdict(true, "Beacons would be reset."), err
	}
	for name := range t.own.Copy().Named() {
		err = errors.Join(err, t.set(ctx, w, name, nil, false))
	}
	return tool.Verdict(true, "Beacon configuration reset."), err
}

func saveBeacons(ctx context.Context, env *module.Env, w *host.Writer, a testArgs) (*value.Dict, error) {
	t, err := openBeacons(ctx, env)
	if err != nil || a.Test {
		return tool.Verdict(true, "Beacons would be saved to %s.", t.file), err
	}
	return tool.Verdict(true, "Beacons saved to %s.", t.file), t.save(w)
}
