package master

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/brine-cm/brine/internal/bus/broker"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/keys"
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
		m := &master{files: &fileService{files: files}}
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

// The uplink checks paths too, so these requests go straight to the handlers.
func TestNoPathLeadsOutOfARoot(t *testing.T) {
	dir := t.TempDir()
	root := filepath.Join(dir, "envs", "base")
	err := errors.Join(os.MkdirAll(filepath.Join(root, "sub"), 0o700), os.WriteFile(filepath.Join(dir, "marker"), []byte("secret"), 0o600),
		os.WriteFile(filepath.Join(root, "open"), []byte("public"), 0o600), os.Symlink(dir, filepath.Join(root, "link")), syscall.Mkfifo(filepath.Join(root, "pipe"), 0o600))
	settings := value.DictOf("file_roots", value.DictOf("__env__", filepath.Join(dir, "envs", "__env__")), "fileserver_followsymlinks", false)
	files, filesErr := fileserver.New(config.MasterDefaults().With(settings), slog.New(slog.DiscardHandler))
	if err = errors.Join(err, filesErr); err != nil {
		t.Fatal(err)
	}
	service, nobody := &fileService{files: files}, broker.Principal{}
	if content, err := service.read(t.Context(), nobody, wire.ReadRequest{Path: wire.Path{Saltenv: "base", Path: "sub/../open"}}); string(content) != "public" {
		t.Errorf("a permitted read: %q, %v", content, err)
	}
	random, steps := rand.New(rand.NewPCG(1, 2)), []string{"..", "..", ".", "", "sub", "link", "pipe", "marker", "marker", "\x00", dir}
	wander := func() string {
		parts := make([]string, 1+random.IntN(4))
		for i := range parts {
			parts[i] = steps[random.IntN(len(steps))]
		}
		return strings.Join(parts, "/")
	}
	for i := range 4000 {
		path := wire.Path{Saltenv: "base", Path: wander()}
		if i%4 == 0 {
			path.Saltenv = wander()
		}
		content, _ := service.read(t.Context(), nobody, wire.ReadRequest{Path: path})
		near, _ := service.stat(t.Context(), nobody, wire.StatRequest{Path: path})
		listed, _ := service.list(t.Context(), nobody, path)
		if seen := fmt.Sprint(string(content), near.Files, listed.Files); strings.Contains(seen, "secret") || strings.Contains(seen, "marker:") {
			t.Fatalf("%q reveals %s", path, seen)
		}
	}
}
