package node

import "github.com/brine-cm/brine/internal/module"

func packageModules() []module.Module {
	return []module.Module{}
}
