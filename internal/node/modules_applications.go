package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/gem"
	"github.com/brine-cm/brine/internal/modules/git"
	"github.com/brine-cm/brine/internal/modules/mysql"
	"github.com/brine-cm/brine/internal/modules/npm"
	"github.com/brine-cm/brine/internal/modules/pip"
	"github.com/brine-cm/brine/internal/modules/postgres"
	"github.com/brine-cm/brine/internal/modules/x509"
)

func applicationModules() []module.Module {
	return []module.Module{
		gem.Module(),
		git.Module(),
		mysql.Module(),
		npm.Module(),
		pip.Module(),
		postgres.Module(),
		x509.Module(),
	}
}
