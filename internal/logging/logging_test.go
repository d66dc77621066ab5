package logging

import (
	"fmt"
	"log/slog"
	"log/syslog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func TestFormatsAreReadAsPythonReadsThem(t *testing.T) {
	s := sink{format: "%(asctime)s,%(msecs)03d %(levelname).1s 100%% %(message)s", dateFormat: "day 1: %F %T"}
	record := slog.NewRecord(time.Date(2030, time.March, 4, 5, 6, 7, 8e6, time.UTC), slog.LevelError, "text", 0)
	if got, want := s.line(record), "day 1: 2030-03-04 05:06:07,008 E 100% text"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSyslogIsToldTheLevel(t *testing.T) {
	server, err := (&net.ListenConfig{}).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if err := sendToSyslog("udp://"+server.LocalAddr().String()+"/LOG_DAEMON", slog.LevelError, "text"); err != nil {
		t.Fatal(err)
	}
	packet := make([]byte, 1024)
	size, _, err := server.ReadFrom(packet)
	if want := fmt.Sprintf("<%d>", syslog.LOG_DAEMON|syslog.LOG_ERR); err != nil || !strings.HasPrefix(string(packet), want) {
		t.Errorf("got %q (%v), want %s first", packet[:size], err, want)
	}
}
