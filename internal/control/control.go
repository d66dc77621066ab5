// Package control is how commands talk to the master on their own machine: over a
// Unix socket, whose peer credentials name the user. A connection carries one
// [Request], and then [Update]s until it closes, each a line of JSON.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/wire"
)

// Action is what a request asks for.
type Action string

// The actions.
const (
	Resolve     Action = "resolve"      // name the minions that Job would go to
	Publish     Action = "publish"      // send Job
	Watch       Action = "watch"        // follow the job with Job's id
	KeysChanged Action = "keys-changed" // cut off the minions whose keys are gone
)

// Request is what a command asks of the master.
type Request struct {
	Action Action   `json:"action"`
	Job    wire.Job `json:"job"`

	Delimiter string `json:"delimiter,omitempty"` // between the keys of a grain or pillar target
	// Only, if not nil, limits the job to those of the target's minions, for a batch or a subset.
	Only []wire.MinionID `json:"only,omitempty"`
	// Patience is how long a connected minion may take to claim the job, or one that was running it to come back.
	Patience time.Duration `json:"patience,omitempty"`
	// Queue is how long the job waits for a minion that is not connected.
	Queue time.Duration `json:"queue,omitempty"`
}

// Update is one thing that the master has to say.
type Update struct {
	Error    string `json:"error,omitempty"`
	Denied   bool   `json:"denied,omitempty"` // the error is for want of permission
	Finished bool   `json:"finished,omitempty"`

	JobID   wire.JobID      `json:"jid,omitempty"`
	Minions []wire.MinionID `json:"minions,omitempty"`
	Down    []wire.MinionID `json:"down,omitempty"` // those of Minions that are not connected

	Minion   wire.MinionID  `json:"minion,omitempty"`
	Return   *wire.Return   `json:"return,omitempty"`
	Progress *wire.Progress `json:"progress,omitempty"`
}

// MaxRequest bounds a request.
const MaxRequest = 64 << 20

// SocketPath returns where a master listens.
func SocketPath(cfg *config.Config) string { return filepath.Join(cfg.Text("sock_dir"), "master.sock") }

// Errors of a request.
var (
	ErrUnreachable = errors.New("the master is not running, or cannot be reached")
	ErrDenied      = errors.New("Authorization error occurred")
)

// Client reaches a master by the path of its socket.
type Client string

// Ask makes a request that has one answer.
func (c Client) Ask(ctx context.Context, request Request) (answer Update, err error) {
	err = c.stream(ctx, request, func(u Update) error {
		answer = u
		return nil
	})
	return answer, err
}

// Watch calls each with the progress of a job, and once with each minion's return.
// If the master restarts, it waits as long as patience for it to come back.
func (c Client) Watch(ctx context.Context, id wire.JobID, patience time.Duration, each func(Update) error) error {
	reported := map[wire.MinionID]bool{}
	for lost := time.Now(); ; {
		began := time.Now()
		err := c.stream(ctx, Request{Action: Watch, Job: wire.Job{ID: id}, Patience: patience}, func(u Update) error {
			if reported[u.Minion] || u.Minion == "" {
				return nil
			}
			reported[u.Minion] = u.Return != nil
			return each(u)
		})
		if time.Since(began) > time.Second {
			lost = time.Now()
		}
		if !errors.Is(err, ErrUnreachable) || time.Since(lost) > patience || module.Sleep(ctx, 200*time.Millisecond) != nil {
			return err
		}
	}
}

func (c Client) stream(ctx context.Context, request Request, each func(Update) error) error {
	conn, err := (&net.Dialer{}).DialContext(ctx, "unix", string(c))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	err = json.NewEncoder(conn).Encode(request)
	for updates := json.NewDecoder(conn); err == nil; {
		var u Update
		switch err = updates.Decode(&u); {
		case err != nil:
		case u.Denied:
			return fmt.Errorf("%w: %s", ErrDenied, u.Error)
		case u.Error != "":
			return errors.New(u.Error)
		default:
			if err := each(u); err != nil || u.Finished {
				return err
			}
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("it closed the connection")
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}
