package node

import "github.com/brine-cm/brine/internal/module"

func dataModules() []module.Module {
	return []module.Module{}
}
