package beacon

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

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
		answer, statusErr := env.Query(ctx, "service.status", module.Positional(s.name))
		if statusErr != nil { // which must not hide the others
			err = errors.Join(err, fmt.Errorf("%s: %w", s.name, statusErr))
			continue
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
	return events, err
}

func (s *service) isNews(isRunning bool) bool {
	hasChanged := s.AtStartup
	if s.wasRunning != nil {
		hasChanged = *s.wasRunning != isRunning
	}
	if hasChanged {
		s.changedAt = time.Now()
	}
	s.wasRunning = &isRunning
	hasSettled := !s.changedAt.IsZero() && time.Since(s.changedAt) >= module.Seconds(s.Delay)
	if hasSettled {
		s.changedAt = time.Time{}
	}
	return hasSettled || !s.OnChangeOnly
}
