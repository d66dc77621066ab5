package python

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// JinjaFunction is a function that a module or utility marks with jinja_filter, jinja_test or jinja_global.
type JinjaFunction struct {
	Role string // "filter", "test" or "global"
	Name string // in templates

	path, function string
}

var jinjaMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^@[\w.]*?(?i:jinja_?(filter|test|global))\(\s*(?:name\s*=\s*)?(?:["']([^"']+)["'])?\s*\).*\n(?:@.*\n)*def\s+(\w+)`)
})

// JinjaFunctions finds them in the plug-ins' text, so that Python starts only when a template uses one.
func JinjaFunctions(env *module.Env) []JinjaFunction {
	s := module.Shared[session](env.Job)
	if s.jinja != nil || env.Plugins == nil {
		return s.jinja
	}
	s.jinja = []JinjaFunction{}
	for _, file := range slices.Concat(indexOf(env, Modules).files, indexOf(env, Utils).files) {
		if !strings.Contains(file.text, "decorators") {
			continue
		}
		for _, mark := range jinjaMark().FindAllStringSubmatch(file.text, -1) {
			s.jinja = append(s.jinja, JinjaFunction{strings.ToLower(mark[1]), cmp.Or(mark[2], mark[3]), file.path, mark[3]})
		}
	}
	return s.jinja
}

// Call calls the function.
func (f JinjaFunction) Call(ctx context.Context, env *module.Env, args module.Args) (value.Value, error) {
	return Plugin{path: f.path}.CallWith(ctx, env, f.function, args)
}
