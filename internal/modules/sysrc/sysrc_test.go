package sysrc

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestVariables(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("sysrc", `case $2 in
motd) echo '/etc/rc.conf: motd: note: hello' ;;
ntpd_enable) echo '/etc/defaults/rc.conf: ntpd_enable: NO' ;;
*) echo "sysrc: unknown variable '$2'" >&2; exit 1 ;;
esac`)
	n.Expect("sysrc.get =: {name: motd}", "{'/etc/rc.conf': {'motd': 'note: hello'}}")
	n.Expect("sysrc.get =: {name: other}", "None")
	n.Expect("sysrc.get =: {name: a=b}", "error: not the name of a variable")
	n.ExpectState("sysrc.managed name: ntpd_enable, value: false", "True | ntpd_enable is already set to the desired value. | {}")
	n.ExpectState("sysrc.absent name: ntpd_enable", `True | "ntpd_enable" is already absent. | {}`)
}
