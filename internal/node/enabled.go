package node

import (
	"slices"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
)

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
