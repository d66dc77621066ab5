package node

import "github.com/brine-cm/brine/internal/module"

func applicationModules() []module.Module {
	return []module.Module{}
}
