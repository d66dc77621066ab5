package deploy

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/value"
)

func master(t *testing.T) *config.Config {
	t.Helper()
	dir := t.TempDir()
	cfg, _, err := config.LoadMaster(dir, value.DictOf("root_dir", dir))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestWhatCannotWorkIsRefusedBeforehand(t *testing.T) {
	for want, settings := range map[string]*value.Dict{
		"wait_for_minion_timeout": value.NewDict(), "make_master": value.DictOf("make_master", true), "'Ubuntu'": value.DictOf("script", "Ubuntu"),
		"/no/key": value.DictOf("private_key", "/no/key"), "/no/file": value.DictOf("file_map", value.DictOf("/no/file", "/x")),
	} {
		order := Order{Order: driver.Order{Name: "web1", Settings: settings}, Master: master(t), Log: slog.New(slog.DiscardHandler)}
		if _, err := Plan(t.Context(), order); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestAFailedDeploymentPutsBackTheFormerKey(t *testing.T) {
	cfg := master(t)
	undoFirst, firstErr := acceptKey(t.Context(), cfg, "web1", keys.Pair{Public: "first"})
	undoSecond, secondErr := acceptKey(t.Context(), cfg, "web1", keys.Pair{Public: "second"})
	if firstErr != nil || secondErr != nil {
		t.Fatal(firstErr, secondErr)
	}
	for _, step := range []struct {
		undo func() error
		want string
	}{{undoSecond, "first"}, {undoFirst, ""}} {
		err := step.undo()
		if got, _ := keys.Folder(cfg.Text("pki_dir")).Read("web1", keys.Accepted); err != nil || got != step.want {
			t.Errorf("got %q, %v; want %q", got, err, step.want)
		}
	}
}
