package broker

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/brine-cm/brine/internal/module"
)

// Accept calls serve, on a goroutine of its own, for each connection to a port, until ctx ends.
func Accept(ctx context.Context, log *slog.Logger, host string, port int, serve func(context.Context, net.Conn)) error {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for ctx.Err() == nil {
			if conn, err := listener.Accept(); err == nil {
				go serve(ctx, conn)
			} else if module.Sleep(ctx, time.Second) == nil {
				log.ErrorContext(ctx, "A connection was not taken: "+err.Error())
			}
		}
	}()
	return nil
}

// peekedConn is a connection of which the first bytes have been looked at.
type peekedConn struct {
	net.Conn
	reader io.Reader
}

func (c peekedConn) Read(buffer []byte) (int, error) { return c.reader.Read(buffer) }

// sort gives a connection that begins as TLS does to the bus, and any other to [Options.ServeOthers].
func (b *Broker) sort(ctx context.Context, conn net.Conn) {
	const tlsHandshake = 0x16
	defer conn.Close()
	reader := bufio.NewReaderSize(conn, 16)
	_ = conn.SetReadDeadline(time.Now().Add(signInSeconds * time.Second)) // if it is closed, so says the read
	first, err := reader.Peek(1)
	if err != nil || conn.SetReadDeadline(time.Time{}) != nil {
		return
	}
	if first[0] != tlsHandshake {
		b.ServeOthers(ctx, peekedConn{conn, reader})
		return
	}
	inner, err := b.server.InProcessConn()
	if err != nil {
		return
	}
	defer inner.Close()
	go func() {
		defer conn.Close()
		_, _ = io.Copy(conn, inner) // until either end closes
	}()
	_, _ = io.Copy(inner, reader)
}

// strangerLog picks out of the server's log the connections that did not begin with TLS, as a stock minion's do not.
type strangerLog struct {
	log  *slog.Logger
	last *atomic.Int64
}

// Debugf is where the server reports those, since it takes them for a load balancer's probes.
func (l strangerLog) Debugf(format string, args ...any) {
	if !strings.Contains(format, "TLS handshake error") {
		return
	}
	text, now := fmt.Sprintf(format, args...), time.Now().Unix()
	if last := l.last.Load(); strings.Contains(text, "does not look like a TLS handshake") && now-last >= 60 && l.last.CompareAndSwap(last, now) {
		address, _, _ := strings.Cut(text, " ")
		l.log.Warn("A connection to ret_port did not speak Brine's protocol. If it is a stock Salt minion, set 'serve_salt_minions: True'", "address", address)
	}
}

func (l strangerLog) Errorf(format string, args ...any) {
	if strings.Contains(format, "TLS %s handshake error") { // between masters
		l.log.Error("A master of the cluster was not joined: " + fmt.Sprintf(format, args...))
	}
}

func (strangerLog) Warnf(string, ...any)   {}
func (strangerLog) Noticef(string, ...any) {}
func (strangerLog) Fatalf(string, ...any)  {}
func (strangerLog) Tracef(string, ...any)  {}
