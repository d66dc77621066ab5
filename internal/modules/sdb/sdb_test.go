package sdb_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/sdb"
)

func TestDrivers(t *testing.T) {
	n := moduletest.New(t, sdb.Module())
	n.Write("a.yaml", "db: {user: app, password: old}")
	n.Write("b.yaml", "db: {password: new}")
	n.Fill(n.Config.Opts, "{osenv: {driver: env}, safe: {driver: vault}}")
	n.Fill(n.Pillar, "{site: {driver: yaml, files: [$DIR/a.yaml, $DIR/b.yaml]}}")
	n.Expect("sdb.get sdb://site/db", "{'user': 'app', 'password': 'new'}")
	n.Expect("sdb.set sdb://site/db, x", "error: cannot store")
	n.Expect("sdb.get sdb://osenv/SDB_KEY", "None")
	n.Expect("sdb.get_or_set_hash sdb://osenv/SDB_KEY, 3, x", "'xxx'")
	n.Expect("sdb.get_or_set_hash sdb://osenv/SDB_KEY", "'xxx'")
	n.Expect("sdb.get sdb://nope/key", "'sdb://nope/key'")
	n.Expect("sdb.get sdb://nope/key, true", "error: profile 'nope'")
	n.Expect("sdb.get sdb://safe/key", "error: 'vault' is not supported")
}
