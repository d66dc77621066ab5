package logging

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/value"
)

func TestALogFileIsWrittenAgainOnceItCanBe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	var console strings.Builder
	log, err := New(&config.Config{Opts: value.DictOf("log_file", path, "log_level", "quiet", "log_level_logfile", "info", "log_fmt_logfile", "%(message)s")}, &console)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		t.Fatal(err)
	}
	log.Info("lost")
	log.Info("lost too")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	log.Info("kept")
	if text, _ := os.ReadFile(path); string(text) != "kept\n" || strings.Count(console.String(), "cannot be written") != 1 {
		t.Errorf("the file has %q, and the console %q", text, console.String())
	}
}
