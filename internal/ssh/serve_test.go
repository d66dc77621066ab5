package ssh

import (
	"bytes"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/ssh/link"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func newVisit(t *testing.T, keys *value.Dict) *visit {
	t.Helper()
	dir := t.TempDir()
	cfg, _, err := config.LoadMaster(dir, value.DictOf("root_dir", dir, "ssh_sudo", true, "ssh_grains", value.DictOf("site", "x", "role", "any")))
	if err != nil {
		t.Fatal(err)
	}
	c, err := New(t.Context(), cfg, slog.New(slog.DiscardHandler), Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	target, err := c.newTarget("box", keys)
	if err != nil {
		t.Fatal(err)
	}
	return &visit{Controller: c, target: target}
}

func TestEveryMethodRefusesAMalformedRequest(t *testing.T) {
	methods := newVisit(t, nil).table("/")
	for _, method := range append(slices.Collect(maps.Keys(methods)), string(wire.Claim), string(wire.Push), "") {
		var output bytes.Buffer
		methods.answer(t.Context(), link.Message{ID: 7, Method: method, Body: []byte("7")}, &link.Sender{Output: &output})
		if answer, _ := link.Parse(output.Bytes()); answer.ID != 7 || answer.Error == "" {
			t.Errorf("%q answered %s", method, &output)
		}
	}
}

func TestATargetCannotSpeakAsTheMaster(t *testing.T) {
	v := newVisit(t, nil)
	if _, err := v.fire(t.Context(), wire.Event{Tag: "salt/cloud/web1/created"}); err == nil {
		t.Error("the master's tag was taken")
	}
	if _, err := v.fire(t.Context(), wire.Event{Tag: "shop/deployed"}); err != nil {
		t.Error(err)
	}
}

func TestTheAgentIsToldNoSecretOfTheRoster(t *testing.T) {
	v := newVisit(t, value.DictOf("passwd", "s3cret", "grains", value.DictOf("role", "web"), "minion_opts", value.DictOf("id", "other")))
	order, err := v.order("/data")
	settings := order.Settings.Dict()
	if err != nil || strings.Contains(value.Repr(settings), "s3cret") || settings.Text("id") != "box" || !bool(v.target.Sudo) {
		t.Errorf("got %s, %v", value.Repr(settings), err)
	}
	if got := value.Repr(settings.Get("grains")); got != "{'site': 'x', 'role': 'web'}" {
		t.Error(got)
	}
}

func TestABadEntryFailsOnlyItsTarget(t *testing.T) {
	for _, key := range []string{"port", "winrm"} {
		if result := newVisit(t, value.DictOf(key, "yes")).run(t.Context()); !result.Failed() || !strings.Contains(value.String(result.Shown()), key) {
			t.Errorf("%s gave %v", key, result.Shown())
		}
	}
}
