package service

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type runningArgs struct {
	Name      string         `arg:"name,required" doc:"The service."`
	Enable    *module.Switch `arg:"enable" doc:"Whether it starts at boot. Without this, that is left alone."`
	Signature string         `arg:"sig" doc:"Without systemd: it runs if a process's command line matches this."`
	InitDelay float64        `arg:"init_delay" doc:"Seconds to wait after starting or stopping it."`
	Reload    bool           `arg:"reload" doc:"On a watch, reload rather than restart."`
	Force     bool           `arg:"force" doc:"With reload, use force-reload."`
	_         struct{}       `arg:"full_restart,inert"`
	options
	tool.BeaconArgs
	Enabled value.Value `arg:"enabled" doc:"Refused: enable is meant."`
}

// service is one service in a plan.
type service struct {
	env  *module.Env
	args runningArgs
	status
}

func inspect(ctx context.Context, env *module.Env, a runningArgs) (*service, error) {
	s, err := a.statusOf(ctx, env, a.Name, a.Signature)
	return &service{env, a, s}, err
}

func planRunning(running bool) func(context.Context, *module.Env, runningArgs) (module.Plan, error) {
	return func(ctx context.Context, env *module.Env, a runningArgs) (module.Plan, error) {
		if a.Enabled != nil {
			return module.Plan{}, fmt.Errorf(`Service %s uses non-existent option "enabled".  Perhaps "enable" option was intended?`, a.Name)
		}
		if err := a.checkBooted(); err != nil {
			return module.Plan{}, err
		}
		if systemdIsIdle(env) {
			return planOffline(), nil
		}
		s, err := inspect(ctx, env, a)
		if err != nil {
			return module.Plan{}, err
		}
		plan := module.Unchanged("The service %s is already %s", a.Name, pick(running, "running", "dead"))
		switch {
		case !s.exists:
			return s.planAbsent(pick(running, "started", "stopped"), running), nil
		case s.running != running:
			plan.Pending = fmt.Sprintf("Service %s is set to %s", a.Name, pick(running, "start", "be killed"))
			plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
				return s.converge(ctx, w, out, running)
			})
			return plan, nil
		}
		if a.Enable != nil && s.exists && s.enabled != bool(*a.Enable) {
			plan = s.planBoot(bool(*a.Enable))
			plan.LeavesWatch = running // It would run on with its old configuration.
		}
		return plan, nil
	}
}

func planOffline() module.Plan { return module.Unchanged("Running in OFFLINE mode. Nothing to do") }

// planAbsent is for a service that does not exist, and that an earlier state of a dry run might have made.
func (s *service) planAbsent(participle string, needed bool) module.Plan {
	plan := module.Unchanged("The named service %s is not available", s.args.Name)
	if needed {
		plan.Do(func(context.Context, *host.Writer, *module.Outcome) error { return errors.New(plan.Comment) })
	}
	plan.Preview = func(_ context.Context, out *module.Outcome) error {
		out.Result = module.Pending
		out.Comment = fmt.Sprintf("Service %s not present; if created in this state run, it would have been %s", s.args.Name, participle)
		return nil
	}
	return plan
}

// converge starts or stops the service, and sets whether it starts at boot.
func (s *service) converge(ctx context.Context, w *host.Writer, out *module.Outcome, running bool) error {
	name := s.args.Name
	// launchd refuses to start what is disabled, so the boot setting goes first.
	var bootComment string
	if enable := s.args.Enable; enable != nil {
		changed, err := s.setEnabled(ctx, w, out, bool(*enable))
		if err != nil {
			return err
		}
		bootComment = bootSummary(name, bool(*enable), changed, pick(running, "running", "dead"))
	}
	if err := s.control(ctx, w, pick(running, start, stop)); err != nil {
		return fmt.Errorf("Service %s failed to %s: %w", name, pick(running, "start", "die"), err)
	}
	if !out.Changes.Has(name) {
		out.Changes.Set(name, value.Bool(running))
	}
	out.Comment = bootComment
	if bootComment == "" {
		out.Comment = fmt.Sprintf(pick(running, "Started service %s", "Service %s was killed"), name)
	}
	if running && s.args.InitDelay > 0 {
		out.Comment += "\nDelayed return for " + strconv.FormatFloat(s.args.InitDelay, 'f', -1, 64) + " seconds"
	}
	return nil
}

// control acts, waits init_delay, and then checks that the service is as it should be:
// an init script may succeed although its daemon died at once.
func (s *service) control(ctx context.Context, w *host.Writer, v verb) error {
	if err := s.args.system(s.env).control(ctx, w, s.args.Name, v, s.args.options); err != nil {
		return err
	}
	if err := module.Sleep(ctx, module.Seconds(s.args.InitDelay)); err != nil {
		return err
	}
	if (s.args.NoBlock != nil && *s.args.NoBlock) || s.args.Name == "salt-minion" {
		return nil // the job is only queued
	}
	after, err := s.args.statusOf(ctx, s.env, s.args.Name, s.args.Signature)
	if err == nil && after.running != (v != stop) {
		err = fmt.Errorf("it is %s after its %s", pick(after.running, "still running", "not running"), v)
	}
	return err
}

