package slsutil_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/fileserver/servetest"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/slsutil"
)

func TestMerging(t *testing.T) {
	const pair = "{d: {x: 1}, l: [1]}, {d: {y: 2}, l: [2], n: 3}"
	n := moduletest.New(t, slsutil.Module())
	n.Expect("slsutil.merge "+pair, "{'d': {'x': 1, 'y': 2}, 'l': [2], 'n': 3}")
	n.Expect("slsutil.merge "+pair+", overwrite", "{'d': {'y': 2}, 'l': [2], 'n': 3}")
	n.Expect("slsutil.merge "+pair+", list", "{'d': [{'x': 1}, {'y': 2}], 'l': [[1], [2]]}")
	n.Expect("slsutil.merge_all ["+pair+"], =: {merge_lists: true}", "{'d': {'x': 1, 'y': 2}, 'l': [1, 2], 'n': 3}")
	n.Expect("slsutil.update "+pair+", false", "{'d': {'y': 2}, 'l': [2], 'n': 3}")
	n.Expect("slsutil.merge {}, null", "error: only dicts")
}

func TestFiles(t *testing.T) {
	n := moduletest.New(t, slsutil.Module())
	servetest.Attach(t, n)
	n.Write("salt/web/map.yaml", "port: {{ base + 1 }}")
	n.Write("salt/web/sub/init.sls", "")
	n.Expect("slsutil.renderer salt://web/map.yaml, =: {base: 80}", "{'port': 81}")
	n.Expect("slsutil.renderer", "error: either path or string")
	n.Expect("slsutil.file_exists web", "False")
	n.Expect("slsutil.dir_exists web/sub", "True")
	n.Expect("slsutil.findup web/sub, [other, map.yaml]", "'web/map.yaml'")
	n.Expect("slsutil.findup web/sub, other", "error: was not found")
	n.Expect("slsutil.findup nowhere, map.yaml", "error: starting path")
}

func TestText(t *testing.T) {
	n := moduletest.New(t, slsutil.Module())
	n.Expect("slsutil.banner 7, =: {title: a, text: b cde}", `'#######\n#     #\n#  a  #\n#     #\n# b   #\n# cde #\n#######'`)
	n.Expect("slsutil.banner 4", "error: no room")
	n.Expect("slsutil.boolstr 0, 'on', 'off'", "'off'")
	n.Expect("slsutil.serialize yaml, {b: [1], a: 2}", `'a: 2\nb: [1]'`)
	n.Expect("slsutil.deserialize json, '[1]'", "[1]")
}
