// Package returner sends returns and events to places other than the master's store.
package returner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

// sink takes records, each a return or an event.
type sink func(ctx context.Context, env *module.Env, o options, records []*value.Dict) error

func builtIn() map[string]sink {
	return map[string]sink{"rawfile_json": appendToFile, "syslog": writeToSyslog, "webhook": postToWebhook}
}

// Send gives a job's return to each returner. profile, if set, is the prefix of the
// settings that come before the usual ones, and overrides come before any.
func Send(ctx context.Context, env *module.Env, names []string, profile string, overrides, record *value.Dict) error {
	forPython := record.Copy()
	if profile != "" {
		forPython.Set("ret_config", value.Str(profile))
	}
	if overrides.Len() > 0 {
		forPython.Set("ret_kwargs", overrides)
	}
	return deliver(ctx, env, names, delivery{
		records:        []*value.Dict{record},
		pythonFunction: "returner",
		pythonArgument: forPython,
		profile:        profile,
		overrides:      overrides,
	})
}

// SendEvents gives events, each with "tag" and "data", to each returner.
func SendEvents(ctx context.Context, env *module.Env, names []string, events []*value.Dict) error {
	return deliver(ctx, env, names, delivery{records: events, pythonFunction: "event_return", pythonArgument: value.Of(events)})
}

// delivery is the same records, as a sink takes them and as a returner in Python does.
type delivery struct {
	records        []*value.Dict
	pythonFunction string
	pythonArgument value.Value
	profile        string
	overrides      *value.Dict
}

func (d delivery) sendTo(ctx context.Context, env *module.Env, name string) error {
	if plugin, exists := python.Returners.Find(env, name); exists {
		_, err := plugin.Call(ctx, env, d.pythonFunction, d.pythonArgument)
		return err
	}
	if send := builtIn()[name]; send != nil {
		return send(ctx, env, options{env: env, returner: name, profile: d.profile, overrides: d.overrides}, d.records)
	}
	return errors.New("Brine has only rawfile_json, syslog, webhook and those in _returners")
}

func deliver(ctx context.Context, env *module.Env, names []string, d delivery) error {
	var failures []error
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if err := d.sendTo(ctx, env, name); err != nil {
			failures = append(failures, fmt.Errorf("the returner '%s' failed: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

// options are the settings of one returner for one job.
type options struct {
	env               *module.Env
	returner, profile string
	overrides         *value.Dict
}

// get finds a setting written as "returner.name", or as "name" under "returner".
func (o options) get(name string) value.Value {
	if o.overrides.Has(name) {
		return o.overrides.Get(name)
	}
	for _, prefix := range []string{o.profile + "." + o.returner, o.returner} {
		for _, key := range []string{prefix + ":" + name, prefix + "." + name} {
			if found := o.env.Option(key); found != nil {
				return found
			}
		}
	}
	return nil
}

func (o options) text(name string) string { return value.Text(o.get(name)) }

func toJSON(data value.Value) (string, error) {
	return pyjson.Dump(data, pyjson.Options{Default: value.String})
}
