package python

import (
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// withEcho returns an Env whose one plug-in returns its argument.
func withEcho(tb testing.TB) *module.Env {
	tb.Helper()
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		tb.Skip("needs python3")
	}
	dir := tb.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "file.py"), []byte("def __virtual__():\n    return 'site'\n\ndef echo(data):\n    return data\n"), 0o600); err != nil {
		tb.Fatal(err)
	}
	env := module.Env{
		Config: config.MinionDefaults().With(value.DictOf("module_dirs", dir, "extension_modules", tb.TempDir())),
		Table:  module.NewTable(), Plugins: Plugins(Modules), Log: slog.New(slog.DiscardHandler), Job: module.NewJob(""),
	}
	tb.Cleanup(func() { Stop(env.Job) })
	return env.On(host.New())
}

func TestValuesCrossUnchanged(t *testing.T) {
	sent := value.DictOf("z", value.NewList(value.None, value.Float(1), value.Str("é\n😀"), value.Bytes("\xff")), "a", value.NewDict())
	sent.Put(value.Tuple{value.Int(1), value.True}, value.Int(1<<62))
	got, err := withEcho(t).Call(t.Context(), "site.echo", module.Positional(sent))
	if err != nil || value.Repr(got) != value.Repr(sent) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPythonStartsOnlyForANameThatAPluginMayHave(t *testing.T) {
	env := withEcho(t)
	if env.Has("pkg.install") || module.Shared[session](env.Job).process != nil {
		t.Error("it started")
	}
}

func BenchmarkWarmCall(b *testing.B) {
	env := withEcho(b)
	env.Has("site.echo")
	for b.Loop() {
		if _, err := env.Call(b.Context(), "site.echo", module.Positional("text")); err != nil {
			b.Fatal(err)
		}
	}
}
