package config_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/config"
	"github.com/brine-cm/brine/internal/modules/sdb"
)

func TestLookups(t *testing.T) {
	t.Setenv("TOKEN", "abc")
	n := moduletest.New(t, config.Module(), sdb.Module())
	n.Fill(n.Config.Opts, "{app: {port: 1}, list: [a], db.host: x, osenv: {driver: env}}")
	n.Fill(n.Grains, "{app: {user: grains}}")
	n.Fill(n.Pillar, "{app: {port: 3, debug: true}, list: [b], token: sdb://osenv/TOKEN, master: {db.port: 1}}")
	n.Expect("config.get app", "{'port': 1}")
	n.Expect("config.get app:user", "'grains'")
	n.Expect("config.get app:port, =: {omit_opts: true}", "3")
	n.Expect("config.get app, =: {merge: recurse}", "{'port': 1, 'debug': True, 'user': 'grains'}")
	n.Expect("config.get app, =: {merge: overwrite}", "{'port': 1}")
	n.Expect("config.get token", "'abc'")
	n.Expect("config.get nope", "''")
	n.Expect("config.option hosts.file", "'/etc/hosts'")
	n.Expect("config.option db.*, =: {wildcard: true}", "{'db.port': 1, 'db.host': 'x'}")
	n.Expect("config.option list, 5, =: {omit_all: true}", "5")
	n.Expect("config.merge list", "['a', 'b']")
	n.Expect("config.dot_vals db", "{'db.port': 1, 'db.host': 'x'}")
	n.Expect("config.manage_mode 644", "'0644'")
	n.Expect("config.valid_fileproto /etc/hosts", "False")
}
