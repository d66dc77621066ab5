package pkg

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type beaconArgs struct {
	tool.BeaconHook
	Packages []value.Value `arg:"pkgs" doc:"The packages to watch, in place of name."`
}

func planBeacon(ctx context.Context, env *module.Env, a beaconArgs) (module.Plan, error) {
	if a.Function != "installed" && a.Function != "removed" {
		return module.Plan{}, fmt.Errorf("pkg.%s does not work with the mod_beacon state function", a.Function)
	}
	names := value.NewList()
	for _, entry := range a.Packages {
		if name, _, hasVersion := value.OnlyEntry(entry); hasVersion {
			entry = name
		}
		names.Append(entry)
	}
	if names.Len() == 0 {
		names.Append(value.Str(a.Name))
	}
	settings := value.DictOf("pkgs", names, "interval", tool.BeaconInterval)
	settings.Update(a.BeaconData)
	return a.PlanWith(ctx, env, "pkg", settings)
}
