package cloud

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/cloud/driver"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// fake has the machines that its provider lists. The name of an order says how making it ends, and its details are its settings.
type fake struct {
	driver.Driver
	settings *value.Dict
}

func (fake) Close(context.Context) {}

func (f fake) List(context.Context, bool) (machines []driver.Machine, err error) {
	for _, name := range value.Strings(f.settings.Get("has")) {
		machines = append(machines, driver.Machine{Name: name, ID: f.settings.Text("prefix") + name})
	}
	if f.settings.Has("down") {
		err = errors.New("no answer")
	}
	return machines, err
}

func (fake) Plan(_ context.Context, order driver.Order) (driver.Blueprint, error) {
	return driver.Blueprint{Build: func(context.Context) (driver.Machine, error) {
		switch order.Name {
		case "refused":
			return driver.Machine{}, errors.New("quota")
		case "lost":
			return driver.Machine{}, driver.Unsure(errors.New("timeout"))
		case "half":
			return driver.Machine{ID: "7"}, errors.New("no disk")
		}
		return driver.Machine{ID: "1", Details: without(order.Settings, []string{"deploy", "driver", "provider", "has"})}, nil
	}}, nil
}

func (fake) Destroy(context.Context, driver.Machine) (value.Value, error) { return value.True, nil }

// perform describes what comes of a request: its error, or its answer and problems.
func perform(t *testing.T, dir string, files map[string]string, request cloudcall.Request) string {
	t.Helper()
	files["master"] = "root_dir: " + dir
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := LoadConfig(dir, request.Options.Dict(), nil)
	if err != nil {
		return err.Error()
	}
	open := func(_ context.Context, p driver.Provider) (driver.Driver, error) {
		return fake{settings: p.Settings}, nil
	}
	c := &Cloud{
		Config:  cfg,
		Log:     slog.New(slog.DiscardHandler),
		Drivers: map[string]driver.Kind{"fake": {Open: open, Credentials: []string{"password"}}},
	}
	report, err := c.Perform(t.Context(), request)
	if err != nil {
		return err.Error()
	}
	answer, _ := report.Value.Unpack()
	return strings.Join(append([]string{value.Repr(answer)}, report.Problems...), "\n")
}

func TestRequests(t *testing.T) {
	const lab = "lab: {driver: fake, has: [old]}\n"
	create := func(names ...string) cloudcall.Request {
		return cloudcall.Request{Operation: cloudcall.Create, Profile: "small", Names: names}
	}
	destroy := func(names ...string) cloudcall.Request {
		return cloudcall.Request{Operation: cloudcall.Destroy, Names: names}
	}
	runMap := func(options ...any) cloudcall.Request {
		return cloudcall.Request{Operation: cloudcall.RunMap, Options: wire.Pack(value.DictOf(options...))}
	}
	overridden := create("a", "b")
	overridden.Arguments = wire.Pack(value.DictOf("size", value.DictOf("disk", 9), "b", value.DictOf("size", value.DictOf("cpu", 8))))
	loop := value.DictOf("small", value.DictOf("a", value.DictOf("requires", "a")))
	for name, c := range map[string]struct {
		providers, profiles string
		request             cloudcall.Request
		want                string
	}{
		"layers merge, without the provider's password": {
			"\ufeffbase: {driver: fake, password: x, size: {cpu: 1, ram: 1}}\r\nlab: {extends: 'base:fake', size: {ram: 2}}",
			"small: {extends: mid}\nmid: {extends: top, size: {disk: 3}}\ntop: {provider: 'lab:fake'}", overridden,
			"{'a': {'size': {'cpu': 1, 'ram': 2, 'disk': 9}}, 'b': {'size': {'cpu': 8, 'ram': 2, 'disk': 9}}}",
		},
		"each has its outcome": {
			lab, "", create("new", "old", "refused", "lost", "half"),
			"old already exists under lab:fake\nrefused was not created: quota\nlost may have been created: timeout; the provider may still carry it out\n" +
				"half exists now, as 7, but is not complete: no disk\nThese do not exist: refused. These exist now: new, old, half. These may or may not exist: lost.",
		},
		"a name at another provider":       {"lab: {driver: fake}\nfar: {driver: fake, has: a}", "", create("a"), "a already exists under far:fake"},
		"another provider that is down":    {lab + "far: {driver: fake, down: 1}", "", create("a"), "{'a': {}}"},
		"a name that is a path":            {lab, "", create("../a"), "not a valid name"},
		"a loop of profiles":               {lab, "small: {extends: small}", create("a"), "extends 'small' in a loop"},
		"an unknown driver":                {"lab: {driver: gce}", "", create("a"), "does not support the driver 'gce'"},
		"an error quotes no line":          {"lab:\n  password: s3cret: x", "", create("a"), "cloud.providers:2"},
		"two of a name are left alone":     {lab + "far: {driver: fake, has: old, prefix: far-}", "", destroy("old"), "Several machines are named old"},
		"one account under two aliases":    {lab + "far: {driver: fake, has: old}", "", destroy("old"), "{'lab': {'fake': {'old': True}}}"},
		"unseen is not absent":             {lab + "far: {driver: fake, down: 1}", "", destroy("a"), "a may be at a provider that did not answer"},
		"a loop in a map":                  {lab, "", runMap("map_data", loop), "a requires a"},
		"a hard map must be enabled":       {lab, "", runMap("map_data", value.DictOf("small", "a"), "hard", true), "enable_hard_maps"},
		"a hard map stops after a failure": {lab, "", runMap("map_data", value.DictOf("small", "refused"), "hard", true, "enable_hard_maps", true), "destroys nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"cloud.providers": c.providers, "cloud.profiles": "small: {provider: lab}", "cloud.profiles.d/more.conf": c.profiles}
			if got := perform(t, t.TempDir(), files, c.request); !strings.Contains(got, c.want) || strings.Contains(got, "s3cret") {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
		})
	}
}

func TestDestroyingRemovesOnlyTheMachinesOwnKey(t *testing.T) {
	const accepted = "etc/salt/pki/master/minions/"
	dir := t.TempDir()
	perform(t, dir, map[string]string{
		"cloud.providers": "lab: {driver: fake, has: [a], minion: {append_domain: lab.test}}", accepted + "a.lab.test": "key", accepted + "a.other.test": "key",
	}, cloudcall.Request{Operation: cloudcall.Destroy, Names: []string{"a"}})
	if left, _ := os.ReadDir(filepath.Join(dir, accepted)); len(left) != 1 || left[0].Name() != "a.other.test" {
		t.Errorf("left: %v", left)
	}
}
