package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg"
	"github.com/brine-cm/brine/internal/modules/pkgrepo"
	"github.com/brine-cm/brine/internal/modules/service"
)

func packageModules() []module.Module {
	return []module.Module{pkg.Module(), pkgrepo.Module(), service.Module()}
}