// setEnabled reports whether that changed anything. A static unit of systemd stays as it is.
func (s *service) setEnabled(ctx context.Context, w *host.Writer, out *module.Outcome, enabled bool) (changed bool, err error) {
	if s.enabled == enabled {
		return false, nil
	}
	if err := s.args.system(s.env).setEnabled(ctx, w, s.args.Name, enabled, s.args.options); err != nil {
		return false, fmt.Errorf("Failed when setting service %s to %s at boot: %w", s.args.Name, pick(enabled, "start", "not start"), err)
	}
	after, err := s.args.statusOf(ctx, s.env, s.args.Name, "")
	if err == nil && after.enabled == enabled {
		out.Changes.Set(s.args.Name, value.True)
	}
	return true, err
}

func bootSummary(name string, enabled, changed bool, condition string) string {
	return fmt.Sprintf("Service %s %s %s, and is %s", name, pick(changed, "has been", "is already"), pick(enabled, "enabled", "disabled"), condition)
}

// planBoot changes only whether the service starts at boot.
func (s *service) planBoot(enabled bool) module.Plan {
	plan := module.Plan{
		Pending: fmt.Sprintf("Service %s set to be %s", s.args.Name, pick(enabled, "enabled", "disabled")),
		Comment: bootSummary(s.args.Name, enabled, s.enabled != enabled, "in the desired state"),
	}
	if s.enabled != enabled {
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			_, err := s.setEnabled(ctx, w, out, enabled)
			return err
		})
	}
	return plan
}

func planEnabled(enabled bool) func(context.Context, *module.Env, nameArgs) (module.Plan, error) {
	return func(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
		s, err := inspect(ctx, env, runningArgs{Name: a.Name, options: a.options})
		switch {
		case err != nil || s.exists:
			return s.planBoot(enabled), err
		case enabled:
			return s.planAbsent("enabled", true), nil
		}
		return module.Unchanged("The named service %s is not available", a.Name), nil
	}
}

func planMasked(masked bool) func(context.Context, *module.Env, maskArgs) (module.Plan, error) {
	return func(_ context.Context, env *module.Env, a maskArgs) (module.Plan, error) {
		s, err := a.systemdOf(env, a.Name)
		prefix := pick(a.Runtime, "runtime ", "")
		outcome := prefix + pick(masked, "masked", "unmasked")
		if err != nil || s.isMasked(a.Name, a.Runtime) == masked {
			return module.Unchanged("Service %s %s already %s", a.Name, pick(masked, "is", "was"), outcome), err
		}
		plan := module.Plan{Pending: fmt.Sprintf("Service %s would be %s", a.Name, outcome), Comment: fmt.Sprintf("Service %s was %s", a.Name, outcome)}
		plan.Add(prefix+"masked", value.DictOf("old", !masked, "new", masked), func(ctx context.Context, w *host.Writer) error {
			return s.setMasked(ctx, w, a.Name, masked, a.Runtime)
		})
		return plan, nil
	}
}

type watchArgs struct {
	runningArgs
	Function string `arg:"sfun" default:"running" doc:"The function of the watching state."`
}

func planWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Plan, error) {
	if a.Function != "running" && a.Function != "dead" {
		return module.Plan{}, fmt.Errorf("Unable to trigger watch for service.%s", a.Function)
	}
	// Debian's init scripts work without systemd, so a watch still acts through them.
	if system, _ := initSystemOf(env).(systemd); system.offline {
		return planOffline(), nil
	}
	s, err := inspect(ctx, env, a.runningArgs)
	v, participle := restart, "restarted"
	switch {
	case err != nil || (a.Function == "dead" && !s.running):
		return module.Unchanged("Service is already stopped"), err
	case a.Function == "dead":
		v, participle = stop, "stopped"
	case !s.running:
		v, participle = start, "started"
	case a.Reload && a.Force:
		v, participle = forceReload, "forcefully reloaded"
	case a.Reload:
		v, participle = reload, "reloaded"
	}
	plan := module.Plan{Pending: "Service is set to be " + participle, Comment: "Service " + participle}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := s.control(ctx, w, v); err != nil {
			out.Changes.Set(a.Name, value.False) // The attempt may have stopped it.
			return fmt.Errorf("Failed to %s the service: %w", v, err)
		}
		out.Changes.Set(a.Name, value.True)
		return nil
	})
	return plan, nil
}

func planBeacon(ctx context.Context, env *module.Env, a tool.BeaconHook) (module.Plan, error) {
	if a.Function != "running" && a.Function != "dead" {
		return module.Plan{}, fmt.Errorf("service.%s does not work with the beacon state function", a.Function)
	}
	return a.Plan(ctx, env, "service", "services", value.DictOf("onchangeonly", true, "delay", 0, "emitatstartup", false))
}
