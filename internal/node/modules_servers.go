package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/acme"
	"github.com/brine-cm/brine/internal/modules/apache"
	"github.com/brine-cm/brine/internal/modules/augeas"
	"github.com/brine-cm/brine/internal/modules/compose"
	"github.com/brine-cm/brine/internal/modules/ddns"
	"github.com/brine-cm/brine/internal/modules/docker"
	"github.com/brine-cm/brine/internal/modules/hg"
	"github.com/brine-cm/brine/internal/modules/ifupdown"
	"github.com/brine-cm/brine/internal/modules/jenkins"
	"github.com/brine-cm/brine/internal/modules/lvm"
	"github.com/brine-cm/brine/internal/modules/macpackage"
	"github.com/brine-cm/brine/internal/modules/nginx"
	"github.com/brine-cm/brine/internal/modules/openvswitch"
	"github.com/brine-cm/brine/internal/modules/partition"
	"github.com/brine-cm/brine/internal/modules/pdbedit"
	"github.com/brine-cm/brine/internal/modules/rabbitmq"
	"github.com/brine-cm/brine/internal/modules/rsync"
	"github.com/brine-cm/brine/internal/modules/rvm"
	"github.com/brine-cm/brine/internal/modules/supervisord"
	"github.com/brine-cm/brine/internal/modules/sysrc"
	"github.com/brine-cm/brine/internal/modules/webutil"
	"github.com/brine-cm/brine/internal/modules/zfs"
)

func serverModules() []module.Module {
	return append(apache.Parts(), apache.Module(), docker.Module(), lvm.Module(), nginx.Module(), rabbitmq.Module(),
		rsync.Module(), supervisord.Module(), sysrc.Module(), webutil.Module(),
		acme.Module(), augeas.Module(), compose.Module(), ddns.Module(), hg.Module(), ifupdown.Module(), jenkins.Module(),
		macpackage.Module(), openvswitch.Module(), partition.Module(), pdbedit.Module(), rvm.Module(), zfs.Module())
}
