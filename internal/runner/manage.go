package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
	"github.com/brine-cm/brine/internal/wire"
)

func manageFunctions() []*module.Function {
	functions := []*module.Function{
		module.Query("manage.status", "Return which minions answer a ping, and which do not.", status),
		module.Query("manage.up", "Return the minions that answer a ping.", up),
		module.Action("manage.down", "Return the minions that do not answer a ping.", down),
		module.Query("manage.versions", "Return the minions by their release of Brine, against the master's.", versions),
	}
	for _, name := range []string{"present", "alived", "joined", "allowed", "reaped", "list_state"} {
		functions = append(functions, module.Query("manage."+name, "Return the minions that are connected, without asking them.", presence(true)))
	}
	for _, name := range []string{"not_present", "not_alived", "not_joined", "not_allowed", "not_reaped", "list_not_state"} {
		functions = append(functions, module.Query("manage."+name, "Return the accepted minions that are not connected.", presence(false)))
	}
	return functions
}

type pingArgs struct {
	Target  value.Value `arg:"tgt" doc:"The minions to ask; all, if not given."`
	Kind    string      `arg:"tgt_type" default:"glob" doc:"The matcher that reads the target."`
	Timeout *int        `arg:"timeout" doc:"In place of the setting."`
	Gather  *int        `arg:"gather_job_timeout" doc:"In place of the setting."`
}

// ask calls a function without arguments. It returns the answers, and the minions that gave none.
func (a pingArgs) ask(ctx context.Context, env *module.Env, function string) (answers *value.Dict, silent []wire.MinionID, err error) {
	cfg := env.Config.With(nil)
	for key, seconds := range map[string]*int{"timeout": a.Timeout, "gather_job_timeout": a.Gather} {
		if seconds != nil && *seconds > 0 {
			cfg.Opts.Set(key, value.Int(*seconds))
		}
	}
	if value.IsNone(a.Target) {
		a.Target = value.Str("*")
	}
	answers, silent = value.NewDict(), []wire.MinionID{}
	err = master(env).Run(ctx, control.NewRequest(cfg, a.Kind, a.Target, wire.NewCall(function, module.Args{})), func(update control.Update) error {
		if update.Return != nil && update.Return.Missing != "" {
			silent = append(silent, update.Minion)
		} else if update.Return != nil {
			answers.Set(string(update.Minion), update.Return.Shown())
		}
		return nil
	})
	slices.Sort(silent)
	if errors.Is(err, control.ErrNoMatch) {
		err = nil
	}
	return answers, silent, err
}

type statusArgs struct {
	Output bool `arg:"output" default:"true" doc:"Accepted for Salt's sake."`
	pingArgs
}

func status(ctx context.Context, env *module.Env, a statusArgs) (*value.Dict, error) {
	answers, silent, err := a.ask(ctx, env, "test.ping")
	answered := []string{}
	for id := range answers.Named() {
		answered = append(answered, id)
	}
	slices.Sort(answered)
	return value.DictOf("up", answered, "down", silent), err
}

func up(ctx context.Context, env *module.Env, a pingArgs) (value.Value, error) {
	both, err := status(ctx, env, statusArgs{pingArgs: a})
	return both.Get("up"), err
}

type downArgs struct {
	RemoveKeys bool `arg:"removekeys" doc:"Delete their keys too."`
	pingArgs
}

func down(ctx context.Context, env *module.Env, w *host.Writer, a downArgs) ([]wire.MinionID, error) {
	_, silent, err := a.ask(ctx, env, "test.ping")
	if err != nil || !a.RemoveKeys {
		return silent, err
	}
	_, err = keyChange{act: "delete"}.run(ctx, env, w, changeArgs{Match: value.DictOf(string(keys.Accepted), silent)})
	return silent, err
}

func versions(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	answers, silent, err := pingArgs{Kind: "glob"}.ask(ctx, env, "test.versions_information")
	groups := value.DictOf("Master", version.Brine)
	file := func(heading, id string, release value.Value) { groups.Child(heading).Set(id, release) }
	for id, report := range answers.Named() {
		if release := value.Traverse(report, "Salt Version:Brine", ":"); release == value.Str(version.Brine) {
			file("Up to date", id, release)
		} else if release == nil {
			file("Minion runs Salt", id, value.OrNone(value.Traverse(report, "Salt Version:Salt", ":")))
		} else {
			file("Minion differs from master", id, value.Of(release))
		}
	}
	for _, id := range silent {
		file("Minion offline", string(id), value.False)
	}
	return groups, err
}

type presenceArgs struct {
	Subset []string `arg:"subset" doc:"Only among these minions."`
	ShowIP bool     `arg:"show_ip" doc:"Return each with the address that it connects from."`
}

func presence(wantConnected bool) func(context.Context, *module.Env, presenceArgs) (value.Value, error) {
	return func(ctx context.Context, env *module.Env, a presenceArgs) (value.Value, error) {
		request := control.NewRequest(env.Config, "glob", value.Str("*"))
		if len(a.Subset) > 0 {
			request = control.NewRequest(env.Config, "list", value.Of(a.Subset))
		}
		all, err := master(env).Resolve(ctx, request)
		switch {
		case !wantConnected:
			return value.Of(all.Down), err
		case a.ShowIP:
			addresses := value.NewDict()
			for _, id := range all.Connected() {
				addresses.Set(string(id), value.Str(all.Addresses[id]))
			}
			return addresses, err
		}
		return value.Of(all.Connected()), err
	}
}
