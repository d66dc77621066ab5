package node

import "github.com/brine-cm/brine/internal/module"

func fileModules() []module.Module {
	return []module.Module{}
}
