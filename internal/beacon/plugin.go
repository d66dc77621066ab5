package beacon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

// plugin is a beacon in Python.
type plugin struct {
	python.Plugin
	settings  *value.List
	hasLooked bool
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
	return &plugin{Plugin: p, settings: settings}, err
}

func (p *plugin) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	p.hasLooked = true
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

// forget calls the plug-in's close, unless it has not looked since the last time.
func (p *plugin) forget(ctx context.Context, env *module.Env) error {
	if !p.hasLooked {
		return nil
	}
	p.hasLooked = false
	_, err := p.CallIfDefined(ctx, env, "close", p.settings)
	return err
}
