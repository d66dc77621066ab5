// Package pillar compiles a minion's pillar: it renders the files that the top
// file selects, merges them with external sources and decrypts the result.
package pillar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// ErrorsKey is where an incomplete pillar lists what went wrong.
const ErrorsKey = "_errors"

// dynamicEnv, as a key of pillar_roots, stands for whichever environment is asked for.
const dynamicEnv = "__env__"

// Compile builds the pillar of the minion env.Config names. env.Upstream must
// serve the pillar roots.
//
// The error joins every failure. With it comes what did compile, and the
// failures under [ErrorsKey]: that is for showing to an operator, never for running states.
func Compile(ctx context.Context, env *module.Env, request module.PillarRequest) (*value.Dict, error) {
	c := newCompiler(env, request)
	c.chooseStrategy(ctx)
	configured := c.configured(ctx)
	c.env.Pillar.Update(value.DeepCopy(configured))
	pillar := c.merge(value.NewDict(), request.Override)
	if c.env.Config.Bool("ext_pillar_first") {
		c.env.Pillar.Update(c.addExternal(ctx, value.NewDict()))
		pillar = c.merge(value.DeepCopy(c.env.Pillar), c.addFiles(ctx, pillar))
	} else {
		pillar = c.addExternal(ctx, c.addFiles(ctx, pillar))
	}
	if c.env.Config.Bool("pillar_opts") {
		pillar.Set("master", c.settings())
	}
	if configured.Len() > 0 {
		pillar = c.merge(configured, pillar)
	}
	pillar = c.merge(pillar, request.Override)
	c.decryptListed(ctx, pillar)
	NoteSecrets(c.env.Config, pillar)
	err := errors.Join(c.failures...)
	if err != nil {
		pillar.Set(ErrorsKey, value.Of(diag.Messages(err)))
	}
	return pillar, err
}

// Top returns the top file as it renders for the minion. env is as for [Compile].
func Top(ctx context.Context, env *module.Env, request module.PillarRequest) (*value.Dict, error) {
	c := newCompiler(env, request)
	return c.readTop(ctx), errors.Join(c.failures...)
}

// compiler is the state of one compilation.
type compiler struct {
	env      *module.Env // what the pillar's templates see
	request  module.PillarRequest
	strategy string
	files    *render.Tree
	failures []error
}

func newCompiler(env *module.Env, request module.PillarRequest) *compiler {
	if env.Config.Bool("pillarenv_from_saltenv") {
		request.Pillarenv = cmp.Or(request.Pillarenv, request.Saltenv)
	}
	inner := *env
	inner.Config = env.Config.With(value.DictOf(
		"saltenv", orNone(request.Saltenv), "pillarenv", orNone(request.Pillarenv),
		"minion_id", env.Config.ID(), "file_client", "local",
	))
	inner.Grains = request.Grains.Copy()
	inner.Pillar = value.NewDict()
	inner.PillarErr, inner.PillarOverride, inner.Turn = nil, nil, nil
	inner.Upstream = midCompile{env.Upstream, inner.Pillar}
	c := &compiler{request: request}
	c.readFrom(&inner)
	return c
}

// readFrom makes env, and the files that it serves, those of the compilation.
func (c *compiler) readFrom(env *module.Env) {
	c.env = env
	c.files = render.NewTree(env, func(saltenv string, err error) {
		c.failf("Listing the pillar environment '%s' failed: %w", saltenv, err)
	})
}

func orNone(text string) value.Value {
	if text == "" {
		return value.None
	}
	return value.Str(text)
}

// midCompile keeps a pillar file that calls pillar.items from starting a compilation without end.
type midCompile struct {
	module.Upstream
	known *value.Dict
}

func (u midCompile) Pillar(context.Context, module.PillarRequest) (*value.Dict, error) {
	return u.known, nil
}

// activeEnv is the one environment that stands for this compilation.
func (c *compiler) activeEnv() string { return cmp.Or(c.request.Pillarenv, c.request.Saltenv, "base") }

// environments lists those that have roots, base first.
func (c *compiler) environments() []string {
	var names []string
	for name := range c.env.Config.Dict("pillar_roots").Named() {
		if name == dynamicEnv {
			name = c.activeEnv()
		}
		switch {
		case slices.Contains(names, name):
		case name == "base":
			names = slices.Insert(names, 0, name)
		default:
			names = append(names, name)
		}
	}
	return names
}

// configured returns the setting "pillar" of a minion without a master, which lies under all else.
func (c *compiler) configured(ctx context.Context) *value.Dict {
	data := c.env.Config.Dict("pillar")
	if data.Len() == 0 || c.env.Config.Text("__role") == "master" || !c.env.Config.Bool("ssh_merge_pillar") {
		return value.NewDict()
	}
	trace(ctx, Layer{Source: "the setting 'pillar'", Data: data}, nil)
	return value.DeepCopy(data)
}

// settings is what pillar_opts adds.
func (c *compiler) settings() *value.Dict {
	settings := value.DeepCopy(c.env.Config.Opts)
	settings.Delete("grains")
	settings.Delete("pillar")
	settings.Set("saltversion", c.env.Grains.Get("saltversion"))
	return settings
}

func (c *compiler) chooseStrategy(ctx context.Context) {
	c.strategy = c.env.Config.Text("pillar_source_merging_strategy")
	switch c.strategy {
	case "recurse", "aggregate", "overwrite", "none":
	case "smart", "":
		if renderer := c.env.Config.Text("renderer"); strings.HasSuffix(renderer, "yamlex") || strings.HasPrefix(renderer, "yamlex_") {
			c.strategy = "aggregate"
		}
	default:
		c.env.Log.WarnContext(ctx, fmt.Sprintf("pillar_source_merging_strategy '%s' is unknown, so 'recurse' is used", c.strategy))
	}
}

// merge lays over on under. It may change under, but never over, then or later.
func (c *compiler) merge(under, over *value.Dict) *value.Dict {
	switch {
	case over.Len() == 0:
	case c.strategy == "aggregate":
		under, _ = yaml.Aggregate(under, over, 1).(*value.Dict)
	case c.strategy == "overwrite":
		under.Update(value.DeepCopy(over))
	default:
		value.Merge(under, value.DeepCopy(over), c.strategy != "none" && c.env.Config.Bool("pillar_merge_lists"))
	}
	return under
}

func (c *compiler) failf(format string, args ...any) {
	c.failures = append(c.failures, fmt.Errorf(format, args...))
}

// failRender records that something did not render. Pillar holds secrets, and
// its errors travel to the minion and to job results, so unless
// pillar_safe_render_error is off they get only the place, and the log the cause.
func (c *compiler) failRender(ctx context.Context, what string, err error) {
	if safe := c.env.Config.Get("pillar_safe_render_error"); safe != nil && !value.Truth(safe) {
		c.failf("%s failed, render error:\n%w", what, err)
		return
	}
	place, cause := "", err.Error()
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
		cause = strings.TrimSuffix(problem.Summary+"; "+problem.Advice(), "; ")
		if problem.Span.Source != nil {
			place = " at " + problem.Span.String()
		}
	}
	c.env.Log.ErrorContext(ctx, what+" failed"+place+": "+cause)
	c.failf("%s failed. Please see master log for details.%s", what, strings.Replace(place, " at", " The error is at", 1))
}
