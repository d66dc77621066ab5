package node

import "github.com/brine-cm/brine/internal/module"

func systemModules() []module.Module {
	return []module.Module{}
}
