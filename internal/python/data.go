package python

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Render returns what the run function of a source text returns. name is for messages.
func Render(ctx context.Context, env *module.Env, name, text, saltenv, sls string, variables *value.Dict) (value.Value, error) {
	return caller{env: env}.ask(ctx, "render", name, text, saltenv, sls, variables.Copy())
}

// RenderObjects returns the states that a source text declares for the pyobjects renderer.
func RenderObjects(ctx context.Context, env *module.Env, name, text, saltenv, sls string) (value.Value, error) {
	return caller{env: env}.ask(ctx, "render_objects", name, text, saltenv, sls)
}

// LoadGrains returns the grains of the plug-ins. One that fails is only logged, or no mended one could be synced.
func LoadGrains(ctx context.Context, env *module.Env) *value.Dict {
	grains := value.NewDict()
	for _, file := range indexOf(env, Grains).files {
		answer, err := caller{env: env}.ask(ctx, "compute_grains", file.path)
		if err != nil {
			env.Log.ErrorContext(ctx, fmt.Sprintf("The grains of %s are missing: %v", file.path, err))
		}
		found, _ := answer.(*value.Dict)
		grains.Update(found)
	}
	return grains
}

// ExternalPillar calls the pillar source of that name with its settings. It reports false if there is none.
func ExternalPillar(ctx context.Context, env *module.Env, name string, settings value.Value, pillar *value.Dict) (data *value.Dict, exists bool, err error) {
	source, exists := Pillar.Find(env, name)
	if !exists {
		return nil, false, nil
	}
	positional := value.NewList(value.Str(env.Config.ID()), pillar)
	keywords := value.NewDict()
	if mapping, ok := settings.(*value.Dict); ok {
		keywords = mapping
	} else if items, ok := value.Sequence(settings); ok {
		positional.Items = append(positional.Items, items...)
	} else {
		positional.Append(settings)
	}
	answer, err := source.CallWith(ctx, env, "ext_pillar", module.Args{Positional: positional.Items, Keywords: keywords})
	if data, _ = answer.(*value.Dict); data == nil && value.Truth(answer) {
		err = fmt.Errorf("it returned a %s, not a dict", answer.TypeName())
	}
	return data.Copy(), true, err
}
