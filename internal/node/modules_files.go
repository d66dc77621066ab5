package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file"
)

func fileModules() []module.Module {
	return []module.Module{file.Module()}
}
