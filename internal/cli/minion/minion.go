// Package minion is the command salt-minion.
package minion

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/minion"
)

const (
	saltName = "salt-minion"
	summary  = "Take jobs from a master (salt-minion)."
)

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "minion", SaltName: saltName, Summary: summary, Run: run}
}

// JobCommand returns the command with which the daemon runs each job.
func JobCommand() cli.Command {
	return cli.Command{Name: minion.JobCommand, Run: func(ctx context.Context, in cli.Invocation) error {
		return minion.RunJob(ctx, in.Stdin, in.Stderr)
	}}
}

func run(ctx context.Context, in cli.Invocation) error {
	f := cli.NewFlags(in, "[options]", summary)
	f.AddSaltFlags(saltName)
	f.AddDaemonFlags()
	if done, err := f.Read(); done {
		return err
	}
	cfg, warnings, err := config.LoadMinion(ctx, f.Text("config-dir"), f.Settings())
	if err != nil {
		return fmt.Errorf("Error in the configuration: %w", err)
	}
	return f.Serve(ctx, cfg, warnings, minion.Run)
}
