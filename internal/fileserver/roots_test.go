package fileserver

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/upstreamtest"
	"github.com/brine-cm/brine/internal/value"
)

func serve(t *testing.T, cfg *config.Config) module.Files {
	roots, err := NewRoots(cfg, "file_roots")
	if err != nil {
		t.Fatal(err)
	}
	return roots
}

func TestRoots(t *testing.T) { upstreamtest.TestFiles(t, serve) }

func TestListingStopsAtALoopAndObeysIgnores(t *testing.T) {
	dir := t.TempDir()
	for _, err := range []error{os.Mkdir(dir+"/qa", 0o755), os.Symlink(".", dir+"/qa/loop"), os.WriteFile(dir+"/qa/a", nil, 0o644), os.WriteFile(dir+"/qa/a.swp", nil, 0o644)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	files := serve(t, config.MinionDefaults().With(value.DictOf("file_ignore_glob", "*.swp", "file_roots", value.DictOf("__env__", dir+"/__env__"))))
	if listing, err := files.List(t.Context(), "qa", ""); err != nil || !slices.Equal(listing.Files, []string{"a"}) || listing.Links["loop"] != "." {
		t.Errorf("got %+v, %v", listing, err)
	}
}

func TestAnIgnoredFileIsNotServedUnderAnotherSpelling(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "private.key"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	settings := value.DictOf("file_roots", value.DictOf("base", dir), "file_ignore_glob", "private*")
	roots, err := NewRoots(&config.Config{Opts: settings}, "file_roots")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"private.key", "./private.key", "a/../private.key"} {
		if _, err := roots.Fetch(t.Context(), "base", name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
