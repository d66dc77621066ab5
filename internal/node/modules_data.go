package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/config"
	"github.com/brine-cm/brine/internal/modules/environ"
	"github.com/brine-cm/brine/internal/modules/grains"
	"github.com/brine-cm/brine/internal/modules/match"
	"github.com/brine-cm/brine/internal/modules/mine"
	"github.com/brine-cm/brine/internal/modules/pillar"
	"github.com/brine-cm/brine/internal/modules/sdb"
)

func dataModules() []module.Module {
	return []module.Module{config.Module(), environ.Module(), grains.Module(), match.Module(), mine.Module(), pillar.Module(), sdb.Module()}
}
