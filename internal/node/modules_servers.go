package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/apache"
	"github.com/brine-cm/brine/internal/modules/docker"
	"github.com/brine-cm/brine/internal/modules/lvm"
	"github.com/brine-cm/brine/internal/modules/nginx"
	"github.com/brine-cm/brine/internal/modules/rabbitmq"
	"github.com/brine-cm/brine/internal/modules/rsync"
	"github.com/brine-cm/brine/internal/modules/supervisord"
	"github.com/brine-cm/brine/internal/modules/sysrc"
	"github.com/brine-cm/brine/internal/modules/webutil"
)

func serverModules() []module.Module {
	return append(apache.Parts(), apache.Module(), docker.Module(), lvm.Module(), nginx.Module(), rabbitmq.Module(),
		rsync.Module(), supervisord.Module(), sysrc.Module(), webutil.Module())
}
