package uplink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/saltwire/client"
	"github.com/brine-cm/brine/internal/saltwire/zmtp"
	"github.com/brine-cm/brine/internal/wire"
)

// Conn is one connection to a master, in either protocol. It does not reconnect.
type Conn interface {
	bus.Requester
	// Listen calls notify for each job, and report for each that it refuses. It returns the connection's id, for the hello.
	Listen(notify func(wire.Notice), report func(error)) (uint64, error)
	// Closed is closed when the connection has ended, for whatever reason.
	Closed() <-chan struct{}
	Close()
}

// identity is what a minion signs in with.
type identity struct {
	native bus.Credentials
	stock  client.Options
}

func (l *Link) loadIdentity() (*identity, error) {
	cfg := l.cfg
	id, err := wire.ParseMinionID(cfg.ID())
	if err != nil {
		return nil, err
	}
	key, err := keys.LoadIdentity(cfg.Text("pki_dir"), "minion", cfg.Int("keysize"))
	if err != nil {
		return nil, err
	}
	trust, grains := keys.TrustMaster(cfg.Text("pki_dir"), cfg.Text("master_finger"), cfg.Text("hash_type")), map[string]string{}
	for _, name := range cfg.Strings("autosign_grains") {
		grains[name] = l.grains.Text(name)
	}
	security, err := keys.ClientTLS(key, trust)
	return &identity{
		native: bus.Credentials{ID: id, TLS: security, Grains: grains},
		stock: client.Options{
			ID: id, Key: key, Trust: trust, Grains: grains, SerialFile: cfg.CachePath("last_serial"), PublishPort: cfg.Int("publish_port"),
			Algorithms:    saltwire.Algorithms{Encryption: cfg.Text("encryption_algorithm"), Signing: cfg.Text("signing_algorithm")},
			RequireSigned: cfg.Bool("sign_pub_messages"),
		},
	}, err
}

// dial speaks Salt's protocol only if master_protocol says so or, with auto, to a stock master as long
// as no Brine master has been met. So nobody in between can talk a minion down to the weaker one.
func (l *Link) dial(ctx context.Context, address string) (Conn, error) {
	mark, protocol := filepath.Join(l.cfg.Text("pki_dir"), "master_speaks_brine"), l.cfg.Text("master_protocol")
	_, unmarked := os.Stat(mark)
	isStock := protocol == "salt"
	switch {
	case protocol != "auto" && protocol != "salt" && protocol != "brine":
		return nil, fmt.Errorf("master_protocol is '%s', and must be auto, brine or salt", protocol)
	case protocol == "auto" && unmarked != nil:
		var err error
		if isStock, err = client.IsSaltMaster(ctx, address); err != nil {
			return nil, fmt.Errorf("connect to the master at %s: %w", address, err)
		}
	}
	if isStock {
		return client.Dial(ctx, address, l.identity.stock)
	}
	conn, err := bus.Dial(ctx, address, l.identity.native)
	if unmarked != nil && (err == nil || errors.Is(err, bus.ErrNotAccepted)) {
		_ = os.WriteFile(mark, nil, 0o644) // an account that cannot write here finds out each time
	}
	if other, ok := errors.AsType[tls.RecordHeaderError](err); ok && other.RecordHeader[0] == zmtp.Signature {
		err = fmt.Errorf("the master at %s speaks Salt's protocol, and this minion has moved on to Brine's. To go back, set 'master_protocol: salt'", address)
	}
	return conn, err
}
