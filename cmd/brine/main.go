// Brine is a configuration manager that runs Salt's state trees unchanged.
// This binary holds every command; run under one of Salt's names, it is that program.
package main

import (
	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/cli/api"
	"github.com/brine-cm/brine/internal/cli/call"
	"github.com/brine-cm/brine/internal/cli/cloud"
	"github.com/brine-cm/brine/internal/cli/doctor"
	"github.com/brine-cm/brine/internal/cli/inspect"
	"github.com/brine-cm/brine/internal/cli/key"
	"github.com/brine-cm/brine/internal/cli/manual"
	"github.com/brine-cm/brine/internal/cli/master"
	"github.com/brine-cm/brine/internal/cli/minion"
	"github.com/brine-cm/brine/internal/cli/publish"
	"github.com/brine-cm/brine/internal/cli/run"
	"github.com/brine-cm/brine/internal/cli/ssh"
	"github.com/brine-cm/brine/internal/cli/sshagent"
)

func main() {
	cli.Main(
		call.Command(), minion.Command(), master.Command(), publish.Command(), publish.CopyCommand(), key.Command(), run.Command(), ssh.Command(), cloud.Command(), api.Command(), master.MoveStoreCommand(), cli.Links(),
		doctor.Command(), manual.CompletionCommand(), manual.PagesCommand(),
		inspect.CheckCommand(), inspect.DiffCommand(), inspect.ExplainCommand(), inspect.GraphCommand(), inspect.DriftCommand(),
		minion.JobCommand(), master.WorkerCommand(), sshagent.Command(), ssh.AskpassCommand(), cloud.CallCommand(),
	)
}
