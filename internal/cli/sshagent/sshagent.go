// Package sshagent is the command that salt-ssh runs on a target.
package sshagent

import (
	"context"
	"runtime/debug"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/ssh/agent"
	"github.com/brine-cm/brine/internal/ssh/link"
)

// A job is short and its heap small, so collecting less often costs a few MiB.
const gcPercent = 200

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: link.AgentCommand, Run: func(ctx context.Context, in cli.Invocation) error {
		debug.SetGCPercent(gcPercent)
		return agent.Run(ctx, in.Stdin, in.Stdout)
	}}
}
