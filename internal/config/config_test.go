package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/value"
)

func load(t *testing.T, files map[string]string) (*Config, []string, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return LoadMinion(t.Context(), dir, value.DictOf("id", "web1"))
}

func TestFilesAreLaidOverEachOther(t *testing.T) {
	cfg, warnings, err := load(t, map[string]string{
		"minion":              "\ufeffroot_dir: /opt/é\r\nwinner: main\r\nid_function: admin\r\nappend_minionid_config_dirs: [cachedir]",
		"minion.d/a.conf":     "winner: a\nlist: [1]\ninclude: ['*.conf']",
		"minion.d/b.conf":     "winner: b\nlist: [2]",
		"minion.d/.#old.conf": "winner: [an editor's lock file",
	})
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"winner": "b", "list": "[2]", "cachedir": "/opt/é/var/cache/salt/minion/web1", "log_file": "/opt/é/var/log/salt/minion"} {
		if got := cfg.Text(key); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "id_function") {
		t.Errorf("warnings: %q", warnings)
	}
}

func TestAnIncludeThatMatchesNothingIsNamed(t *testing.T) {
	_, warnings, err := load(t, map[string]string{"minion": "include: [extra, etxra]", "extra": "a: 1"})
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "'etxra'") {
		t.Errorf("got %q, %v", warnings, err)
	}
}

func TestBrokenFileIsNamed(t *testing.T) {
	for _, text := range []string{"a: [1", "- a list"} {
		if _, _, err := load(t, map[string]string{"minion.d/bad.conf": text}); err == nil || !strings.Contains(err.Error(), "bad.conf") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestNodegroupsMayBeAList(t *testing.T) {
	cfg, _, err := load(t, map[string]string{"minion": "nodegroups:\n  - web: 'web*'\n  - db: 'db*'"})
	if err != nil || value.Repr(cfg.Get("nodegroups")) != "{'web': 'web*', 'db': 'db*'}" {
		t.Errorf("got %v, %v", cfg, err)
	}
}
