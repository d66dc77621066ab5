package file

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func planBeacon(ctx context.Context, env *module.Env, a tool.BeaconHook) (module.Plan, error) {
	watch := value.DictOf("mask", []string{"create", "delete", "modify"})
	switch a.Function {
	case "directory":
		watch.Update(value.DictOf("auto_add", true, "recurse", true, "exclude", []string{}))
	case "managed":
	default:
		return module.Plan{}, fmt.Errorf("file.%s does not work with the beacon state function", a.Function)
	}
	return a.Plan(ctx, env, "inotify", "files", watch)
}
