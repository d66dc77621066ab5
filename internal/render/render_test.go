package render_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/fileserver/servetest"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

type echoArgs struct {
	Value value.Value `arg:"value,required" doc:"What to return."`
}

func newNode(t *testing.T) *moduletest.Node {
	t.Helper()
	n := moduletest.New(t, module.Module{Functions: []*module.Function{
		module.Query("test.echo", "Echo.", func(_ context.Context, _ *module.Env, a echoArgs) (value.Value, error) { return a.Value, nil }),
		module.Query("test.fail", "Fail.", func(context.Context, *module.Env, module.NoArgs) (bool, error) { return false, errors.New("no luck") }),
	}})
	servetest.Attach(t, n)
	n.Write("salt/web/map.jinja", "\uFEFF{% set here = tpldir %}\r\n")
	n.Write("salt/web/bad.yaml", "{% for i in range(9) %}\nk{{ i }}: 1\n{% endfor %}\na: b: c\n")
	return n
}

func data(t *testing.T, n *moduletest.Node, text string) (*render.Document, error) {
	t.Helper()
	return render.Data(t.Context(), n.Env, "", render.Template{Name: "web.sls", Text: text, Saltenv: "base", SLS: "web", Path: "web/init.sls"})
}

func TestData(t *testing.T) {
	n := newNode(t)
	for text, want := range map[string]string{
		" \n":                                            "{}",
		"{% set a = 1 %}":                                "{}",
		"\uFEFFa: {{ 1 }}\r\nb: |\r\n  x\r\n":            `{'a': 1, 'b': 'x\n'}`,
		"#!json\n{\"a\": \"{{ 1 }}\"}":                   "{'a': '{{ 1 }}'}",
		"#!json_jinja\n[{{ 1 + 1 }}]":                    "[2]",
		"#!jinja\n{{ sls }} {{ tplfile }}\n":             `'#!jinja\nweb web/init.sls\n'`,
		"#!/bin/sh\n- {{ salt.test.echo(1) }}":           "[1]",
		"- {{ salt['test.echo']([1] | map('string')) }}": "[['1']]",
		"- {{ salt['test.nope'] is defined }}\n- {{ 'test.echo' in salt }}":     "[False, True]",
		"{% from './map.jinja' import here %}- {{ here }}":                      "['web']",
		"{% load_yaml as y %}a: 1{% endload %}- {{ y.a }}":                      "[1]",
		"{% profile as 'p' %}{% set a = 1 %}{% endprofile %}- {{ a }}":          "[1]",
		"{% import_text 'web/map.jinja' as t %}- {{ t | length }}":              "[0]",
		"{% include 'nowhere' ignore missing %}- {{ show_full_context().sls }}": "['web']",
	} {
		if document, err := data(t, n, text); err != nil || value.Repr(document.Value) != want {
			t.Errorf("%q: got %v, %v; want %s", text, document, err, want)
		}
	}
}

func TestDataErrors(t *testing.T) {
	n := newNode(t)
	for text, parts := range map[string][]string{
		"#!mako|yaml\n":                           {"web.sls:1", "'mako' is not available"},
		"#!yaml|jinja\na: 1":                      {"'jinja' reads text"},
		"a: 1\nb: caf\xe9":                        {"web.sls:2:7", "not UTF-8", "0xe9"},
		"a\x00:\x00\xe9\x00":                      {"UTF-16"},
		"#!jinja|toml\n{{ '\\n\\n' }}\na = = 1":   {"web.sls:3", "not valid TOML"},
		"```yaml\na: 1\n```":                      {"web.sls:1", "Markdown"},
		"\xff\xfea\x00":                           {"UTF-16"},
		"\n{{ salt['test.ecko'](1) }}":            {"web.sls:2:4", "'test.ecko' is not available", `"test.echo"`},
		"{{ salt.test.fail() }}":                  {"test.fail: no luck"},
		"{{ salt.test.echo(nothing) }}":           {"'nothing' is undefined"},
		"{% include '../../etc/passwd' %}":        {"was not found"},
		"\n{% import_yaml 'web/bad.yaml' as y %}": {"web/bad.yaml:4", "a: b: c", "web.sls:2"},
		"#!yaml|gpg\na: 1\nb: -----BEGIN PGP MESSAGE----- -----END PGP MESSAGE-----": {"web.sls:3", "gpg_keydir"},
		"{% for i in range(50) %}\nk{{ i }}: 1\n{% endfor %}\nz: {{ 'b: c' }}\n":     {"web.sls:4", "z: {{ 'b: c' }}", "which became", "z: b: c"},
	} {
		_, err := data(t, n, text)
		for _, part := range parts {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%q: the error lacks %q:\n%v", text, part, err)
			}
		}
	}
}

func TestLocate(t *testing.T) {
	document, err := data(t, newNode(t), "{% for i in range(50) %}\nid{{ i }}:\n  test.nop:\n    - a: 1\n    - b: 2\n{% endfor %}\n")
	if err != nil {
		t.Fatal(err)
	}
	path := []value.Value{value.Str("id40"), value.Str("test.nop"), value.Int(1), value.Str("b"), value.Str("absent")}
	for length, want := range map[int]string{0: "web.sls", 1: "web.sls:2:1", 4: "web.sls:5:7", 5: "web.sls:5:7"} {
		if got := document.Locate(path[:length]...).String(); got != want {
			t.Errorf("%v is at %s, want %s", path[:length], got, want)
		}
	}
}

func TestText(t *testing.T) {
	n := newNode(t)
	for text, want := range map[string]string{
		"{{ a }}\r\n":          "1\n",
		"{{ a }}":              "1",
		"\uFEFF{{ a }}\n":      "\uFEFF1\n",
		"#!/bin/sh\n{{ a }}":   "#!/bin/sh\n1",
		"\x89PNG\x00{{":        "\x89PNG\x00{{",
		"caf\xe9\r\n":          "caf\xe9\r\n",
		"{{ sls is defined }}": "False",
	} {
		if got, err := render.Text(t.Context(), n.Env, "jinja", render.Template{Text: text, Context: value.DictOf("a", 1)}); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	for engine, want := range map[string]string{"jinja": "not UTF-8", "mako": "'mako' is not supported"} {
		if _, err := render.Text(t.Context(), n.Env, engine, render.Template{Text: "caf\xe9 {{ 1 }}"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", engine, err, want)
		}
	}
}

func TestSettings(t *testing.T) {
	for _, c := range []struct{ settings, text, want string }{
		{"{jinja_sls_env: {variable_start_string: '<<'}}", "- << 1 }}", "[1]"},
		{"{jinja_env: {variable_start_string: '<<'}}", "- a << 1", "['a << 1']"},
		{"{allow_undefined: true}", "- a{{ nothing }}", "['a']"},
		{"{renderer: json}", `["{{"]`, "['{{']"},
		{"{renderer_blacklist: [jinja]}", "a: 1", "forbidden by renderer_blacklist"},
		{"{template_max_items: 5}", "{{ range(6) }}", "limit of 5 (template_max_items)"},
		{"{template_max_source: 40}", "{% include 'web/bad.yaml' %}", "limit of 40 (template_max_source)"},
		{"{gpg_decrypt_must_succeed: false}", "#!yaml|gpg\n- -----BEGIN PGP MESSAGE----------END PGP MESSAGE-----", "['-----BEGIN"},
	} {
		n := newNode(t)
		n.Fill(n.Config.Opts, c.settings)
		var got string
		if document, err := data(t, n, c.text); err != nil {
			got = err.Error()
		} else {
			got = value.Repr(document.Value)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.settings, got, c.want)
		}
	}
}
