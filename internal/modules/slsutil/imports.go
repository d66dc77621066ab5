package slsutil

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// importFunctions show what a template would get from a file, for trying a map.jinja on the command line.
func importFunctions() []*module.Function {
	return []*module.Function{
		module.Query("jinja.load_map", "Return a variable that a template sets.", loadMap),
		module.Query("jinja.import_yaml", "Return what import_yaml makes of a file.", importWith("import_yaml")),
		module.Query("jinja.import_json", "Return what import_json makes of a file.", importWith("import_json")),
	}
}

type importArg struct {
	Path string `arg:"path,required" doc:"The file, as an import names it."`
}

type loadMapArgs struct {
	importArg
	Variable string `arg:"value,required" doc:"The variable's name."`
}

func loadMap(ctx context.Context, env *module.Env, a loadMapArgs) (value.Value, error) {
	if a.Variable == "" || strings.ContainsFunc(a.Variable, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit) }) {
		return nil, fmt.Errorf("'%s' is not the name of a variable", a.Variable)
	}
	return a.run(ctx, env, "{% from imported_path import "+a.Variable+" as imported with context %}")
}

func importWith(tag string) func(context.Context, *module.Env, importArg) (value.Value, error) {
	return func(ctx context.Context, env *module.Env, a importArg) (value.Value, error) {
		return a.run(ctx, env, "{% "+tag+" imported_path as imported %}")
	}
}

func (a importArg) run(ctx context.Context, env *module.Env, statement string) (value.Value, error) {
	rendered, err := runRenderers(ctx, env, rendererArgs{
		String: statement + "{{ {'imported': imported} | tojson }}", Pipeline: "jinja|json",
		Variables: value.DictOf("imported_path", a.Path, "saltenv", env.Saltenv()),
	})
	wrapped, _ := rendered.(*value.Dict)
	return wrapped.Get("imported"), err
}
