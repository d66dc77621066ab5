package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/value"
)

func TestSettings(t *testing.T) {
	for settings, want := range map[string]string{
		"state_aggregate: [pkg]\nauth_dirs: []\nrole: web\nloop_interval: '2'": "ok: The settings",
		"master_port: hunter2":     "failed: The setting 'master_port' is a str, and must be a number",
		"test: 'False'":            "failed: The setting 'test' is a str, and must be True or False",
		"grains: hunter2":          "failed: The setting 'grains' is a str, and must be a mapping",
		"hash_type: hunter2":       "failed: The setting 'hash_type'",
		"log_level: hunter2":       "failed: The setting 'log_level' names no level",
		"master_protocol: zmq":     "failed: The setting 'master_protocol' must be one of",
		"matser: hunter2":          "warning: Brine has no setting 'matser'. Did you mean 'master'?",
		"pillar_root: {}":          "Did you mean 'pillar_roots'?",
		"id_function: hunter2":     "warning: The setting 'id_function' has no effect",
		"master: [\nloop_interval": "failed: ",
	} {
		dir := t.TempDir()
		text := "id: box\nfile_client: local\nroot_dir: " + dir + "\nfile_roots: {base: [" + dir + "]}\n" + settings
		if err := os.WriteFile(filepath.Join(dir, "minion"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		first := Examine(t.Context(), Minion, dir, time.Second)[0]
		got := string(first.Status) + ": " + first.Message
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") || (first.Status == OK) != (first.Mend == "") {
			t.Errorf("%q: got %+v", settings, first)
		}
	}
}

func TestMistakesInTheFileRoots(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "top.yaml"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	roots := value.DictOf("base", []string{dir, dir + "/formula", "/srv/spm/salt"})
	e := examination{role: Master, cfg: config.MasterDefaults().With(value.DictOf("file_roots", roots))}
	e.checkFileRoots()
	if len(e.findings) != 2 || !strings.Contains(e.findings[0].Message, "/formula") || e.findings[1].Mend != "Name it top.sls." {
		t.Errorf("got %+v", e.findings)
	}
}

func TestAClockIsComparedWithTheMasters(t *testing.T) {
	for lead, want := range map[time.Duration]string{time.Second: "within 5s", time.Minute: "1m0s behind", -time.Hour: "1h0m0s ahead of"} {
		e := examination{cfg: config.MinionDefaults(), masterLeads: map[string]time.Duration{"salt:4506": lead}}
		e.checkClock()
		if !strings.Contains(e.findings[0].Message, want) {
			t.Errorf("%s: got %+v", lead, e.findings)
		}
	}
}
