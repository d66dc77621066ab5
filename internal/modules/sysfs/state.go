package sysfs

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type presentArgs struct {
	Name  string      `arg:"name,required" doc:"The setting's path, absolute or under /sys."`
	Value value.Value `arg:"value,required" doc:"Its value."`
	_     struct{}    `arg:"config,inert"`
}

func planPresent(_ context.Context, env *module.Env, a presentArgs) (module.Plan, error) {
	if path := resolve(env.Host, a.Name); path == "" {
		return module.Plan{}, fmt.Errorf("SysFS attribute %s doesn't exist.", a.Name)
	} else if env.Host.IsDir(path) {
		return module.Plan{}, fmt.Errorf("%s is not a SysFS attribute.", a.Name)
	}
	current := value.Text(readKey(env.Host, a.Name))
	wanted := value.Text(a.Value)
	if _, rest, isChoice := strings.Cut(current, "["); isChoice { // as in "always [madvise] never"
		current, _, _ = strings.Cut(rest, "]")
	}
	if current == wanted {
		return module.Unchanged("SysFS attribute %s is already set.", a.Name), nil
	}
	return tool.OneStep("SysFS attribute "+a.Name+" set to be changed.", "Updated SysFS attribute "+a.Name+" to "+wanted,
		value.DictOf(a.Name, a.Value), tool.Calls(env, write, writeArgs{keyArg{a.Name}, &wanted})), nil
}
