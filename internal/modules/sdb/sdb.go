// Package sdb has the functions that resolve sdb://PROFILE/KEY, a reference to
// a value kept outside the configuration. A profile is a setting or a pillar
// key, and names a driver: env, yaml, or a plug-in.
package sdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/random"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Module returns the sdb functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("sdb.get", "Return the value that an sdb:// reference stands for.", get),
		module.Action("sdb.set", "Store a value under an sdb:// reference.", set),
		module.Action("sdb.delete", "Remove the value under an sdb:// reference.", remove),
		module.Action("sdb.get_or_set_hash", "Return a value, and first store a random one if there is none.", getOrSetHash),
	}}
}

// reference is a key in the store that a profile describes.
type reference struct {
	profile *value.Dict
	driver  string
	key     string
	plugin  *python.Plugin // nil for a built-in driver
}

func parse(env *module.Env, uri value.Value) (reference, error) {
	rest, isReference := strings.CutPrefix(value.Text(uri), "sdb://")
	name, key, _ := strings.Cut(rest, "/")
	if !isReference || key == "" {
		return reference{}, errors.New("an sdb reference has the form sdb://PROFILE/KEY")
	}
	profile := env.Config.Dict(name)
	if profile.Len() == 0 {
		profile = env.Pillar.Dict(name)
	}
	if !profile.Has("driver") {
		return reference{}, fmt.Errorf("neither the configuration nor the pillar has an sdb profile '%s' with a driver", name)
	}
	r := reference{profile: profile, driver: profile.Text("driver"), key: key}
	if plugin, exists := python.SDB.Find(env, r.driver); exists {
		r.plugin = &plugin
	}
	return r, nil
}

// ask calls the plug-in's get, set or delete.
func (r reference) ask(ctx context.Context, env *module.Env, function string, rest ...value.Value) (value.Value, error) {
	if !r.plugin.Has(function) {
		return nil, fmt.Errorf("the sdb driver '%s' has no function %s", r.driver, function)
	}
	args := module.Args{Positional: append([]value.Value{value.Str(r.key)}, rest...), Keywords: value.DictOf("profile", r.profile)}
	return r.plugin.CallWith(ctx, env, function, args)
}

func (r reference) cannot(verb string) error {
	if r.driver == "env" || r.driver == "yaml" {
		return fmt.Errorf("the sdb driver '%s' cannot %s values", r.driver, verb)
	}
	return fmt.Errorf("the sdb driver '%s' is not supported; there are env, yaml, and those of _sdb and of extensions", r.driver)
}

func (r reference) read(ctx context.Context, env *module.Env) (value.Value, error) {
	found, err := r.lookUp(ctx, env)
	secret.Note(found)
	return found, err
}

func (r reference) lookUp(ctx context.Context, env *module.Env) (value.Value, error) {
	if r.plugin != nil {
		return r.ask(ctx, env, "get")
	}
	switch r.driver {
	case "env":
		if text, isSet := env.Host.LookupEnv(r.key); isSet {
			return value.Str(text), nil
		}
		return value.None, nil
	case "yaml":
		data, err := r.mergeFiles(ctx, env)
		found := value.OrNone(value.Traverse(data, r.key, ":"))
		if err != nil || !value.Truth(r.profile.Get("gpg")) {
			return found, err
		}
		return render.Decrypt(ctx, env, "gpg", found)
	}
	return nil, r.cannot("read")
}

func (r reference) mergeFiles(ctx context.Context, env *module.Env) (*value.Dict, error) {
	merged, how := value.NewDict(), r.profile.Dict("merge")
	for _, path := range value.Strings(r.profile.Get("files")) {
		text, err := env.Host.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			env.Log.WarnContext(ctx, "sdb: "+err.Error())
			continue
		} else if err != nil {
			return nil, err
		}
		loaded, err := yaml.Standard.Load(&diag.Source{Name: path, Text: string(text)})
		if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
			return nil, fmt.Errorf("%s: invalid YAML", problem.Span) // an excerpt would show the secret
		}
		data, isDict := loaded.(*value.Dict)
		switch {
		case !isDict && !value.IsNone(loaded):
			return nil, fmt.Errorf("%s does not hold a mapping", path)
		case how.Text("strategy") == "overwrite":
			merged.Update(data)
		default:
			value.Merge(merged, data, value.Truth(how.Get("merge_lists")))
		}
	}
	return merged, nil
}

// write returns the value in force. A variable that is set already keeps its own.
func (r reference) write(ctx context.Context, env *module.Env, w *host.Writer, v value.Value) (value.Value, error) {
	secret.Note(v)
	if r.plugin != nil {
		return r.ask(ctx, env, "set", v)
	}
	if r.driver != "env" {
		return nil, r.cannot("store")
	}
	if _, isSet := w.LookupEnv(r.key); !isSet {
		w.Setenv(r.key, value.String(v))
	}
	return value.Str(w.Getenv(r.key)), nil
}

type uriArg struct {
	URI value.Value `arg:"uri,required" doc:"The reference: sdb://PROFILE/KEY."`
}

type getArgs struct {
	uriArg
	Strict bool `arg:"strict" doc:"Fail on what is not a reference to a known profile, rather than return it as it is."`
}

func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	r, err := parse(env, a.URI)
	switch {
	case err == nil:
		return r.read(ctx, env)
	case a.Strict:
		return nil, err
	}
	return a.URI, nil
}

type setArgs struct {
	uriArg
	Value value.Value `arg:"value,required" doc:"The value."`
}

func set(ctx context.Context, env *module.Env, w *host.Writer, a setArgs) (value.Value, error) {
	r, err := parse(env, a.URI)
	if err != nil {
		return nil, err
	}
	return r.write(ctx, env, w, a.Value)
}

func remove(ctx context.Context, env *module.Env, _ *host.Writer, a uriArg) (value.Value, error) {
	r, err := parse(env, a.URI)
	if err != nil {
		return nil, err
	}
	if r.plugin != nil {
		return r.ask(ctx, env, "delete")
	}
	return nil, r.cannot("delete")
}

type hashArgs struct {
	uriArg
	Length int    `arg:"length" default:"8" doc:"The length of a new value."`
	Chars  string `arg:"chars" default:"abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)" doc:"The characters to draw from."`
}

func getOrSetHash(ctx context.Context, env *module.Env, w *host.Writer, a hashArgs) (value.Value, error) {
	const longest = 1 << 16
	r, err := parse(env, a.URI)
	if err != nil {
		return nil, err
	}
	if stored, err := r.read(ctx, env); err != nil || !value.IsNone(stored) {
		return stored, err
	}
	if a.Chars == "" || a.Length < 1 || a.Length > longest {
		return nil, fmt.Errorf("chars must not be empty, and length must be from 1 to %d", longest)
	}
	drawn, err := random.Text([]rune(a.Chars), a.Length)
	if err != nil {
		return nil, err
	}
	if _, err := r.write(ctx, env, w, value.Str(drawn)); err != nil {
		return nil, err
	}
	return value.Str(drawn), nil
}
