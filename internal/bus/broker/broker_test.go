package broker

import (
	"context"
	"crypto/rsa"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/wire"
)

const echo wire.Method[string, string] = "echo"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// start returns a broker that admits only web1, and web1's settings for TLS.
func start(t *testing.T) (b *Broker, address string, security *tls.Config) {
	t.Helper()
	key := must(keys.LoadIdentity(t.TempDir(), "minion", 2048))
	b = must(Start(t.Context(), Options{
		Host: "127.0.0.1", Key: must(keys.LoadIdentity(t.TempDir(), "master", 2048)), Log: slog.New(slog.DiscardHandler),
		Admit: func(id wire.MinionID, shown *rsa.PublicKey, _ map[string]string) bool {
			return id == "web1" && shown.Equal(&key.PublicKey)
		},
		Handlers: []Handler{Handle(echo, func(_ context.Context, from Principal, text string) (string, error) {
			return string(from.ID()) + text, nil
		})},
	}))
	t.Cleanup(b.Stop)
	return b, fmt.Sprint("127.0.0.1:", b.Port), must(keys.ClientTLS(key, func(*rsa.PublicKey) error { return nil }))
}

func TestSignInNeedsTheAcceptedKey(t *testing.T) {
	_, address, security := start(t)
	stranger := must(keys.ClientTLS(must(keys.LoadIdentity(t.TempDir(), "other", 2048)), func(*rsa.PublicKey) error { return nil }))
	keyless := security.Clone()
	keyless.Certificates, keyless.GetClientCertificate = nil, nil
	copied := keyless.Clone() // the accepted certificate, without its private key
	copied.Certificates = []tls.Certificate{{Certificate: security.Certificates[0].Certificate, PrivateKey: stranger.Certificates[0].PrivateKey}}
	unvouched := keyless.Clone() // a stranger's connection key, beside the accepted identity
	unvouched.Certificates = []tls.Certificate{stranger.Certificates[0]}
	unvouched.Certificates[0].Certificate = [][]byte{stranger.Certificates[0].Certificate[0], security.Certificates[0].Certificate[1]}
	for name, credentials := range map[string]bus.Credentials{
		"a copied certificate": {ID: "web1", TLS: copied}, "a copied identity": {ID: "web1", TLS: unvouched},
		"another id": {ID: "db1", TLS: security}, "no id": {TLS: security}, "another key": {ID: "web1", TLS: stranger}, "no key": {ID: "web1", TLS: keyless},
	} {
		if _, err := bus.Dial(t.Context(), address, credentials); err == nil {
			t.Errorf("%s signed in", name)
		}
	}
}

func TestBadPeersDoNotStopALargeRequest(t *testing.T) {
	_, address, security := start(t)
	for i := range 20 {
		stalled := must((&net.Dialer{}).DialContext(t.Context(), "tcp", address))
		t.Cleanup(func() { _ = stalled.Close() })
		must(stalled.Write([]byte(strings.Repeat("\x16junk", i))))
	}
	conn := must(bus.Dial(t.Context(), address, bus.Credentials{ID: "web1", TLS: security}))
	defer conn.Close()
	for _, method := range []string{"echo", "unknown"} {
		if _, err := conn.Request(t.Context(), method, []byte("{")); !errors.As(err, new(*bus.RemoteError)) {
			t.Errorf("a malformed %s request: %v", method, err)
		}
	}
	text := strings.Repeat("0123456789", bus.ChunkSize/3)
	if got, err := bus.Call(t.Context(), conn, echo, text); got != "web1"+text {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestAMinionCannotUseAnothersSubjects(t *testing.T) {
	_, address, security := start(t)
	refusals := make(chan error, 8)
	conn := must(nats.Connect("tls://"+address, nats.Secure(security), nats.TLSHandshakeFirst(), nats.UserInfo("web1", "{}"),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err })))
	defer conn.Close()
	for name, attempt := range map[string]func() error{
		"ask as another": func() error {
			return conn.PublishRequest(bus.Up("db1")+"echo", bus.Down("web1")+"answers.1", []byte(`""`))
		},
		"offer a job":       func() error { return conn.Publish(bus.NoticeSubject("db1"), nil) },
		"hear another's":    func() error { _, err := conn.SubscribeSync(bus.Down("db1") + ">"); return err },
		"hear all requests": func() error { _, err := conn.SubscribeSync("up.>"); return err },
	} {
		if err := attempt(); err != nil {
			t.Fatal(err)
		}
		select {
		case err := <-refusals:
			if !errors.Is(err, nats.ErrPermissionViolation) {
				t.Errorf("%s: %v", name, err)
			}
		case <-time.After(30 * time.Second):
			t.Errorf("%s was not refused", name)
		}
	}
}
