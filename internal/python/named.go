package python

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Plugin is a plug-in that Brine calls itself, such as a returner or a beacon.
type Plugin struct {
	path      string
	functions *value.Dict
	problem   error // why it did not load
}

// Names lists the files of a kind, without starting Python.
func (k Kind) Names(env *module.Env) (names []string) {
	for _, file := range indexOf(env, k).files {
		names = append(names, file.stem)
	}
	return names
}

// Find returns the plug-in of a kind that goes by a name. One that fails to load exists, and its calls fail.
func (k Kind) Find(env *module.Env, name string) (_ Plugin, exists bool) {
	for _, file := range slices.DeleteFunc(slices.Clone(indexOf(env, k).files), func(file *plugin) bool { return !file.mayBe(name) }) {
		// A look-up has no context; python_timeout bounds it.
		answer, err := caller{env: env}.ask(context.Background(), "describe", file.path)
		about, _ := answer.(*value.Dict)
		if (err != nil && file.stem == name) || (about.Text("name") == name && about.Text("declined") == "") {
			return Plugin{file.path, about.Dict("docs"), err}, true
		}
	}
	return Plugin{}, false
}

// Call calls one of the plug-in's functions.
func (p Plugin) Call(ctx context.Context, env *module.Env, function string, positional ...value.Value) (value.Value, error) {
	return p.CallWith(ctx, env, function, module.Args{Positional: positional})
}

// CallWith is [Plugin.Call] with keywords.
func (p Plugin) CallWith(ctx context.Context, env *module.Env, function string, args module.Args) (value.Value, error) {
	if p.problem != nil {
		return nil, p.problem
	}
	return caller{env: env}.ask(ctx, "call", p.path, function, value.NewList(args.Positional...), args.Keywords.Copy())
}

// Has reports whether the plug-in has a function. One that failed to load has all, and they fail.
func (p Plugin) Has(function string) bool { return p.problem != nil || p.functions.Has(function) }

// CallIfDefined is [Plugin.Call] for a function that a plug-in need not have. It gives nil without it.
func (p Plugin) CallIfDefined(ctx context.Context, env *module.Env, function string, positional ...value.Value) (value.Value, error) {
	if !p.functions.Has(function) {
		return nil, p.problem
	}
	return p.Call(ctx, env, function, positional...)
}

// Render runs a plug-in of the kind [Renderers] on text or data.
func (p Plugin) Render(ctx context.Context, env *module.Env, data value.Value, saltenv, sls string, keywords *value.Dict) (value.Value, error) {
	if p.problem != nil {
		return nil, p.problem
	}
	return caller{env: env}.ask(ctx, "render_with", p.path, data, saltenv, sls, keywords)
}
