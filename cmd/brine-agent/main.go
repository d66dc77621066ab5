// Brine-agent is the part of Brine that a managed machine needs.
package main

import (
	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/cli/call"
	"github.com/brine-cm/brine/internal/cli/doctor"
	"github.com/brine-cm/brine/internal/cli/minion"
	"github.com/brine-cm/brine/internal/cli/sshagent"
)

func main() {
	cli.Main(call.Command(), minion.Command(), doctor.Command(), minion.JobCommand(), sshagent.Command())
}
