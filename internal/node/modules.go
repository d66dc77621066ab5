package node

import (
	"slices"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cmd"
	"github.com/brine-cm/brine/internal/modules/modulerun"
	"github.com/brine-cm/brine/internal/modules/saltutil"
	"github.com/brine-cm/brine/internal/modules/state"
	"github.com/brine-cm/brine/internal/modules/sys"
	"github.com/brine-cm/brine/internal/modules/test"
)

// Modules returns every built-in module.
func Modules() []module.Module {
	return slices.Concat(coreModules(), dataModules(), templateModules(), fileModules(), packageModules(), systemModules(), applicationModules(), serverModules(), fleetModules())
}

func coreModules() []module.Module {
	return []module.Module{cmd.Module(), modulerun.Module(), saltutil.Module(), state.Module(), sys.Module(), test.Module()}
}

// enabledModules leaves out the functions that disable_modules and whitelist_modules forbid.
func enabledModules(cfg *config.Config) []module.Module {
	modules := Modules()
	disabled := cfg.Strings("disable_modules")
	allowed := cfg.Strings("whitelist_modules")
	if len(disabled)+len(allowed) == 0 {
		return modules
	}
	for i := range modules {
		modules[i].Functions = slices.DeleteFunc(slices.Clone(modules[i].Functions), func(f *module.Function) bool {
			name := f.ModuleName()
			// Salt's lists name source files, such as cmdmod for cmd.
			listed := func(list []string) bool { return slices.Contains(list, name) || slices.Contains(list, name+"mod") }
			return listed(disabled) || (len(allowed) > 0 && !listed(allowed))
		})
	}
	return modules
}
