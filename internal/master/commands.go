package master

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/module"
)

// listenForCommands opens the socket to other accounts only if publisher_acl grants any something.
func listenForCommands(ctx context.Context, cfg *config.Config) (net.Listener, error) {
	path := control.SocketPath(cfg)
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
	if cfg.Bool("publisher_acl") {
		mode = 0o666
	}
	if err := os.Chmod(path, mode); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func (m *master) serveCommands(ctx context.Context, listener net.Listener) {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var commands sync.WaitGroup
	defer commands.Wait()
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if unixConn, ok := conn.(*net.UnixConn); ok {
			commands.Go(func() { m.serveCommand(ctx, unixConn) })
		} else if module.Sleep(ctx, time.Second) == nil {
			m.log.ErrorContext(ctx, "A command was not heard: "+err.Error())
		}
	}
}

func (m *master) serveCommand(ctx context.Context, conn *net.UnixConn) {
	const requestTime = 30 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var request control.Request
	sender, err := identify(conn)
	if err = errors.Join(err, conn.SetReadDeadline(time.Now().Add(requestTime))); err == nil {
		err = json.NewDecoder(io.LimitReader(conn, control.MaxRequest)).Decode(&request)
	}
	updates, answer := json.NewEncoder(conn), control.Update{}
	if err = errors.Join(err, conn.SetReadDeadline(time.Time{})); err == nil {
		go func() {
			_, _ = io.Copy(io.Discard, conn) // until the command goes away
			cancel()
		}()
		answer, err = m.obey(ctx, sender, request, func(u control.Update) error { return updates.Encode(u) })
	}
	if err != nil {
		answer = control.Update{Error: err.Error(), Denied: errors.Is(err, acl.ErrDenied)}
	}
	if answer.Finished = true; ctx.Err() == nil {
		_ = updates.Encode(answer) // the command may have gone away
	}
}

func (m *master) obey(ctx context.Context, sender acl.User, request control.Request, send func(control.Update) error) (answer control.Update, err error) {
	switch action := request.Action; {
	case action == control.Publish:
		return m.publish(ctx, sender, request)
	case action == control.Watch:
		return answer, m.watch(ctx, sender, request, send)
	case action == control.Resolve:
		answer.Minions, err = m.resolve(ctx, sender, request)
		err = errors.Join(err, m.endLostSessions())
		answer.Down = slices.DeleteFunc(slices.Clone(answer.Minions), m.sessions.has)
		return answer, err
	case action == control.KeysChanged && sender.Privileged:
		return answer, m.dropRevoked(ctx)
	default:
		return answer, fmt.Errorf("%w: %s cannot ask for %.40q", acl.ErrDenied, sender.Name, action)
	}
}

// identify asks the kernel who is at the other end.
func identify(conn *net.UnixConn) (acl.User, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return acl.User{}, err
	}
	var uid int
	var peerErr error
	if err := raw.Control(func(socket uintptr) { uid, peerErr = peerUID(int(socket)) }); err != nil || peerErr != nil {
		return acl.User{}, errors.Join(err, peerErr)
	}
	sender := acl.User{Name: strconv.Itoa(uid), Privileged: uid == 0 || uid == os.Geteuid()}
	if account, err := user.LookupId(sender.Name); err == nil {
		sender.Name = account.Username
	}
	return sender, nil
}
