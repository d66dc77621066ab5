package node

import "github.com/brine-cm/brine/internal/module"

func templateModules() []module.Module {
	return []module.Module{}
}
