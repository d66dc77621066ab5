package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// A job's status, as Salt numbers it.
const (
	retcodeCompile = 1
	retcodeStates  = 2
	retcodePillar  = 5
)

// scopeArgs choose the environment and the pillar of one call.
type scopeArgs struct {
	Test        value.Value `arg:"test,alias=Test,alias=TEST" doc:"Report what would change, and change nothing. Only False turns off a dry run that the configuration asks for."`
	Queue       value.Value `arg:"queue" doc:"Wait for a run that is under way. A number waits only while fewer runs than that are ahead."`
	Concurrent  bool        `arg:"concurrent" doc:"Run although another run is under way."`
	Saltenv     string      `arg:"saltenv" doc:"The environment of the states."`
	Pillarenv   string      `arg:"pillarenv" doc:"The only environment to take pillar from."`
	Pillar      value.Value `arg:"pillar" doc:"Pillar to lay over the minion's own."`
	PillarEnc   string      `arg:"pillar_enc" doc:"The renderer that decrypts the pillar argument, such as gpg."`
	Localconfig string      `arg:"localconfig" doc:"A configuration file to lay over the minion's own."`
	Mock        bool        `arg:"mock" doc:"Follow requisites and guards, but call no state."`
	StateEvents *bool       `arg:"state_events" doc:"Send an event as each state ends."`
}

// pillarError is a pillar that did not compile.
type pillarError struct{ error }

// localUpstream is that of a node without a master, whose roots a localconfig may change.
type localUpstream interface {
	Reconfigured(env *module.Env) (module.Upstream, error)
}

// scope returns the Env that the arguments ask for.
func (a scopeArgs) scope(ctx context.Context, outer *module.Env) (*module.Env, error) {
	settings, err := a.settings(outer)
	if err != nil {
		return nil, err
	}
	env := *outer
	env.Config, env.Turn = outer.Config.With(settings), nil
	if local, ok := env.Upstream.(localUpstream); ok && a.Localconfig != "" {
		if env.Upstream, err = local.Reconfigured(&env); err != nil {
			return nil, err
		}
	}
	if value.Truth(a.Pillar) {
		if env.PillarOverride, err = a.override(ctx, &env); err != nil {
			return nil, err
		}
	}
	if env.PillarIsKept || value.Truth(a.Pillar) || env.Config.Text("pillarenv") != outer.Config.Text("pillarenv") {
		env.PillarIsKept = false
		env.Pillar, env.PillarErr = env.Upstream.Pillar(ctx, env.PillarRequest())
	}
	if env.PillarErr != nil {
		return nil, pillarError{env.PillarErr}
	}
	return &env, nil
}

func (a scopeArgs) settings(env *module.Env) (*value.Dict, error) {
	settings := value.NewDict()
	if a.Localconfig != "" {
		var err error
		if settings, err = config.ReadFile(a.Localconfig); err != nil {
			return nil, err
		}
	}
	dry := a.Test != value.False
	if value.IsNone(a.Test) {
		dry = env.Config.Bool("test") || value.Truth(settings.Get("test")) || env.Grains.Get("test") == value.True || env.Pillar.Get("test") == value.True
	}
	settings.Set("test", value.Bool(dry))
	if a.Saltenv != "" {
		if env.Config.Bool("lock_saltenv") && a.Saltenv != env.Config.Text("saltenv") {
			return nil, errors.New("lock_saltenv is enabled, saltenv cannot be changed")
		}
		settings.Set("saltenv", value.Str(a.Saltenv))
	}
	pillarenv := a.Pillarenv
	if env.Config.Bool("pillarenv_from_saltenv") {
		pillarenv = cmp.Or(pillarenv, a.Saltenv)
	}
	if pillarenv != "" {
		settings.Set("pillarenv", value.Str(pillarenv))
	}
	if a.StateEvents != nil {
		settings.Set("state_events", value.Bool(*a.StateEvents))
	}
	return settings, nil
}

func (a scopeArgs) override(ctx context.Context, env *module.Env) (*value.Dict, error) {
	data := a.Pillar
	if a.PillarEnc != "" {
		var err error
		if data, err = render.Decrypt(ctx, env, a.PillarEnc, data); err != nil {
			return nil, fmt.Errorf("decrypt the pillar argument: %w", err)
		}
		if text, ok := data.(value.Str); ok {
			data, _ = yaml.LoadString(string(text)) // its error would quote the secret; nil is refused below
		}
	}
	override, ok := data.(*value.Dict)
	if !ok {
		return nil, errors.New("Pillar data must be formatted as a dictionary, unless pillar_enc is specified.")
	}
	return override, nil
}

// within calls do in the scope of the arguments. As in Salt, what keeps states
// from compiling is a list of messages and a status, not an error.
func (a scopeArgs) within(ctx context.Context, outer *module.Env, do func(*module.Env) (any, error)) (value.Value, error) {
	env, err := a.scope(ctx, outer)
	if broken, ok := errors.AsType[pillarError](err); ok {
		outer.Job.SetRetcode(retcodePillar)
		return messages(errors.Join(errors.New("Pillar failed to render with the following messages:"), broken.error)), nil
	} else if err != nil {
		return nil, err
	}
	result, err := do(env)
	switch {
	case ctx.Err() != nil && result == nil:
		return nil, context.Cause(ctx)
	case err != nil:
		outer.Job.SetRetcode(retcodeCompile)
		return messages(err), nil
	}
	outer.Job.SetRetcode(0)
	if run, ok := result.(interface{ Failed() bool }); ok && (run.Failed() || ctx.Err() != nil) {
		outer.Job.SetRetcode(retcodeStates)
	}
	return value.Of(result), nil
}

func messages(err error) value.Value {
	masked, _ := secret.MaskValue(value.Of(diag.Messages(err)))
	return masked
}
