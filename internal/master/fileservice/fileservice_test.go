package fileservice

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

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
	service := New(files)
	if content, err := service.Read(t.Context(), wire.ReadRequest{Path: wire.Path{Saltenv: "base", Path: "sub/../open"}}); string(content) != "public" {
		t.Errorf("a permitted read: %q, %v", content, err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	steps := []string{"..", "..", ".", "", "sub", "link", "pipe", "marker", "marker", "\x00", dir}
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
		content, _ := service.Read(t.Context(), wire.ReadRequest{Path: path})
		near, _ := service.Stat(t.Context(), wire.StatRequest{Path: path})
		listed, _ := service.List(t.Context(), path)
		if seen := fmt.Sprint(string(content), near.Files, listed.Files); strings.Contains(seen, "secret") || strings.Contains(seen, "marker:") {
			t.Fatalf("%q reveals %s", path, seen)
		}
	}
}
