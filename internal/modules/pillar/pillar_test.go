package pillar_test

import (
	"context"
	"errors"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/pillar"
	"github.com/brine-cm/brine/internal/value"
)

// echo is an Upstream whose pillar tells what was asked for.
type echo struct{ module.Upstream }

func (echo) Pillar(_ context.Context, request module.PillarRequest) (*value.Dict, error) {
	if request.Pillarenv == "broken" {
		return value.DictOf("_errors", []string{"bad file"}), errors.New("bad file")
	}
	return value.Merge(value.DictOf("env", request.Pillarenv), request.Override, false), nil
}

func newNode(t *testing.T) *moduletest.Node {
	t.Helper()
	n := moduletest.New(t, pillar.Module())
	n.Upstream = echo{}
	n.Fill(n.Pillar, "{db: {port: 5432, ca: ~, hosts: [a, b]}}")
	return n
}

func TestLookups(t *testing.T) {
	n := newNode(t)
	n.Expect("pillar.get db:hosts:-1", "'b'")
	n.Expect("pillar.get db:ca, x", "None")
	n.Expect("pillar.get nope", "''")
	n.Expect("pillar.get db:hosts, [b, z], true", "['b', 'z', 'a']")
	n.Expect("pillar.get db, {hosts: [z], x: 1}, true", "{'hosts': ['a', 'b'], 'x': 1, 'port': 5432, 'ca': None}")
	n.Expect("pillar.get db:port, {x: 1}, true", "5432")
	n.Expect("pillar.item db:port, nope", "{'db:port': 5432, 'nope': ''}")
	n.Expect("pillar.keys db", "['port', 'ca', 'hosts']")
	n.Expect("pillar.keys db:port", "error: not a dict")
	n.Expect("pillar.raw nope", "{}")
	n.Expect("pillar.filter_by {'54*': postgres}, db:port", "'postgres'")
	n.Fill(n.Config.Opts, "pillar_raise_on_missing: true")
	n.Expect("pillar.get nope", "error: Pillar key not found: nope")
}

func TestCompilingAfresh(t *testing.T) {
	n := newNode(t)
	n.Expect("pillar.get env, =: {pillarenv: dev}", "'dev'")
	n.Expect("pillar.items =: {saltenv: dev, pillar: {a: 1}}", "{'env': '', 'a': 1}")
	n.Expect("pillar.obfuscate =: {pillar: {a: [1]}}", "{'env': '<str>', 'a': ['<int>']}")
	n.Fill(n.Config.Opts, "pillarenv_from_saltenv: true")
	n.Expect("pillar.items =: {saltenv: dev}", "{'env': 'dev'}")
}

func TestABrokenPillarNeverGivesADefault(t *testing.T) {
	n := newNode(t)
	n.Expect("pillar.get password, default, =: {pillarenv: broken}", "error: bad file")
	n.Expect("pillar.items =: {pillarenv: broken}", "{'_errors': ['bad file']}")
	if n.Job.Retcode() == 0 {
		t.Error("pillar.items succeeded")
	}
}
