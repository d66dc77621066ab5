package data_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/data"
)

func TestStore(t *testing.T) {
	n := moduletest.New(t, data.Module())
	n.Expect("data.load", "{}")
	n.Expect("data.update b, {n: [1]}", "True")
	n.Expect("data.update a, 1", "True")
	n.Expect("data.cas a, 2, 5", "False")
	n.Expect("data.cas a, 2, 1", "True")
	n.Expect("data.items", "{'b': {'n': [1]}, 'a': 2}")
	n.Expect("data.get [a, z]", "[2]")
	n.Expect("data.get [a, z], 0", "[2, 0]")
	n.Expect("data.pop b", "{'n': [1]}")
	n.Expect("data.has_key b", "False")
	n.Expect(`data.dump "{'c': 3}"`, "True")
	n.Expect("data.dump [1]", "False")
	n.Expect("data.keys", "['c']")
	n.Expect("data.clear", "True")
	n.Expect("data.values", "[]")
}

func TestADamagedStoreIsNotOverwritten(t *testing.T) {
	n := moduletest.New(t, data.Module())
	n.Fill(n.Config.Opts, "{cachedir: $DIR}")
	n.Write("datastore", "\x85")
	n.Expect("data.update a, 1", "error: not valid MessagePack")
	n.Expect("data.load", "error: not valid MessagePack")
}
