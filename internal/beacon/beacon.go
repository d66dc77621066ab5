// Package beacon watches a machine, and turns what it notices into events.
package beacon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

// sensor is one kind of beacon, with its settings and what it remembers. It may have a method Close.
type sensor interface {
	// sense returns the data of the events since it was last asked. A "tag" in one is added to the event's.
	sense(ctx context.Context, env *module.Env) ([]*value.Dict, error)
}

// builtIn returns the constructors of the sensors, which check the settings and do nothing else.
func builtIn() map[string]func(settings *value.Dict) (sensor, error) {
	return map[string]func(*value.Dict) (sensor, error){
		"diskusage":    newDiskUsage,
		"inotify":      newFileWatch,
		"load":         newLoad,
		"log":          newLogWatch,
		"memusage":     newMemoryUsage("memusage", "ps.virtual_memory"),
		"ps":           newProcesses,
		"salt_monitor": newMonitor,
		"service":      newServices,
		"swapusage":    newMemoryUsage("swapusage", "ps.swap_memory"),
	}
}

// Kinds lists the kinds of beacon that a node has, its tree's own too.
func Kinds(env *module.Env) []string {
	kinds := append(slices.Collect(maps.Keys(builtIn())), python.Beacons.Names(env)...)
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// ErrUnknownKind is wrapped by the error for a beacon that does not exist.
var ErrUnknownKind = errors.New("is not available")

// common are the settings that every beacon takes.
type common struct {
	Kind         string      `arg:"beacon_module" doc:"The kind of beacon, if the name is not that."`
	Interval     float64     `arg:"interval" doc:"The seconds between looks."`
	Enabled      bool        `arg:"enabled" default:"true" doc:"Whether it runs."`
	RunOnce      bool        `arg:"run_once" doc:"Look only once."`
	PauseForRuns bool        `arg:"disable_during_state_run" doc:"Do not look while states are being applied."`
	Own          *value.Dict `arg:"**kwargs" doc:"The settings of its kind."`
}

// Beacon is an entry of the setting "beacons".
type Beacon struct {
	common
	name   string
	sensor sensor
}

// Parse reads and checks an entry.
func Parse(ctx context.Context, env *module.Env, name string, written value.Value) (*Beacon, error) {
	settings, err := module.AsDict(written)
	if err != nil {
		return nil, fmt.Errorf("Configuration for %s beacon must be a list: %w", name, err)
	}
	b := &Beacon{name: name}
	if b.common, err = module.BindAs[common]("the beacon "+name, settings); err != nil {
		return nil, err
	}
	b.Kind = cmp.Or(b.Kind, name)
	if plugin, exists := python.Beacons.Find(env, b.Kind); exists {
		b.sensor, err = newPlugin(ctx, env, plugin, name, written)
	} else if construct := builtIn()[b.Kind]; construct != nil {
		b.sensor, err = construct(b.Own)
	} else {
		err = fmt.Errorf(`Beacon "%s" %w.`, b.Kind, ErrUnknownKind)
	}
	return b, err
}

// Fire sends a beacon's event. It may wait.
type Fire func(ctx context.Context, tag string, data *value.Dict)

// Watch looks at the beacon's interval, until ctx ends.
func (b *Beacon) Watch(ctx context.Context, env *module.Env, fire Fire) {
	defer b.close()
	interval := cmp.Or(module.Seconds(max(b.Interval, 0)), module.Seconds(float64(max(env.Config.Int("loop_interval"), 1))))
	var lastProblem string
	for b.Enabled {
		if b.PauseForRuns && isApplyingStates(ctx, env) {
			b.close() // so that it has nothing to say of that time
		} else if err := b.look(ctx, env, fire); err == nil {
			lastProblem, b.Enabled = "", !b.RunOnce
		} else if err.Error() != lastProblem && ctx.Err() == nil {
			lastProblem = err.Error()
			env.Log.ErrorContext(ctx, fmt.Sprintf("The beacon %s failed: %v", b.name, err))
			fire(ctx, b.tag(env, ""), value.DictOf("id", env.Config.ID(), "error", lastProblem))
		}
		if module.Sleep(ctx, max(interval, 100*time.Millisecond)) != nil {
			return
		}
	}
}

func (b *Beacon) tag(env *module.Env, ending string) string {
	return "salt/beacon/" + env.Config.ID() + "/" + b.name + "/" + ending
}

func (b *Beacon) look(ctx context.Context, outer *module.Env, fire Fire) error {
	env := *outer
	if _, keepsPython := b.sensor.(*plugin); !keepsPython {
		env.Job = module.NewJob(outer.Job.ID) // what a job has learnt is out of date by the next look
		defer python.Stop(env.Job)
	}
	events, err := b.sensor.sense(ctx, &env)
	for _, data := range events {
		tag := b.tag(&env, value.Text(data.Delete("tag")))
		data.Set("id", value.Str(env.Config.ID()))
		fire(ctx, tag, data)
	}
	return err
}

func (b *Beacon) close() {
	if closer, ok := b.sensor.(interface{ Close() }); ok {
		closer.Close()
	}
}

func isApplyingStates(ctx context.Context, env *module.Env) bool {
	runs, _ := env.Query(ctx, "state.running", module.Args{})
	return value.Truth(runs)
}

// plugin is a beacon in Python.
type plugin struct {
	python.Plugin
	settings *value.List
}

func newPlugin(ctx context.Context, env *module.Env, p python.Plugin, name string, written value.Value) (sensor, error) {
	settings := value.NewList()
	for _, item := range value.Listify(written) {
		if key, _, _ := value.OnlyEntry(item); !slices.Contains([]string{"interval", "enabled", "disable_during_state_run"}, value.Text(key)) {
			settings.Append(item)
		}
	}
	verdict, err := p.CallIfDefined(ctx, env, "validate", settings)
	if items := value.Listify(verdict); err == nil && len(items) > 0 && !value.Truth(items[0]) {
		err = errors.New(strings.Join(value.Strings(value.NewList(items[1:]...)), " "))
	}
	settings.Append(value.DictOf("_beacon_name", name))
	return &plugin{p, settings}, err
}

func (p *plugin) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	answer, err := p.Call(ctx, env, "beacon", p.settings)
	for _, item := range value.Listify(answer) {
		data, ok := item.(*value.Dict)
		if !ok {
			return nil, fmt.Errorf("it must return a list of dicts, and returned a %s in it", item.TypeName())
		}
		events = append(events, data)
	}
	return events, err
}
