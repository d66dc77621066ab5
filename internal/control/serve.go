package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// Peer is the account at the other end of a connection.
type Peer struct {
	Name       string
	Privileged bool // root, or the account that the daemon runs as
}

// Handler answers a request. It may first send any number of updates. Its context ends if the command goes away.
type Handler func(ctx context.Context, from Peer, request Request, send func(Update) error) (Update, error)

// guarded makes a bug cost one command, and not the daemon.
func (h Handler) guarded(ctx context.Context, from Peer, request Request, send func(Update) error) (_ Update, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("the daemon met a bug in Brine, please report it: %v", problem)
		}
	}()
	return h(ctx, from, request, send)
}

// OpenSocket listens at path, for the daemon's own account or for everyone.
func OpenSocket(ctx context.Context, path string, forEveryone bool) (net.Listener, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o600)
	if forEveryone {
		mode = 0o666
	}
	if err := os.Chmod(path, mode); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Serve answers commands until ctx ends, and then waits for those under way.
func Serve(ctx context.Context, listener net.Listener, log *slog.Logger, handle Handler) {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var commands sync.WaitGroup
	defer commands.Wait()
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if unixConn, ok := conn.(*net.UnixConn); ok {
			commands.Go(func() { serveOne(ctx, unixConn, handle) })
		} else if module.Sleep(ctx, time.Second) == nil {
			log.ErrorContext(ctx, "A command was not heard: "+err.Error())
		}
	}
}

func serveOne(ctx context.Context, conn *net.UnixConn, handle Handler) {
	const requestTime = 30 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	var request Request
	sender, err := identify(ctx, conn)
	if err = errors.Join(err, conn.SetReadDeadline(time.Now().Add(requestTime))); err == nil {
		err = json.NewDecoder(io.LimitReader(conn, MaxRequest)).Decode(&request)
	}
	updates, answer := json.NewEncoder(conn), Update{}
	if err = errors.Join(err, conn.SetReadDeadline(time.Time{})); err == nil {
		go func() {
			_, _ = io.Copy(io.Discard, conn) // until the command goes away
			cancel()
		}()
		answer, err = handle.guarded(ctx, sender, request, func(u Update) error { return updates.Encode(u) })
	}
	if err != nil {
		answer = Update{Error: err.Error(), Denied: errors.Is(err, ErrDenied), Throttled: errors.Is(err, ErrThrottled)}
	}
	answer.Finished = true
	if ctx.Err() == nil {
		_ = updates.Encode(answer) // the command may have gone away
	}
}

// identify asks the kernel who is at the other end.
func identify(ctx context.Context, conn *net.UnixConn) (Peer, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return Peer{}, err
	}
	var uid int
	var peerErr error
	if err := raw.Control(func(socket uintptr) { uid, peerErr = peerUID(int(socket)) }); err != nil || peerErr != nil {
		return Peer{}, errors.Join(err, peerErr)
	}
	return Peer{Name: host.New().UserName(ctx, uid), Privileged: uid == 0 || uid == os.Geteuid()}, nil
}
