package beacon

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
)

// machine has a service and a load that a test sets.
type machine struct {
	*moduletest.Node
	isRunning         bool
	load              float64
	installed, latest string
}

func newMachine(t *testing.T) *machine {
	m := &machine{}
	type anyArgs struct {
		Args     []value.Value `arg:"*args" doc:"Any."`
		Keywords *value.Dict   `arg:"**kwargs" doc:"Any."`
	}
	answers := func(name string, answer func() any) *module.Function {
		return module.Query(name, "A stand-in.", func(context.Context, *module.Env, anyArgs) (value.Value, error) { return value.Of(answer()), nil })
	}
	m.Node = moduletest.New(t, module.Module{Functions: []*module.Function{
		answers("service.status", func() any { return m.isRunning }),
		answers("pkg.version", func() any { return m.installed }),
		answers("pkg.latest_version", func() any { return m.latest }),
		answers("ps.network_io_counters", func() any { return value.DictOf("errin", int(m.load)) }),
		answers("ps.pgrep", func() any { return m.isRunning }),
		answers("status.loadavg", func() any { return value.DictOf("1-min", m.load, "5-min", 1.0, "15-min", 1.0) }),
		answers("ps.virtual_memory", func() any { return value.DictOf("percent", m.load) }),
	}})
	return m
}

// start returns a function that makes the beacon look once, and checks its events.
func (m *machine) start(t *testing.T, kind, settings string) func(want ...string) {
	t.Helper()
	b, err := Parse(t.Context(), m.Env, kind, m.Fill(value.NewDict(), settings))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.forget(t.Context(), m.Env) })
	return func(want ...string) {
		t.Helper()
		var got []string
		err := b.look(t.Context(), m.Env, func(_ context.Context, tag string, data *value.Dict) {
			data.Delete("id")
			got = append(got, strings.ReplaceAll(strings.TrimPrefix(tag, "salt/beacon/web1/"+kind+"/")+value.Repr(data), m.Dir, "DIR"))
		})
		if err != nil || strings.Join(got, "\n") != strings.Join(want, "\n") {
			t.Errorf("%s told %q (%v), want %q", kind, got, err, want)
		}
	}
}

func TestAServiceIsToldOfOnceItHasSettled(t *testing.T) {
	m := newMachine(t)
	synctest.Test(t, func(t *testing.T) {
		expect := m.start(t, "service", "services: {web: {onchangeonly: true, emitatstartup: false, delay: 10}}")
		expect()
		m.isRunning = true
		expect()
		time.Sleep(11 * time.Second)
		expect("web{'web': {'running': True}, 'service_name': 'web'}")
		expect()
	})
}

func TestThresholds(t *testing.T) {
	m := newMachine(t)
	load := m.start(t, "load", "{averages: {1m: [0, 2]}, onchangeonly: true}")
	memory := m.start(t, "memusage", "percent: 3%")
	load()
	memory()
	m.load = 3
	load("{'1m': 3.0, '5m': 1.0, '15m': 1.0}")
	load()
	memory("{'memusage': 3.0}")
	m.start(t, "ps", "processes: {web: stopped, db: running}")("{'web': 'Stopped'}")
}

func TestAPackageIsToldOfWhenItsStatusChanges(t *testing.T) {
	m := newMachine(t)
	expect := m.start(t, "pkg", "pkgs: [zsh]")
	expect()
	m.installed = "1"
	expect("{'pkg': 'zsh', 'version': '1', 'status': 'installed'}")
	expect()
	m.latest = "2"
	expect("{'pkg': 'zsh', 'version': '2', 'status': 'upgrade'}")
}

func TestCountersAreHeldToTheirLimits(t *testing.T) {
	m := newMachine(t)
	expect := m.start(t, "network_info", "interfaces: {eth0: {type: greater, errin: 0}}")
	expect()
	m.load = 1
	expect("{'interface': 'eth0', 'network_info': {'errin': 1}}")
}

