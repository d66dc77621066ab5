package mysql

import (
	"errors"
	"slices"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
)

func TestSplitStatements(t *testing.T) {
	script := "\ufeff-- it's a comment;\r\nSELECT ';\\'' /* ; */;# another\n/*!40101 SET a=1 */;\nDELIMITER $$\r\nBEGIN a; b; END$$ SELECT `;`"
	want := []string{`SELECT ';\''`, "/*!40101 SET a=1 */", "BEGIN a; b; END", "SELECT `;`"}
	if got := splitStatements(script); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestParseGrant(t *testing.T) {
	line, ok := parseGrant("GRANT SELECT (`a`, `b`), LOCK TABLES ON `x TO y`.`t` TO `ann`@`%` WITH GRANT OPTION")
	if got := line.sql(); !ok || got != "SELECT (`a`), SELECT (`b`), LOCK TABLES, GRANT OPTION" || line.target != "`x TO y`.`t`" {
		t.Errorf("got %s on %s", got, line.target)
	}
	for _, list := range []string{"", "select; drop", "all on t to eve", "select,,insert"} {
		if _, err := parsePrivileges(list); err == nil {
			t.Errorf("%q was accepted", list)
		}
	}
}

func TestOptionFile(t *testing.T) {
	got := parseOptionFile("[client]\r\nuser = ann # note\r\npassword='a#b'\r\n[mysqld]\r\nuser=mysql", "client")
	if got["user"] != "ann" || got["password"] != "a#b" {
		t.Errorf("got %q", got)
	}
}

func TestAnEmptyPasswordOverridesTheSetting(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Fill(n.Config.Opts, "mysql.pass: word")
	for given, want := range map[value.Value]string{value.None: "word", value.Str(""): "", value.Str("other"): "other"} {
		c, bindErr := module.BindAs[connection]("mysql.version", value.DictOf("connection_pass", given))
		config, err := c.config(t.Context(), n.Env)
		if err = errors.Join(bindErr, err); err != nil {
			t.Fatal(err)
		}
		if config.Passwd != want {
			t.Errorf("%s gave %q", value.Repr(given), config.Passwd)
		}
	}
}
