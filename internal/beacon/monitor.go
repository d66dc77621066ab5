package beacon

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// monitor tells of the functions that return something true.
type monitor struct {
	calls  []monitored
	always bool // one function, given as text, is told of whatever it returns
}

type monitored struct {
	function string
	args     module.Args
}

type callSettings struct {
	Args     []value.Value `arg:"args" doc:"The function's arguments."`
	Keywords *value.Dict   `arg:"kwargs" doc:"Its keywords."`
}

func newMonitor(settings *value.Dict) (sensor, error) {
	var m monitor
	_, m.always = settings.Get("salt_fun").(value.Str)
	for _, item := range value.Listify(settings.Get("salt_fun")) {
		call := monitored{function: value.Text(item)}
		if function, written, ok := value.OnlyEntry(item); ok {
			fields, _ := written.(*value.Dict)
			a, err := module.BindAs[callSettings]("the salt_monitor beacon", fields.Copy())
			if err != nil {
				return nil, err
			}
			call = monitored{function: value.Text(function), args: module.Args{Positional: a.Args, Keywords: a.Keywords}}
		}
		m.calls = append(m.calls, call)
	}
	if len(m.calls) == 0 {
		return nil, errors.New("Configuration for salt_monitor beacon requires salt_fun.")
	}
	return m, nil
}

func (m monitor) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	for _, call := range m.calls {
		answer, callErr := env.Call(ctx, call.function, call.args)
		err = errors.Join(err, callErr)
		if callErr != nil || (!m.always && !value.Truth(answer)) {
			continue
		}
		data := value.DictOf("salt_fun", call.function, "ret", answer)
		if len(call.args.Positional) > 0 {
			data.Set("args", value.NewList(call.args.Positional...))
		}
		if call.args.Keywords.Len() > 0 {
			data.Set("kwargs", call.args.Keywords)
		}
		events = append(events, data)
	}
	return events, err
}