func TestStatusHasThePartsThatAreAskedFor(t *testing.T) {
	m := newMachine(t)
	synctest.Test(t, func(t *testing.T) {
		const tag = "2000-01-01T00:00:00.000000"
		m.start(t, "status", "loadavg: [5-min]")(tag + "{'data': {'loadavg': {'5-min': 1.0}}}")
		m.start(t, "status", "loadavg: [all]")(tag + "{'data': {'loadavg': {'1-min': 0.0, '5-min': 1.0, '15-min': 1.0}}}")
	})
}

func TestALogThatIsMadeLaterIsReadFromItsStart(t *testing.T) {
	m := newMachine(t)
	w := &logWatch{path: m.Dir + "/log"}
	if _, err := w.readAdded(m.Env); err == nil {
		t.Error("a missing log was not reported")
	}
	m.Write("log", "first\n")
	if added, err := w.readAdded(m.Env); added != "first\n" || err != nil {
		t.Errorf("got %q, %v", added, err)
	}
}

func TestFoldersBehindALinkAreWatched(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("inotify is Linux's")
	}
	m := newMachine(t)
	m.Write("release/sub/keep", "")
	if err := os.Symlink("release", m.Dir+"/current"); err != nil {
		t.Fatal(err)
	}
	expect := m.start(t, "inotify", "files: {$DIR/current: {mask: [close_write], recurse: true}}")
	expect()
	m.Write("release/sub/a", "")
	expect("DIR/current/sub{'path': 'DIR/current/sub/a', 'change': 'IN_CLOSE_WRITE'}")
}

func TestALogIsFollowedThroughRotation(t *testing.T) {
	m := newMachine(t)
	m.Write("log", "ERROR before\n")
	expect := m.start(t, "log", "{file: $DIR/log, tags: {bad: {regex: ERROR}}}")
	expect()
	if err := os.WriteFile(m.Dir+"/log", []byte("ERROR before\nfine\r\nERROR one\r\nERROR un"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("bad{'match': 'yes', 'raw': 'ERROR one', 'error': ''}")
	m.Write("log", "ERROR new\n")
	expect("bad{'match': 'yes', 'raw': 'ERROR new', 'error': ''}")
}

func TestChangedFilesAreNoticed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("inotify is Linux's")
	}
	m := newMachine(t)
	m.Write("old/keep", "")
	expect := m.start(t, "inotify", "files: {$DIR: {mask: [close_write, delete], recurse: true, auto_add: true, exclude: ['*.tmp']}}")
	expect()
	m.Write("old/a.tmp", "")
	m.Write("old/a", "")
	if err := os.Mkdir(m.Dir+"/new", 0o700); err != nil {
		t.Fatal(err)
	}
	expect("DIR/old{'path': 'DIR/old/a', 'change': 'IN_CLOSE_WRITE'}")
	m.Write("new/b", "")
	expect("DIR/new{'path': 'DIR/new/b', 'change': 'IN_CLOSE_WRITE'}")
}

func TestABeaconKeepsItsIntervalAndStopsWithItsSetting(t *testing.T) {
	m := newMachine(t)
	synctest.Test(t, func(t *testing.T) {
		fired := make(chan string, 100)
		set := Set{
			NewEnv: func(context.Context) (*module.Env, error) { return m.Fork(), nil },
			Fire:   func(_ context.Context, tag string, _ *value.Dict) { fired <- tag },
		}
		for _, setting := range []string{"memusage: [percent: 0, interval: 60]", "memusage: [percent: 0, interval: 60]", "{memusage: [percent: 0], enabled: false}"} {
			set.Update(t.Context(), m.Fill(value.NewDict(), setting), func(err error) { t.Error(err) })
			time.Sleep(100 * time.Second)
		}
		if len(fired) != 4 {
			t.Errorf("it fired %d times in 200 seconds", len(fired))
		}
	})
}
