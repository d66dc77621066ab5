// Package tops asks the sources in master_tops which SLS files a minion gets, beside those of the top file.
package tops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Source is implemented by a [module.Upstream] that can answer for master_tops.
type Source interface {
	// Tops maps environments to the SLS files for the node that has these grains.
	Tops(ctx context.Context, grains *value.Dict) (*value.Dict, error)
}

// Gather is [Source.Tops] by the settings of env. If any source fails so does the whole, or a highstate would leave states out.
func Gather(ctx context.Context, env *module.Env, id string, grains *value.Dict) (*value.Dict, error) {
	all := value.NewDict()
	for name, settings := range env.Config.Dict("master_tops").Named() {
		found, err := ask(ctx, env, name, settings, id, grains)
		if err != nil {
			return nil, fmt.Errorf("master_tops: %s: %w", name, err)
		}
		for saltenv, names := range found.Named() {
			all.Set(saltenv, value.Of(append(value.Strings(all.Get(saltenv)), value.Strings(names)...)))
		}
	}
	return all, nil
}

func ask(ctx context.Context, env *module.Env, name string, settings value.Value, id string, grains *value.Dict) (*value.Dict, error) {
	if plugin, exists := python.Tops.Find(env, name); exists {
		keywords := value.DictOf("opts", value.DictOf("id", id, "grains", grains), "grains", grains)
		answer, err := plugin.CallWith(ctx, env, "top", module.Args{Keywords: keywords})
		return asMapping(answer, err)
	}
	if name != "ext_nodes" {
		return nil, errors.New("Brine does not support it: there are ext_nodes, and the plug-ins in _tops")
	}
	return classify(ctx, env, value.String(settings), id)
}

// classify runs an external node classifier, which prints YAML with "classes" and perhaps "environment".
func classify(ctx context.Context, env *module.Env, command, id string) (*value.Dict, error) {
	words, err := shell.Split(command)
	if err != nil {
		return nil, err
	} else if len(words) == 0 || strings.HasPrefix(id, "-") {
		return nil, errors.New("it needs a command, and an id that does not look like an option")
	}
	text, err := env.Host.Output(ctx, host.Cmd(append(words, id)...))
	if err != nil {
		return nil, err
	}
	node, err := asMapping(yaml.LoadString(text))
	classes := node.Get("classes")
	if byName, ok := classes.(*value.Dict); ok {
		classes = value.NewList(byName.Keys()...)
	}
	return value.DictOf(cmp.Or(node.Text("environment"), "base"), value.Strings(classes)), err
}

func asMapping(answer value.Value, err error) (*value.Dict, error) {
	mapping, isMapping := answer.(*value.Dict)
	if err == nil && !isMapping && value.Truth(answer) {
		err = fmt.Errorf("it gave a %s, not a mapping", answer.TypeName())
	}
	return mapping, err
}
