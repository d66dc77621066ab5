// Package moduletest calls a module's functions and states from its tests, with
// arguments written as YAML and results as Python would print them.
package moduletest

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// Node is a minion called web1, on this machine. It has no Upstream.
type Node struct {
	*module.Env
	Dir string // a scratch folder, which also holds its configuration

	t      *testing.T
	writer *host.Writer
}

// New returns a node that has only the given modules.
func New(t *testing.T, modules ...module.Module) *Node {
	t.Helper()
	n := &Node{Dir: t.TempDir(), t: t, writer: host.New()}
	env := module.Env{
		Config: &config.Config{Opts: value.DictOf(
			"id", "web1", "file_client", "local", "renderer", "jinja|yaml",
			"conf_file", filepath.Join(n.Dir, "minion"), "cachedir", filepath.Join(n.Dir, "cache"),
		)},
		Grains: value.NewDict(),
		Pillar: value.NewDict(),
		Table:  module.NewTable(modules...),
		Log:    slog.New(slog.NewTextHandler(t.Output(), nil)),
		Job:    module.NewJob("1"),
	}
	n.Env = env.On(n.writer)
	return n
}

func (n *Node) load(text string) value.Value {
	n.t.Helper()
	v, err := yaml.LoadString(strings.ReplaceAll(text, "$DIR", n.Dir))
	if err != nil {
		n.t.Fatal(err)
	}
	return v
}

// Fill adds a YAML mapping to a dict such as n.Grains. $DIR stands for n.Dir.
func (n *Node) Fill(d *value.Dict, text string) *value.Dict {
	n.t.Helper()
	loaded, _ := n.load(text).(*value.Dict)
	d.Update(loaded)
	return d
}

// Write makes a file under n.Dir, with its folders.
func (n *Node) Write(name, text string) {
	n.t.Helper()
	path := filepath.Join(n.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		n.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		n.t.Fatal(err)
	}
}

// Expect checks a call such as "pillar.get db:port, =: {default: 1}": a name,
// and the inside of a YAML list in which "=" holds the keywords. want is the
// result's repr, or "error: " and a part of the error.
func (n *Node) Expect(call, want string) {
	n.t.Helper()
	result, err := n.call(call)
	n.check(call, value.Repr(result), err, want)
}

// Do makes a call, written as for [Node.Expect], that must succeed.
func (n *Node) Do(call string) {
	n.t.Helper()
	if _, err := n.call(call); err != nil {
		n.t.Fatalf("%s: %v", call, err)
	}
}

func (n *Node) call(call string) (value.Value, error) {
	n.t.Helper()
	name, rest, _ := strings.Cut(call, " ")
	var args module.Args
	for _, arg := range value.Listify(n.load("[" + rest + "]")) {
		if d, _ := arg.(*value.Dict); d.Has("=") {
			args.Keywords = d.Dict("=")
		} else {
			args.Positional = append(args.Positional, arg)
		}
	}
	return n.Call(n.t.Context(), name, args)
}

// ExpectState checks a real run of a state such as "grains.exists name: os": a
// name, and the inside of a YAML mapping. want is its result, comment and
// changes joined by " | ", or as for [Node.Expect].
func (n *Node) ExpectState(call, want string) {
	n.t.Helper()
	plan, err := n.plan(call)
	n.check(call, describe(plan.Apply(n.t.Context(), n.writer)), err, want)
}

// ExpectDryRun is [Node.ExpectState] for a dry run.
func (n *Node) ExpectDryRun(call, want string) {
	n.t.Helper()
	plan, err := n.plan(call)
	n.check(call, describe(plan.DryRun(n.t.Context())), err, want)
}

func (n *Node) plan(call string) (module.Plan, error) {
	name, rest, _ := strings.Cut(call, " ")
	state, err := n.Table.State(n.Env, name)
	if err != nil {
		return module.Plan{}, err
	}
	planner, unknown, err := state.Bind(n.Fill(value.NewDict(), "{"+rest+"}"))
	if err != nil {
		return module.Plan{}, err
	}
	if len(unknown) > 0 {
		return module.Plan{}, unknown[0]
	}
	plan, err := planner(n.t.Context(), n.Env)
	if err != nil {
		return module.Plan{}, err
	}
	return plan, nil
}

func describe(out module.Outcome) string {
	return fmt.Sprintf("%s | %s | %s", value.Repr(out.Result.Value()), out.Comment, value.Repr(out.Changes))
}

func (n *Node) check(call, got string, err error, want string) {
	n.t.Helper()
	if err != nil {
		got = "error: " + err.Error()
		if part, wantsError := strings.CutPrefix(want, "error: "); wantsError && strings.Contains(got, part) {
			return
		}
	}
	if got != want {
		n.t.Errorf("%s\n got %s\nwant %s", call, got, want)
	}
}
