package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/account"
	"github.com/brine-cm/brine/internal/modules/disk"
	"github.com/brine-cm/brine/internal/modules/dns"
	"github.com/brine-cm/brine/internal/modules/network"
	"github.com/brine-cm/brine/internal/modules/status"
	"github.com/brine-cm/brine/internal/modules/sysfs"
	"github.com/brine-cm/brine/internal/modules/system"
)

func systemModules() []module.Module {
	return []module.Module{
		account.Module(),
		disk.Module(),
		dns.Dig(), dns.Util(),
		network.Module(),
		status.Module(), status.PS(),
		sysfs.Module(),
		system.Module(),
	}
}
