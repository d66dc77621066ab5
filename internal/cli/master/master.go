// Package master is the command salt-master.
package master

import (
	"context"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/master"
	"github.com/brine-cm/brine/internal/master/pool"
	"github.com/brine-cm/brine/internal/master/worker"
)

const (
	saltName = "salt-master"
	summary  = "Serve a fleet of minions (salt-master)."
)

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "master", SaltName: saltName, Summary: summary, Run: run}
}

// WorkerCommand returns the command with which the master starts its workers.
func WorkerCommand() cli.Command {
	return cli.Command{Name: pool.WorkerCommand, Run: func(ctx context.Context, in cli.Invocation) error {
		return worker.Work(ctx, in.Stdin, in.Stdout, in.Stderr)
	}}
}

func run(ctx context.Context, in cli.Invocation) error {
	f := cli.NewFlags(in, "[options]", summary)
	f.AddSaltFlags(saltName)
	f.AddDaemonFlags()
	if done, err := f.Read(); done {
		return err
	}
	cfg, warnings, err := f.LoadMaster()
	if err != nil {
		return err
	}
	return f.Serve(ctx, cfg, warnings, master.Run)
}
