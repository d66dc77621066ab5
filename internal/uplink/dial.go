package uplink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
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
	trust := keys.TrustMaster(cfg.Text("pki_dir"), cfg.Text("master_finger"), cfg.Text("hash_type"))
	grains := map[string]string{}
	for _, name := range cfg.Strings("autosign_grains") {
		grains[name] = l.grains.Text(name)
	}
	security, securityErr := keys.ClientTLS(key, trust)
	source, err := sourceAddress(cfg)
	var trustSigned keys.SignedTrust
	if cfg.Bool("verify_master_pubkey_sign") {
		trustSigned = keys.TrustSigned(cfg)
		security.VerifyConnection = trustSigned.VerifyConnection
	}
	return &identity{
		native: bus.Credentials{ID: id, TLS: security, Grains: grains, Source: source},
		stock: client.Options{
			ID: id, Key: key, Trust: trust, TrustSigned: trustSigned, Grains: grains, Source: source,
			SerialFile: cfg.CachePath("last_serial"), PublishPort: cfg.Int("publish_port"),
			Algorithms:    saltwire.Algorithms{Encryption: cfg.Text("encryption_algorithm"), Signing: cfg.Text("signing_algorithm")},
			RequireSigned: cfg.Bool("sign_pub_messages"),
		},
	}, errors.Join(securityErr, err)
}

// sourceAddress returns where source_interface_name or source_address says to connect from, or nil.
func sourceAddress(cfg *config.Config) (net.Addr, error) {
	name := cfg.Text("source_interface_name")
	address := cfg.Text("source_address")
	if name == "" && address == "" {
		return nil, nil
	} else if name == "" {
		return net.ResolveTCPAddr("tcp", net.JoinHostPort(strings.Trim(address, "[]"), "0"))
	}
	device, err := net.InterfaceByName(name)
	if err != nil {
		return nil, fmt.Errorf("source_interface_name %s: %w", name, err)
	}
	addresses, _ := device.Addrs() // it is reported as having none
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && (network.IP.To4() == nil) == cfg.Bool("ipv6") && !network.IP.IsLinkLocalUnicast() {
			return &net.TCPAddr{IP: network.IP}, nil
		}
	}
	return nil, fmt.Errorf("source_interface_name %s has no address", name)
}

// dial speaks Salt's protocol only if master_protocol says so or, with auto, to a stock master as long
// as no Brine master has been met. So nobody in between can talk a minion down to the weaker one.
func (l *Link) dial(ctx context.Context, address string) (Conn, error) {
	mark := filepath.Join(l.cfg.Text("pki_dir"), "master_speaks_brine")
	protocol := l.cfg.Text("master_protocol")
	_, unmarked := os.Stat(mark)
	isStock := protocol == "salt"
	switch {
	case protocol != "auto" && protocol != "salt" && protocol != "brine":
		return nil, fmt.Errorf("master_protocol is '%s', and must be auto, brine or salt", protocol)
	case protocol == "auto" && unmarked != nil:
		var err error
		if isStock, err = l.identity.stock.IsSaltMaster(ctx, address); err != nil {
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
