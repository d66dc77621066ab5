package defaults_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/fileserver/servetest"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/defaults"
)

func TestGet(t *testing.T) {
	n := moduletest.New(t, defaults.Module())
	servetest.Attach(t, n)
	n.Write("salt/web/defaults.yaml", "tls: {port: 443}")
	n.Write("salt/db/defaults.json", `{"port": 5432}`)
	n.Expect("defaults.get web:tls:port", "443")
	n.Expect("defaults.get db", "{'port': 5432}")
	n.Expect("defaults.get web:nothing", "''")
	n.Expect("defaults.get nowhere:port, 1", "1")
}

func TestMerging(t *testing.T) {
	n := moduletest.New(t, defaults.Module())
	n.Expect("defaults.merge {a: {x: 1}, l: [1]}, {a: {y: 2}, l: [2]}, true", "{'a': {'x': 1, 'y': 2}, 'l': [1, 2]}")
	n.Expect("defaults.merge null, {a: 1}", "error: cannot be changed in place")
	n.Expect("defaults.merge null, {a: 1}, =: {in_place: false}", "{'a': 1}")
	n.Expect("defaults.merge {}, null, =: {convert_none: false}", "error: src must be a dict")
	n.Expect("defaults.update {a: null, b: {l: [2]}}, {l: [1]}", "{'a': {'l': [1]}, 'b': {'l': [1, 2]}}")
	n.Expect("defaults.deepcopy [{a: 1}]", "[{'a': 1}]")
}
