package pillar

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

type environmentArgs struct {
	Pillarenv string `arg:"pillarenv" doc:"Compile this environment's pillar afresh, and read that."`
	Saltenv   string `arg:"saltenv" doc:"Stands for pillarenv, if pillarenv_from_saltenv is set."`
}

// view is the pillar in memory, unless an environment was named.
func (a environmentArgs) view(ctx context.Context, env *module.Env) view {
	if a.Pillarenv == "" && a.Saltenv == "" {
		return inMemory(env)
	}
	return compile(ctx, env, a.request(env))
}

func (a environmentArgs) request(env *module.Env) module.PillarRequest {
	request := env.PillarRequest()
	if env.Config.Bool("pillarenv_from_saltenv") {
		request.Pillarenv = cmp.Or(a.Saltenv, request.Saltenv)
	}
	request.Pillarenv = cmp.Or(a.Pillarenv, request.Pillarenv)
	request.Override = nil
	return request
}

func compile(ctx context.Context, env *module.Env, request module.PillarRequest) view {
	data, err := env.Upstream.Pillar(ctx, request)
	return view{data, err}
}

// whole returns all of the pillar. One that lists its own errors is shown, so
// that the operator sees what is left of it, but the job fails.
func (v view) whole(env *module.Env) (*value.Dict, error) {
	const pillarFailure = 5
	if v.err == nil || !v.data.Has(pillar.ErrorsKey) {
		return v.data, v.err
	}
	env.Job.SetRetcode(pillarFailure)
	return v.data, nil
}

type itemsArgs struct {
	Keys       []string    `arg:"*args" doc:"Return only these keys, as pillar.item does."`
	Override   *value.Dict `arg:"pillar" doc:"Data to lay over the pillar."`
	Encryption string      `arg:"pillar_enc" doc:"The renderer that decrypts that data, such as gpg."`
	environmentArgs
}

func items(ctx context.Context, env *module.Env, a itemsArgs) (*value.Dict, error) {
	if len(a.Keys) > 0 {
		return item(ctx, env, itemArgs{Keys: a.Keys, delimiterArg: delimiterArg{":"}, environmentArgs: a.environmentArgs})
	}
	request := a.request(env)
	request.Override = a.Override
	if a.Override != nil && a.Encryption != "" {
		decrypted, err := pillar.Decrypt(ctx, env, a.Encryption, value.DeepCopy(a.Override))
		if err != nil {
			return nil, fmt.Errorf("decrypt the pillar override: %w", err)
		}
		request.Override, _ = decrypted.(*value.Dict)
	}
	return compile(ctx, env, request).whole(env)
}

func list(ctx context.Context, env *module.Env, a itemsArgs) ([]value.Value, error) {
	data, err := items(ctx, env, a)
	return data.Keys(), err
}

func obfuscate(ctx context.Context, env *module.Env, a itemsArgs) (value.Value, error) {
	data, err := items(ctx, env, a)
	if err != nil {
		return nil, err
	}
	return typesOf(data, 0), nil
}

func typesOf(v value.Value, depth int) value.Value {
	if d, isDict := v.(*value.Dict); isDict && depth < value.MaxDepth {
		types := value.NewDictSize(d.Len())
		for key, inner := range d.All() {
			types.Put(key, typesOf(inner, depth+1))
		}
		return types
	}
	if items, isList := value.Sequence(v); isList && depth < value.MaxDepth {
		types := value.NewList()
		for _, inner := range items {
			types.Append(typesOf(inner, depth+1))
		}
		return types
	}
	return value.Str("<" + v.TypeName() + ">")
}

type extArgs struct {
	External value.Value `arg:"external,required" doc:"One entry like those of ext_pillar, or its YAML."`
	Override *value.Dict `arg:"pillar" doc:"Data to lay over the pillar."`
}

func ext(ctx context.Context, env *module.Env, a extArgs) (*value.Dict, error) {
	if text, isText := a.External.(value.Str); isText {
		var err error
		if a.External, err = yaml.LoadString(string(text)); err != nil {
			return nil, err
		}
	}
	request := env.PillarRequest()
	request.Override = a.Override
	if request.External, _ = a.External.(*value.Dict); request.External == nil {
		return nil, errors.New("external must be a dictionary from a source's name to its settings")
	}
	return compile(ctx, env, request).whole(env)
}
