package render

import (
	"fmt"
	"maps"

	"github.com/brine-cm/brine/internal/jinja"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

// addPlugins adds the filters, tests and globals of a tree's own Python. They replace Salt's.
func addPlugins(extension *jinja.Extension, plugins []python.JinjaFunction) {
	libraries := map[string]*object.Library{"filter": &extension.Filters, "test": &extension.Tests, "global": &extension.Globals}
	for _, plugin := range plugins {
		library := libraries[plugin.Role]
		*library = maps.Clone(*library)
		(*library)[plugin.Name] = object.Define(fmt.Sprintf("%s(*, **)", plugin.Name), func(c *object.Call) value.Value {
			result, err := callPlugin(c, plugin)
			c.Check(err)
			return value.OrNone(result)
		})
	}
}

func callPlugin(c *object.Call, plugin python.JinjaFunction) (value.Value, error) {
	env, _ := c.Host.(*module.Env)
	args := module.Args{Keywords: c.All().Named()}
	for _, arg := range c.All().Positional {
		plain, err := asData(c.State, arg, false)
		if err != nil {
			return nil, err
		}
		args.Positional = append(args.Positional, plain)
	}
	return plugin.Call(c.Context, env, args)
}
