package control

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// ErrNoMatch is the error of a job whose target selects nobody.
var ErrNoMatch = errors.New("No minions matched the target. No command was sent, no jid was assigned.")

// Patience is what the settings timeout and gather_job_timeout add up to.
func Patience(cfg *config.Config) time.Duration {
	return time.Duration(max(cfg.Int("timeout")+cfg.Int("gather_job_timeout"), 1)) * time.Second
}

// NewRequest returns a request about a job, with the usual [Patience].
func NewRequest(cfg *config.Config, kind string, target value.Value, calls ...wire.Call) Request {
	job := wire.Job{Calls: calls, Target: wire.Pack(target), TargetType: kind}
	if name := os.Getenv("SUDO_USER"); name != "" {
		job.User = "sudo_" + name
	}
	return Request{Job: job, Patience: Patience(cfg)}
}

// Resolve names the minions that the request's job would go to, and those of them that are down.
func (c Client) Resolve(ctx context.Context, request Request) (Update, error) {
	request.Action = Resolve
	return c.Ask(ctx, request)
}

// Publish sends the request's job, and returns its id and minions.
func (c Client) Publish(ctx context.Context, request Request) (Update, error) {
	request.Action = Publish
	answer, err := c.Ask(ctx, request)
	if err == nil && answer.JobID == "" {
		err = ErrNoMatch
	}
	return answer, err
}

// Run sends the request's job, and follows it as [Client.Watch] does. The first update is the answer of [Client.Publish].
func (c Client) Run(ctx context.Context, request Request, each func(Update) error) error {
	answer, err := c.Publish(ctx, request)
	if err == nil {
		err = each(answer)
	}
	if err != nil {
		return err
	}
	return c.Watch(ctx, answer.JobID, request.Patience, each)
}
