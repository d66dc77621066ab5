package pillar_test

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

type files = map[string]string

// roots is an Upstream that only serves files.
type roots struct {
	*fileserver.Roots
	others
}

type others struct{ module.Upstream }

func compile(t *testing.T, tree files, settings string, request module.PillarRequest) (*value.Dict, error) {
	t.Helper()
	n := moduletest.New(t)
	for name, text := range tree {
		n.Write(name, text)
	}
	n.Fill(n.Config.Opts, "pillar_roots: {dev: [$DIR/dev], base: [$DIR]}")
	n.Fill(n.Config.Opts, settings)
	served, err := fileserver.NewRoots(n.Config, "pillar_roots")
	if err != nil {
		t.Fatal(err)
	}
	n.Upstream = roots{Roots: served}
	request.Grains = value.DictOf("role", "web")
	return pillar.Compile(t.Context(), n.Env, request)
}

func expectFor(t *testing.T, tree files, settings string, request module.PillarRequest, want string) {
	t.Helper()
	data, err := compile(t, tree, settings, request)
	got, _ := pyjson.Dump(data, pyjson.Options{SortKeys: true})
	if got = strings.ReplaceAll(got, `"`, ""); got != want || err != nil {
		t.Errorf("with %q: %v\n got %s\nwant %s", settings, err, got, want)
	}
}

func expect(t *testing.T, tree files, settings, want string) {
	t.Helper()
	expectFor(t, tree, settings, module.PillarRequest{}, want)
}

func TestTopFile(t *testing.T) {
	expect(t, files{
		"top.sls":        "include: [more]\nbase:\n  'web*': [order: 1, late]\n  'db*': [secret]\n  'a b': [secret]\n  '*': [parts.*]",
		"more.sls":       "include: [more]\nbase:\n  'role:web': [match: grain, ignore_missing: true, absent, '{{ grains.role }}']",
		"late.sls":       "last: late",
		"web/init.sls":   "{last: web, sls: {{ sls }} }",
		"parts/one.sls":  "part: 1",
		"parts/zero.sls": "",
		"secret.sls":     "secret: x",
	}, "", "{last: late, part: 1, sls: web}")
}

func TestEnvironments(t *testing.T) {
	tree := files{
		"top.sls": "base: {'*': [a]}", "a.sls": "{base: 1, last: base}",
		"dev/top.sls": "{{ saltenv }}: {'*': [a]}", "dev/a.sls": "last: {{ saltenv }}",
	}
	expect(t, tree, "", "{base: 1, last: dev}")
	expect(t, tree, "pillar_source_merging_strategy: none", "{base: 1, last: base}")
	expectFor(t, tree, "", module.PillarRequest{Pillarenv: "dev"}, "{last: dev}")
	expectFor(t, tree, "pillarenv_from_saltenv: true", module.PillarRequest{Saltenv: "dev"}, "{last: dev}")
	expectFor(t, tree, "pillar_roots: {__env__: [$DIR/dev]}", module.PillarRequest{Pillarenv: "qa"}, "{last: qa}")
}

func TestMerging(t *testing.T) {
	tree := files{
		"top.sls": "base: {'*': [a, b]}",
		"a.sls":   "#!yamlex\n{d: {x: 1}, l: !aggregate [1]}",
		"b.sls":   "#!yamlex\n{d: {y: 2}, l: !aggregate [2]}",
	}
	expect(t, tree, "", "{d: {x: 1, y: 2}, l: [2]}")
	expect(t, tree, "pillar_merge_lists: true", "{d: {x: 1, y: 2}, l: [1, 2]}")
	expect(t, tree, "pillar_source_merging_strategy: overwrite", "{d: {y: 2}, l: [2]}")
	expect(t, tree, "pillar_source_merging_strategy: aggregate", "{d: {y: 2}, l: [1, 2]}")

	override := value.DictOf("d", value.DictOf("x", 9))
	expectFor(t, tree, "", module.PillarRequest{Override: override}, "{d: {x: 9, y: 2}, l: [2]}")
	if got := value.Repr(override); got != "{'d': {'x': 9}}" {
		t.Errorf("the override became %s", got)
	}
}

