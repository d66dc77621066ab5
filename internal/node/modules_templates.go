package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/data"
	"github.com/brine-cm/brine/internal/modules/defaults"
	"github.com/brine-cm/brine/internal/modules/hashutil"
	"github.com/brine-cm/brine/internal/modules/log"
	"github.com/brine-cm/brine/internal/modules/random"
	"github.com/brine-cm/brine/internal/modules/saltversion"
	"github.com/brine-cm/brine/internal/modules/slsutil"
)

func templateModules() []module.Module {
	return []module.Module{data.Module(), defaults.Module(), hashutil.Module(), log.Module(), random.Module(), saltversion.Module(), slsutil.Module()}
}
