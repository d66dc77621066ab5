package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type nameArgs struct {
	Name string `arg:"name,required" doc:"The service."`
	options
}

type action = func(context.Context, *module.Env, *host.Writer, nameArgs) (bool, error)

func controlling(v verb) action {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a nameArgs) (bool, error) {
		if err := checkName(a.Name); err != nil {
			return false, err
		}
		return true, a.system(env).control(ctx, w, a.Name, v, a.options)
	}
}

func enabling(enabled bool) action {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a nameArgs) (bool, error) {
		if err := checkName(a.Name); err != nil {
			return false, err
		}
		return true, a.system(env).setEnabled(ctx, w, a.Name, enabled, a.options)
	}
}

func asking(question func(status) bool) func(context.Context, *module.Env, nameArgs) (bool, error) {
	return func(ctx context.Context, env *module.Env, a nameArgs) (bool, error) {
		s, err := a.statusOf(ctx, env, a.Name, "")
		return question(s), err
	}
}

func isDisabled(s status) bool { return s.exists && !s.enabled }

type statusArgs struct {
	module.Lenient
	Name      string `arg:"name,required" doc:"The service, or a glob."`
	Signature string `arg:"sig" doc:"Without systemd: look for a process whose command line matches this instead."`
}

func isRunning(ctx context.Context, env *module.Env, a statusArgs) (value.Value, error) {
	if !match.IsGlob(a.Name) {
		s, err := rootArg{}.statusOf(ctx, env, a.Name, a.Signature)
		return value.Bool(s.running), err
	}
	names, err := listAll(ctx, env, options{})
	byName := value.NewDict()
	for _, name := range names {
		if match.Glob(a.Name, name) && !strings.HasSuffix(name, "@") {
			s, err := rootArg{}.statusOf(ctx, env, name, "")
			if err != nil {
				return nil, err
			}
			byName.Set(name, value.Bool(s.running))
		}
	}
	return byName, err
}

func listAll(ctx context.Context, env *module.Env, o options) ([]string, error) {
	names, err := o.system(env).list(ctx)
	slices.Sort(names)
	return slices.Compact(names), err
}

// listing lists the services of which has is true. For systemd's units it goes
// by their state instead, which takes one command for them all.
func listing(unitState string, has func(status) bool) func(context.Context, *module.Env, options) ([]string, error) {
	return func(ctx context.Context, env *module.Env, o options) (chosen []string, err error) {
		var units map[string]string
		if s, ok := o.system(env).(systemd); ok {
			if units, err = s.unitFiles(ctx); err != nil {
				return nil, err
			}
		}
		names, err := listAll(ctx, env, o)
		for _, name := range names {
			matches := units[name] == unitState
			if units[name] == "" || units[name] == "generated" {
				s, err := o.statusOf(ctx, env, name, "")
				if err != nil {
					return nil, err
				}
				matches = has(s)
			}
			if matches {
				chosen = append(chosen, name)
			}
		}
		return chosen, err
	}
}

func listRunning(ctx context.Context, env *module.Env, o options) (names []string, err error) {
	if err := o.checkBooted(); err != nil {
		return nil, err
	}
	if _, ok := initSystemOf(env).(systemd); !ok {
		return listing("running", func(s status) bool { return s.running })(ctx, env, o)
	}
	out, err := env.Host.Output(ctx, host.Cmd("systemctl", "list-units", "--state=running", "--plain", "--full", "--no-legend", "--no-pager"))
	for line := range strings.Lines(out) {
		if unit, _, _ := strings.Cut(strings.TrimSpace(line), " "); unitName(unit) == unit {
			names = append(names, strings.TrimSuffix(unit, ".service"))
		}
	}
	slices.Sort(names)
	return names, err
}

func isOffline(_ context.Context, env *module.Env, _ module.NoArgs) (bool, error) {
	return systemdIsIdle(env), nil
}

// systemdOf is for what only systemd does. Its files can be changed whenever it is installed.
func (a rootArg) systemdOf(env *module.Env, name string) (systemd, error) {
	if env.Host.Which("systemctl") == "" {
		return systemd{}, errors.New("Service masking and unit properties need systemd, which this minion lacks")
	}
	return systemd{h: env.Host, root: a.Root}, checkName(name)
}

func show(ctx context.Context, env *module.Env, a nameArgs) (*value.Dict, error) {
	s, err := a.systemdOf(env, a.Name)
	if err = cmp.Or(err, a.checkBooted()); err != nil {
		return nil, err
	}
	properties, err := s.properties(ctx, a.Name)
	shown, _ := value.Of(properties).(*value.Dict)
	for key, text := range properties {
		switch {
		case key == "Before" || key == "After" || key == "Wants":
			shown.Set(key, value.Of(strings.Fields(text)))
		case strings.HasPrefix(text, "{"): // such as "{ path=/bin/x ; argv[]=/bin/x -d }"
			fields := shown.Child(key)
			for field := range strings.SplitSeq(strings.Trim(text, "{} "), " ; ") {
				name, setting, _ := strings.Cut(field, "=")
				fields.Set(name, value.Str(setting))
			}
		}
	}
	return shown, err
}

type maskArgs struct {
	Name    string `arg:"name,required" doc:"The unit."`
	Runtime bool   `arg:"runtime" doc:"The mask that lasts only until the next boot."`
	rootArg
}

func isMasked(_ context.Context, env *module.Env, a maskArgs) (bool, error) {
	s, err := a.systemdOf(env, a.Name)
	return err == nil && s.isMasked(a.Name, a.Runtime), err
}

func masking(masked bool) func(context.Context, *module.Env, *host.Writer, maskArgs) (bool, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a maskArgs) (bool, error) {
		s, err := a.systemdOf(env, a.Name)
		if err != nil {
			return false, err
		}
		return true, s.setMasked(ctx, w, a.Name, masked, a.Runtime)
	}
}

func reloadUnits(ctx context.Context, _ *module.Env, w *host.Writer, _ module.NoArgs) (bool, error) {
	return true, systemd{}.reloadUnits(ctx, w)
}

func listPrograms(ctx context.Context, env *module.Env, o options) (*value.Dict, error) {
	names, err := listAll(ctx, env, o)
	programs := value.NewDict()
	for _, name := range names {
		if strings.HasSuffix(name, "@") || !strings.HasSuffix(unitName(name), ".service") {
			continue // a template, or no service
		}
		shown, err := show(ctx, env, nameArgs{name, o})
		if err != nil {
			return nil, err
		}
		if path := shown.Dict("ExecStart").Get("path"); path != nil {
			programs.Set(name, path)
		}
	}
	return programs, err
}
