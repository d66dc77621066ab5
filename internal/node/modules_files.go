package node

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/acl"
	"github.com/brine-cm/brine/internal/modules/archive"
	"github.com/brine-cm/brine/internal/modules/cp"
	"github.com/brine-cm/brine/internal/modules/file"
	"github.com/brine-cm/brine/internal/modules/http"
	"github.com/brine-cm/brine/internal/modules/ini"
	"github.com/brine-cm/brine/internal/modules/s3"
)

func fileModules() []module.Module {
	return []module.Module{acl.Module(), archive.Module(), cp.Module(), file.Module(), http.Module(), ini.Module(), s3.Module()}
}
