// Package event has the functions and states that send events, and the one that shows them.
package event

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the event functions and states.
func Module() module.Module {
	sendState := module.DefineState("event.send", "Send an event to the master.", planSend)
	return module.Module{
		Functions: []*module.Function{
			module.Action("event.send", "Send an event to the master or, without one, to this machine's bus.", send),
			module.Action("event.fire_master", "Send an event to the master.", fireMaster),
			module.Action("event.fire", "Put an event on this machine's own bus.", fire),
			module.Query("state.event", "Print the events of this machine's bus as they come.", func(ctx context.Context, env *module.Env, a WatchArgs) (value.Value, error) {
				return value.None, a.Print(ctx, env, os.Stdout)
			}),
		},
		States: []*module.State{
			sendState, sendState.Alias("event.fire_master"), sendState.Alias("event.mod_watch"),
			module.DefineState("event.wait", "Send an event only when a watched state changes.", func(context.Context, *module.Env, stateArgs) (module.Plan, error) {
				return module.Plan{}, nil
			}),
		},
	}
}

// content is the data of an event, and what to add to it.
type content struct {
	Data       value.Value `arg:"data" doc:"A mapping to send."`
	_          struct{}    `arg:"preload,unsupported"`
	WithEnv    value.Value `arg:"with_env" doc:"Add the environment's variables: all, or those in a list."`
	WithGrains value.Value `arg:"with_grains" doc:"Add the grains: all, or those in a list."`
	WithPillar value.Value `arg:"with_pillar" doc:"Add the pillar: all, or the keys in a list."`
	WithOpts   bool        `arg:"with_env_opts" doc:"Add saltenv and pillarenv."`
	Further    *value.Dict `arg:"**kwargs" doc:"Further entries of the data."`
}

func (c content) gather(env *module.Env) (*value.Dict, error) {
	data := value.NewDict()
	add := func(key string, choice value.Value, all *value.Dict) {
		if names, isList := value.Sequence(choice); isList && len(names) > 0 {
			chosen := data.Child(key)
			for _, name := range names {
				if item, ok := all.Lookup(name); ok {
					chosen.Put(name, item)
				}
			}
		} else if value.Truth(choice) {
			data.Set(key, all)
		}
	}
	variables := value.NewDict()
	for _, variable := range env.Host.Environ() {
		name, text, _ := strings.Cut(variable, "=")
		variables.Set(name, value.Str(text))
	}
	add("environ", c.WithEnv, variables)
	add("grains", c.WithGrains, env.Grains)
	add("pillar", c.WithPillar, env.Pillar)
	if c.WithOpts {
		data.Update(value.DictOf("saltenv", env.Config.Get("saltenv"), "pillarenv", env.Config.Get("pillarenv")))
	}
	given, isDict := c.Data.(*value.Dict)
	if !isDict && value.Truth(c.Data) {
		return nil, fmt.Errorf("an event's data must be a mapping, not a %s", c.Data.TypeName())
	}
	data.Update(c.Further)
	data.Update(given)
	return data, nil
}

func (c content) send(ctx context.Context, env *module.Env, tag string) error {
	data, err := c.gather(env)
	if err != nil {
		return err
	}
	return env.Upstream.FireEvent(ctx, tag, data)
}

type sendArgs struct {
	Tag string `arg:"tag,required" doc:"The event's tag."`
	content
}

func send(ctx context.Context, env *module.Env, _ *host.Writer, a sendArgs) (bool, error) {
	return true, a.send(ctx, env, a.Tag)
}

type fireArgs struct {
	Data *value.Dict `arg:"data" doc:"A mapping to send."`
	Tag  string      `arg:"tag,required" doc:"The event's tag."`
	_    struct{}    `arg:"preload,unsupported"`
}

func fireMaster(ctx context.Context, env *module.Env, _ *host.Writer, a fireArgs) (bool, error) {
	if uplink.MasterOf(env) == nil {
		env.Log.WarnContext(ctx, "The event "+a.Tag+" was not sent, since there is no master")
		return false, nil
	}
	return true, env.Upstream.FireEvent(ctx, a.Tag, a.Data.Copy())
}

func fire(ctx context.Context, env *module.Env, _ *host.Writer, a fireArgs) (bool, error) {
	err := control.ClientOf(env.Config).Fire(ctx, a.Tag, a.Data)
	if errors.Is(err, control.ErrUnreachable) {
		env.Log.WarnContext(ctx, "The event "+a.Tag+" was not sent: "+err.Error())
		return false, nil
	}
	return true, err
}

type stateArgs struct {
	Name        string `arg:"name,required" doc:"The event's tag."`
	ShowChanged bool   `arg:"show_changed" default:"true" doc:"Report the event as a change."`
	Watcher     string `arg:"sfun" doc:"Set by a watch: the state's own function, which is added to the data."`
	content
}

func planSend(_ context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	plan := module.Plan{Comment: "Event fired", Pending: "Event would have been fired"}
	if a.Watcher != "" {
		a.Further.Set("sfun", value.Str(a.Watcher))
	}
	if a.ShowChanged {
		plan.Changes = value.DictOf("tag", a.Name, "data", value.OrNone(a.Data))
	}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		err := a.send(ctx, env, a.Name)
		if err == nil {
			out.Changes.Update(plan.Changes)
		}
		return err
	})
	return plan, nil
}
