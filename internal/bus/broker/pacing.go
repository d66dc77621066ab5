package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"runtime"
	"time"
)

const (
	turnsPerCore = 64
	longestTurn  = time.Second                          // so that a peer that stalls holds up nobody
	longestWait  = signInSeconds * time.Second * 6 / 10 // which leaves time for the handshake itself
)

var errTooManySignIns = errors.New("too many minions are signing in at once")

// turnstile lets only so many TLS handshakes proceed at a time. When a whole fleet returns at once and
// all share the CPU, each handshake outlasts its timeout, and nobody gets in. So the first to come are
// served in time, and the rest are turned away before they cost any cryptography, to try again.
type turnstile chan struct{}

func newTurnstile() turnstile { return make(turnstile, turnsPerCore*runtime.GOMAXPROCS(0)) }

// pace is a [tls.Config.GetConfigForClient] that changes no setting.
func (t turnstile) pace(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	return nil, t.enter(hello.Context())
}

// enter waits for a turn, which lasts until the handshake ends.
func (t turnstile) enter(handshake context.Context) error {
	select {
	case t <- struct{}{}:
	case <-time.After(longestWait):
		return errTooManySignIns
	}
	go func() {
		select {
		case <-handshake.Done():
		case <-time.After(longestTurn):
		}
		<-t
	}()
	return nil
}
