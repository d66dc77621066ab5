package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/wire"
)

// SocketPath returns where the daemon with these settings listens.
func SocketPath(cfg *config.Config) string {
	return filepath.Join(cfg.Text("sock_dir"), cmp.Or(cfg.Text("__role"), "minion")+".sock")
}

// Errors of a request.
var (
	ErrUnreachable = errors.New("is not running, or cannot be reached")
	ErrDenied      = errors.New("Authorization error occurred")
)

// Client reaches a daemon by the path of its socket.
type Client string

// ClientOf returns the client of the daemon with these settings.
func ClientOf(cfg *config.Config) Client { return Client(SocketPath(cfg)) }

func (c Client) unreachable(cause error) error {
	if errors.Is(cause, fs.ErrPermission) {
		cause = fmt.Errorf("%w; run as root, or as the daemon's user", cause)
	}
	return fmt.Errorf("the %s %w: %w", strings.TrimSuffix(filepath.Base(string(c)), ".sock"), ErrUnreachable, cause)
}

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
	request.Bearer = bearerOf(ctx)
	line, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if len(line) >= MaxRequest {
		return fmt.Errorf("the request has %d bytes, and the limit is %d", len(line), MaxRequest)
	}
	conn, err := (&net.Dialer{}).DialContext(ctx, "unix", string(c))
	if err != nil {
		return c.unreachable(err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, err = conn.Write(append(line, '\n'))
	for updates := json.NewDecoder(conn); err == nil; {
		var u Update
		err = updates.Decode(&u)
		switch {
		case err != nil:
		case u.Throttled:
			return ErrThrottled
		case u.Denied:
			return fmt.Errorf("%w: %s", ErrDenied, strings.TrimPrefix(u.Error, ErrDenied.Error()+": "))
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
	return c.unreachable(err)
}
