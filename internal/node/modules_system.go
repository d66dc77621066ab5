package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/account"
	"github.com/brine-cm/brine/internal/modules/aliases"
	"github.com/brine-cm/brine/internal/modules/alternatives"
	"github.com/brine-cm/brine/internal/modules/cron"
	"github.com/brine-cm/brine/internal/modules/debconf"
	"github.com/brine-cm/brine/internal/modules/disk"
	"github.com/brine-cm/brine/internal/modules/dns"
	"github.com/brine-cm/brine/internal/modules/firewalld"
	"github.com/brine-cm/brine/internal/modules/health"
	"github.com/brine-cm/brine/internal/modules/hosts"
	"github.com/brine-cm/brine/internal/modules/iptables"
	"github.com/brine-cm/brine/internal/modules/kmod"
	"github.com/brine-cm/brine/internal/modules/locale"
	"github.com/brine-cm/brine/internal/modules/logrotate"
	"github.com/brine-cm/brine/internal/modules/loop"
	"github.com/brine-cm/brine/internal/modules/mount"
	"github.com/brine-cm/brine/internal/modules/network"
	"github.com/brine-cm/brine/internal/modules/nftables"
	"github.com/brine-cm/brine/internal/modules/selinux"
	"github.com/brine-cm/brine/internal/modules/ssh"
	"github.com/brine-cm/brine/internal/modules/status"
	"github.com/brine-cm/brine/internal/modules/sysctl"
	"github.com/brine-cm/brine/internal/modules/sysfs"
	"github.com/brine-cm/brine/internal/modules/system"
	"github.com/brine-cm/brine/internal/modules/timezone"
	"github.com/brine-cm/brine/internal/modules/tls"
)

func systemModules() []module.Module {
	return []module.Module{
		account.Module(),
		aliases.Module(),
		alternatives.Module(),
		cron.Module(),
		debconf.Module(),
		disk.Module(),
		dns.Dig(), dns.Util(),
		firewalld.Module(),
		health.Module(),
		hosts.Module(),
		iptables.Module(),
		kmod.Module(),
		locale.Module(),
		logrotate.Module(),
		loop.Module(),
		mount.Module(),
		network.Module(),
		nftables.Module(),
		selinux.Module(),
		ssh.Module(),
		status.Module(), status.PS(),
		sysctl.Module(),
		sysfs.Module(),
		system.Module(),
		timezone.Module(),
		tls.Module(),
	}
}
