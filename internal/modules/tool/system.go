package tool

import (
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// IsLinux reports whether the machine runs Linux.
func IsLinux(env *module.Env) bool { return env.Grains.Text("kernel") == "Linux" }

// RunsSystemd reports whether systemd has started the machine.
func RunsSystemd(h *host.Reader) bool { return h.IsDir("/run/systemd/system") }
