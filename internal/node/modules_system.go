package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/account"
)

func systemModules() []module.Module {
	return []module.Module{
		account.Module(),
	}
}