func TestIncludes(t *testing.T) {
	tree := files{
		"top.sls":      "base: {'*': [app]}",
		"app/init.sls": "include: [.base, users: {key: 'a:b', defaults: {shell: zsh} }]\nwinner: app",
		"app/base.sls": "winner: base",
		"users.sls":    "include: [users]\nann: {{ shell }}",
	}
	expect(t, tree, "", "{a: {b: {ann: zsh}}, winner: app}")
	expect(t, tree, "pillar_includes_override_sls: true", "{a: {b: {ann: zsh}}, winner: base}")
}

func TestExternalSources(t *testing.T) {
	tree := files{
		"top.sls": "base: {'*': [a], 'I@winner:web1': [b]}", "a.sls": "winner: files", "b.sls": "saw: {{ pillar.winner }}",
		"tree/hosts/web1/keys/id": "host\n", "tree/nodegroups/web/keys/id": "group\n", "tree/nodegroups/web/motd": "hi\n",
		"tree/nodegroups/db/secret": "x",
	}
	const command = "ext_pillar: [cmd_yaml: 'echo winner: %s']\n"
	expect(t, tree, command, "{winner: web1}")
	expect(t, tree, command+"ext_pillar_first: true", "{saw: web1, winner: files}")
	expect(t, tree, command+"exclude_ext_pillar: [cmd_yaml]", "{winner: files}")
	expect(t, tree, "ext_pillar: [file_tree: {root_dir: $DIR/tree, keep_newline: [motd]}]\nnodegroups: {web: web*, db: db*}",
		`{keys: {id: host}, motd: hi\n, winner: files}`)
}

func TestStack(t *testing.T) {
	expect(t, files{
		"s/stack.cfg":  "core.yml\nabsent.yml\n{{ __grains__.role }}/*.yml",
		"s/macros.j2":  "{% macro id() %}{{ minion_id }}{% endmacro %}",
		"s/core.yml":   "{add: [1], set: [1], cut: {a: 1, b: 2}, first: {a: 1} }",
		"s/web/a.yml":  "{add: [2], set: [__: overwrite, 2], cut: {__: remove, a: }, first: {__: merge-first, a: 2, b: 2} }",
		"s/web/b.yml":  "{% from 'macros.j2' import id %}seen: {{ __stack__.traverse(stack, 'add:1') }}-{{ id() }}{{ unset }}",
		"s/chosen.cfg": "- chosen.yml",
		"s/chosen.yml": "chosen: true",
	}, "ext_pillar: [stack: $DIR/s/stack.cfg, stack: {'grains:role': {web: $DIR/s/chosen.cfg}}]",
		"{add: [1, 2], chosen: true, cut: {b: 2}, first: {a: 1, b: 2}, seen: 2-web1, set: [2]}")
}

func TestEveryFailureIsReportedWithoutItsSecret(t *testing.T) {
	data, err := compile(t, files{
		"top.sls":  "base: {'*': [good, yaml, text, godo]}\nqa: {'*': [a]}",
		"good.sls": "fine: true", "yaml.sls": "a: 1\npassword: *hunter2", "text.sls": "hunter2",
	}, "ext_pillar: [vault: x, cmd_json: 'echo hunter2; exit 3', cmd_json: echo hunter2]", module.PillarRequest{
		External: value.DictOf("cmd_yaml", "true"),
	})
	if err == nil || !data.Has("fine") || !data.Has(pillar.ErrorsKey) || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("got %s, %v", value.Repr(data), err)
	}
	for _, want := range []string{
		"yaml.sls:2", "'text'", "'godo'", "'qa'", "vault: it is not supported", "exit status 3", "<output>:1", "on_demand_ext_pillar",
	} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q:\n%v", want, err)
		}
	}
}

func TestAnIDStaysOutOfTheShell(t *testing.T) {
	_, err := compile(t, nil, "{id: 'a; true', ext_pillar: [cmd_yaml: 'echo %s']}", module.PillarRequest{})
	if err == nil || !strings.Contains(err.Error(), "not safe") {
		t.Errorf("got %v", err)
	}
}
