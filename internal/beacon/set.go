package beacon

import (
	"context"
	"fmt"
	"sync"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

// Set is the beacons that a minion is running. It is safe for concurrent use.
type Set struct {
	// NewEnv returns an Env of its own for a beacon that starts.
	NewEnv func(context.Context) (*module.Env, error)
	Fire   Fire

	mu      sync.Mutex
	running map[string]*watching
}

type watching struct {
	written value.Value
	stop    context.CancelFunc
}

// Update makes the running beacons those of a setting, until ctx ends. One that has not changed carries on.
func (s *Set) Update(ctx context.Context, setting *value.Dict, report func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if setting.Has("enabled") && !value.Truth(setting.Get("enabled")) {
		setting = nil
	}
	for name, w := range s.running {
		if !setting.Has(name) || !value.Equal(setting.Get(name), w.written) {
			w.stop()
			delete(s.running, name)
		}
	}
	for name, written := range setting.Named() {
		if s.running[name] != nil || name == "enabled" {
			continue
		}
		if s.running == nil {
			s.running = map[string]*watching{}
		}
		watchCtx, stop := context.WithCancel(ctx)
		w := &watching{written: value.DeepCopy(written), stop: stop}
		s.running[name] = w
		go func(written value.Value) {
			if err := s.watch(watchCtx, name, written); err != nil {
				report(fmt.Errorf("The beacon %s will not run: %w", name, err))
				s.forget(name, w)
			}
		}(value.DeepCopy(written))
	}
}

// forget lets the next update try again, since its plug-in may have been synced by then.
func (s *Set) forget(name string, w *watching) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.stop()
	if s.running[name] == w {
		delete(s.running, name)
	}
}

func (s *Set) watch(ctx context.Context, name string, written value.Value) error {
	env, err := s.NewEnv(ctx)
	if err != nil {
		return err
	}
	defer python.Stop(env.Job)
	b, err := Parse(ctx, env, name, written)
	if err == nil {
		b.Watch(ctx, env, s.Fire)
	}
	return err
}
