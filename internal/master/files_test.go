package master

import (
	"crypto/rsa"
	"fmt"
	"log/slog"
	"testing"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/master/fileservice"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/upstreamtest"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func TestFilesThroughTheBus(t *testing.T) {
	upstreamtest.TestFiles(t, func(t *testing.T, cfg *config.Config) module.Files {
		log := slog.New(slog.DiscardHandler)
		files, err := fileserver.New(cfg, log)
		if err != nil {
			t.Fatal(err)
		}
		key, err := keys.LoadIdentity(t.TempDir(), "master", 2048)
		if err != nil {
			t.Fatal(err)
		}
		m := &master{files: fileservice.New(files)}
		admitAll := func(wire.MinionID, *rsa.PublicKey, map[string]string) bool { return true }
		bus, err := broker.Start(t.Context(), broker.Options{Host: "127.0.0.1", Key: key, Log: log, Admit: admitAll, Handlers: m.handlers()})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(bus.Stop)
		minion := cfg.With(value.DictOf("id", "web1", "master", fmt.Sprint("127.0.0.1:", bus.Port), "pki_dir", t.TempDir(), "cachedir", t.TempDir()))
		link := uplink.New(minion, nil)
		t.Cleanup(link.Close)
		return uplink.NewUpstream(link, minion)
	})
}
