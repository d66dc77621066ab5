package beacon

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// processes tells of programs that are running, or are not.
type processes struct {
	Wanted *value.Dict `arg:"processes,required" doc:"For each name, when to tell: running or stopped."`
}

func newProcesses(settings *value.Dict) (sensor, error) {
	return module.BindAs[processes]("the ps beacon", settings)
}

func (p processes) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	for name, when := range p.Wanted.Named() {
		args := module.Args{Keywords: value.DictOf("pattern", "^"+pyre.Escape(name)+"$", "pattern_is_regex", true)}
		found, err := env.Query(ctx, "ps.pgrep", args)
		switch isRunning := value.Truth(found); {
		case err != nil:
			return nil, err
		case when == value.Str("running") && isRunning:
			events = append(events, value.DictOf(name, "Running"))
		case when == value.Str("stopped") && !isRunning:
			events = append(events, value.DictOf(name, "Stopped"))
		case when != value.Str("running") && !isRunning:
			events = append(events, value.DictOf(name, false))
		}
	}
	return events, nil
}

// services tells whether services run.
type services []*service

type serviceSettings struct {
	OnChangeOnly bool     `arg:"onchangeonly" doc:"Tell only when the service starts or stops."`
	AtStartup    bool     `arg:"emitatstartup" default:"true" doc:"With that, also tell how it is at first."`
	Delay        float64  `arg:"delay" doc:"With that, tell only once it has stayed so for this many seconds."`
	UncleanFile  string   `arg:"uncleanshutdown" doc:"A file, such as a pidfile, whose presence shows that a stop was not clean."`
	_            struct{} `arg:"oncleanshutdown,inert"`
}

type service struct {
	serviceSettings
	name       string
	wasRunning *bool
	changedAt  time.Time // zero unless a change is yet to be told
}

func newServices(settings *value.Dict) (sensor, error) {
	if settings.Dict("services") == nil {
		return nil, errors.New("Configuration for service beacon requires services.")
	}
	var all services
	for name, written := range settings.Dict("services").Named() {
		fields, _ := written.(*value.Dict)
		own, err := module.BindAs[serviceSettings]("the service beacon", fields.Copy())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, &service{serviceSettings: own, name: name})
	}
	return all, nil
}

func (all services) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	for _, s := range all {
		answer, err := env.Query(ctx, "service.status", module.Positional(s.name))
		if err != nil {
			return events, err
		}
		isRunning := value.Truth(answer)
		if !s.isNews(isRunning) {
			continue
		}
		status := value.DictOf("running", isRunning)
		if s.UncleanFile != "" && !isRunning {
			status.Set("uncleanshutdown", value.Bool(env.Host.Exists(s.UncleanFile)))
		}
		events = append(events, value.DictOf(s.name, status, "service_name", s.name, "tag", s.name))
	}
	return events, nil
}

func (s *service) isNews(isRunning bool) bool {
	if isFirst := s.wasRunning == nil; (isFirst && s.AtStartup) || (!isFirst && *s.wasRunning != isRunning) {
		s.changedAt = time.Now()
	}
	s.wasRunning = &isRunning
	hasSettled := !s.changedAt.IsZero() && time.Since(s.changedAt) >= module.Seconds(s.Delay)
	if hasSettled {
		s.changedAt = time.Time{}
	}
	return hasSettled || !s.OnChangeOnly
}

// monitor tells of the functions that return something true.
type monitor struct {
	calls  []monitored
	always bool // one function, given as text, is told of whatever it returns
}

type monitored struct {
	function string
	args     module.Args
}

func newMonitor(settings *value.Dict) (sensor, error) {
	var m monitor
	_, m.always = settings.Get("salt_fun").(value.Str)
	for _, item := range value.Listify(settings.Get("salt_fun")) {
		call := monitored{function: value.Text(item)}
		if function, written, ok := value.OnlyEntry(item); ok {
			fields, _ := written.(*value.Dict)
			a, err := module.BindAs[struct {
				Args     []value.Value `arg:"args" doc:"The function's arguments."`
				Keywords *value.Dict   `arg:"kwargs" doc:"Its keywords."`
			}]("the salt_monitor beacon", fields.Copy())
			if err != nil {
				return nil, err
			}
			call = monitored{value.Text(function), module.Args{Positional: a.Args, Keywords: a.Keywords}}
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
