// Package beacon watches a machine, and turns what it notices into events.
package beacon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

// sensor is one kind of beacon, with its settings and what it remembers.
type sensor interface {
	// sense returns the data of the events since it was last asked. A "tag" in one is added to the event's.
	sense(ctx context.Context, env *module.Env) ([]*value.Dict, error)
}

// follower is a sensor that tells of all that has happened between its looks.
type follower interface {
	// forget lets go of what it holds, so that its next look has nothing to say of the time until then.
	forget(ctx context.Context, env *module.Env) error
}

// builtIn returns the constructors of the sensors, which check the settings and do nothing else.
func builtIn() map[string]func(settings *value.Dict) (sensor, error) {
	return map[string]func(*value.Dict) (sensor, error){
		"diskusage":    newDiskUsage,
		"inotify":      newFileWatch,
		"load":         newLoad,
		"log":          newLogWatch,
		"memusage":     newMemoryUsage("memusage", "ps.virtual_memory"),
		"network_info": newTraffic,
		"pkg":          newPackages,
		"ps":           newProcesses,
		"salt_monitor": newMonitor,
		"service":      newServices,
		"status":       newStatus,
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

// Watch looks at the beacon's interval, until ctx ends. It tells of a failure once, until there is another.
func (b *Beacon) Watch(ctx context.Context, env *module.Env, fire Fire) {
	defer b.forget(ctx, env)
	var lastProblem string
	for b.Enabled {
		if b.PauseForRuns && isApplyingStates(ctx, env) {
			b.forget(ctx, env)
		} else if err := b.look(ctx, env, fire); err == nil {
			if b.RunOnce {
				return
			}
			lastProblem = ""
		} else if err.Error() != lastProblem && ctx.Err() == nil {
			lastProblem = err.Error()
			env.Log.ErrorContext(ctx, fmt.Sprintf("The beacon %s failed: %v", b.name, err))
			fire(ctx, b.tag(env, ""), value.DictOf("id", env.Config.ID(), "error", secret.Mask(lastProblem)))
		}
		if module.Sleep(ctx, b.interval(env)) != nil {
			return
		}
	}
}

func (b *Beacon) interval(env *module.Env) time.Duration {
	const shortest = 100 * time.Millisecond
	if b.Interval > 0 {
		return max(module.Seconds(b.Interval), shortest)
	}
	return time.Duration(max(env.Config.Int("loop_interval"), 1)) * time.Second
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

func (b *Beacon) forget(ctx context.Context, env *module.Env) {
	if f, ok := b.sensor.(follower); ok {
		if err := f.forget(ctx, env); err != nil && ctx.Err() == nil {
			env.Log.ErrorContext(ctx, fmt.Sprintf("The beacon %s failed to close: %v", b.name, err))
		}
	}
}

func isApplyingStates(ctx context.Context, env *module.Env) bool {
	runs, _ := env.Query(ctx, "state.running", module.Args{})
	return value.Truth(runs)
}
