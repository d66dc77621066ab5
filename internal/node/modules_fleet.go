package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cloud"
	"github.com/brine-cm/brine/internal/modules/event"
	"github.com/brine-cm/brine/internal/modules/orchestrate"
	"github.com/brine-cm/brine/internal/modules/publish"
	"github.com/brine-cm/brine/internal/modules/routine"
)

func fleetModules() []module.Module {
	return []module.Module{cloud.Module(), event.Module(), orchestrate.Module(), publish.Module(), routine.Beacons(), routine.Schedule()}
}
