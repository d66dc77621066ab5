// Package upstreamtest is the suite that every file server passes, whatever lies behind it.
package upstreamtest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// TestFiles lays out two environments, and checks what serve makes of their configuration.
func TestFiles(t *testing.T, serve func(*testing.T, *config.Config) module.Files) {
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)))
	}
	for name, text := range map[string]string{"first/a": "first", "second/a": "second", "second/web/é b": "b", "dev/a": "dev", "secret": "secret"} {
		write(name, text)
	}
	check(t, errors.Join(os.Symlink("../secret", dir+"/first/out"), os.Symlink("a", dir+"/first/in"), syscall.Mkfifo(dir+"/first/pipe", 0o644)))
	files := serve(t, config.MinionDefaults().With(value.DictOf("fileserver_followsymlinks", false,
		"file_roots", value.DictOf("base", []string{dir + "/first", dir + "/second"}, "dev", []string{dir + "/dev"}))))
	expect := func(saltenv, path, want string) {
		t.Helper()
		file, err := files.Fetch(t.Context(), saltenv, path)
		if text, _ := os.ReadFile(file.Local); err != nil || string(text) != want || file.Size != int64(len(want)) {
			t.Errorf("%s in %s is %q (%v), want %q", path, saltenv, text, err, want)
		}
	}
	expect("base", "a", "first")
	expect("base", "in", "first")
	expect("base", "web/é b", "b")
	expect("dev", "a", "dev")
	for _, request := range [][2]string{
		{"base", "../secret"}, {"base", "web/../../secret"}, {"base", dir + "/secret"}, {"base", "out"}, {"base", "pipe"},
		{"base", "web"}, {"base", "a\x00"}, {"base", ""}, {"..", "secret"}, {"absent", "a"},
	} {
		if file, err := files.Fetch(t.Context(), request[0], request[1]); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q gave %+v, %v", request, file, err)
		}
	}
	for folder, want := range map[string][]string{"": {"a", "in", "web/é b"}, "web": {"web/é b"}, "..": nil, "absent": nil} {
		listing, err := files.List(t.Context(), "base", folder)
		if err != nil || !slices.Equal(listing.Files, want) {
			t.Errorf("the folder %q holds %q (%v), want %q", folder, listing.Files, err, want)
		}
		for _, name := range listing.Files {
			if file, _ := files.Fetch(t.Context(), "base", name); listing.Root != "" && file.Local != filepath.Join(listing.Root, name) {
				t.Errorf("%s is at %s, not in the listing's root %s", name, file.Local, listing.Root)
			}
		}
	}
	if envs, err := files.Envs(t.Context()); err != nil || !slices.Equal(envs, []string{"base", "dev"}) {
		t.Errorf("the environments are %q, %v", envs, err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
